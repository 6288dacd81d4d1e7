#include "ir/dft.hpp"
#include "ir/format/cost.hpp"
#include "ir/format/json.hpp"
#include "ir/specialise.hpp"
#include "ir/traverse.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

#include <numbers>

namespace weir::test {
namespace {

ir::Program columns(std::string_view function, std::string_view type = "complex128") {
  return parse(fmt::format(R"(
      def f(X: {}[M, 2]):
          return np.fft.{}(X, N, axis=0, norm="ortho")
      N = weir.symbol("N"))",
                           type, function));
}

ir::Node only_dft(const ir::Program& program) {
  return *std::ranges::find_if(program.body.nodes, ir::is_dft);
}

} // namespace

TEST_CASE("the interpreter's transforms are the sums that define them") {
  const std::string function = GENERATE("fft", "ifft", "rfft", "irfft");
  const ir::Program program = columns(function, function == "rfft" ? "float64" : "complex128");
  std::vector<Sizes> sizes;
  for (const std::int64_t n : {1, 2, 3, 4, 7, 12, 32}) {
    sizes.push_back({{"M", 9}, {"N", n}});
    CHECK(ir::as_dft(only_dft(ir::fix_sizes(program, sizes.back()))).value().length == n);
  }
  const ir::Program sums = check_schedule(program, fmt::format("Expand({})", function), sizes);
  CHECK_FALSE(ir::any_node(sums.body, ir::is_dft));
}

TEST_CASE("the interpreter transforms long lines quickly and accurately") {
  const std::int64_t n = GENERATE(65536, 65537);
  ir::Array impulse = ir::Array::zeros(ir::Type::Float64, {n});
  impulse.set(1, ir::Scalar::of_real(1));
  const ir::Program program = parse("def f(X: float64[N]): return np.fft.fft(X)");
  const ComplexNumbers spectrum = complex_numbers(run(program, {{"X", impulse}}).results.at(0));
  long double worst = 0;
  for (std::int64_t k = 0; k < n; ++k) {
    const auto root = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n);
    worst = std::max(worst, std::abs(std::complex<long double>(spectrum[k]) - root));
  }
  CHECK(worst < 1e-16);
}

TEST_CASE("a Dft node is saved and loaded, and refused if it is no transform") {
  const std::string saved = ir::to_json(columns("irfft", "complex64"));
  const ir::Program loaded = ir::from_json({"saved.json", saved});
  CHECK(ir::to_json(loaded) == saved);
  CHECK(ir::as_dft(only_dft(loaded)).value().kind == ir::Dft::Kind::RealBackward);

  std::string damaged = saved;
  damaged.replace(damaged.find("6.28"), 4, "6.29");
  CHECK_THROWS_WITH(ir::from_json({"damaged.json", damaged}), says("a Dft is a nest of maps"));
}

TEST_CASE("a Dft node shows the cost of a fast transform") {
  const ir::Program program = parse("def f(X: complex64[B, 1024]): return np.fft.fft(X)");
  CHECK(to_string(program).find("with Dft(forward, 1024):") != std::string::npos);
  CHECK(to_string(operation_count(only_dft(program))) == "51200 * B");
  const std::vector<ir::Traffic> moved = traffic(ir::Context(program), only_dft(program));
  REQUIRE(moved.size() == 2);
  CHECK(to_string(moved[0].volume) == "1024 * B");
  CHECK(to_string(moved[1].volume) == "1024 * B");
}

} // namespace weir::test
