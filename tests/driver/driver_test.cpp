#include "driver/check.hpp"
#include "driver/function.hpp"
#include "driver/number.hpp"
#include "driver/timing.hpp"
#include "runtime/cache.hpp"
#include "tests/runtime/sandbox.hpp"
#include "tests/support/kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

namespace weir::driver {
namespace {

using ir::Scalar;
using ir::Type;
using test::says;

/// A view of random shape and strides into a buffer, with the bytes that it covers.
struct RandomView {
  RandomView(std::mt19937& random, std::byte* middle) {
    const auto draw = [&](int least, int most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    type = draw(0, 1) == 0 ? Type::Float32 : Type::Complex64;
    data = middle + std::ptrdiff_t{4} * draw(-10, 10);
    starts = {data};
    for (int axis = draw(0, 3); axis > 0; --axis) {
      shape.push_back(draw(0, 20) == 0 ? 0 : draw(1, 4));
      strides.push_back(draw(-12, 12));
      for (const std::byte* start : std::exchange(starts, {})) {
        for (std::int64_t i = 0; i < shape.back(); ++i) {
          starts.push_back(start + i * strides.back() * ir::bytes(type));
        }
      }
    }
  }

  View view() const { return {data, type, shape, strides}; }

  Type type;
  std::byte* data;
  Shape shape;
  Shape strides;
  std::vector<const std::byte*> starts;
};

TEST_CASE("overlap is decided exactly") {
  std::mt19937 random(1);
  std::array<std::byte, 4096> memory{};
  int wrong = 0;
  int sharing = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const RandomView a(random, &memory[2048]);
    const RandomView b(random, &memory[2048]);
    const bool share = std::ranges::any_of(a.starts, [&](const std::byte* p) {
      return std::ranges::any_of(b.starts, [&](const std::byte* q) {
        return p < q + ir::bytes(b.type) && q < p + ir::bytes(a.type);
      });
    });
    const bool repeats = std::set(a.starts.begin(), a.starts.end()).size() < a.starts.size();
    wrong += share_memory(a.view(), b.view()) != share || repeats_elements(a.view()) != repeats;
    sharing += share;
  }
  CHECK(wrong == 0);
  CHECK(sharing > 300);
  CHECK(sharing < 2700);
}

TEST_CASE("overlap of huge interleaved views is decided at once") {
  std::array<double, 4> memory{};
  const Shape shape{1'000'000, 1'000'000};
  const Shape fours{8'000'000, 4};
  const Shape sixes{12'000'000, 6};
  const View first{memory.data(), Type::Float64, shape, fours};
  CHECK_FALSE(share_memory(first, {&memory[1], Type::Float64, shape, sixes}));
  CHECK(share_memory(first, {&memory[2], Type::Float64, shape, sixes}));
  CHECK_FALSE(repeats_elements(first));
  CHECK_FALSE(reach_of({.shape = Shape{1LL << 40, 1LL << 40}}));
  CHECK_FALSE(reach_of({.shape = Shape{3}, .strides = Shape{INT64_MIN}}));
}

TEST_CASE("numbers read back as they are printed") {
  for (const char* text :
       {"3", "-2.5", "1e+100", "nan", "-inf", "1-2j", "True", "False", "18446744073709551615"}) {
    CHECK(number_text(parse_number(text).value()) == text);
  }
  CHECK(parse_number("(1e-1+2J)") == Scalar::of_complex({0.1, 2}));
  CHECK(parse_number("+2j") == Scalar::of_complex({0, 2}));
  for (const char* text : {"", "j", "1x", "1,5", "+-1", "1 2", "1.5.2j", "1+2", "()"}) {
    CHECK_FALSE(parse_number(text));
  }
}

TEST_CASE("scalars convert only where nothing but precision is lost") {
  const auto pass = [](const Scalar& value, Type type) {
    ir::Array array = array_of(value);
    return scalar_for({.name = "s", .type = type, .kind = Slot::Kind::Scalar}, view_of(array));
  };
  CHECK(pass(Scalar::of_integer(-128), Type::Int8).integer() == -128);
  CHECK(pass(Scalar::of_integer(3), Type::Complex64).complex() == 3.0);
  CHECK(pass(Scalar::of_integer(1), Type::Bool).truth());
  CHECK(std::isinf(pass(Scalar::of_real(INFINITY), Type::Float32).real()));
  CHECK_THROWS_WITH(pass(Scalar::of_integer(128), Type::Int8), says("128, which is out of range"));
  CHECK_THROWS_WITH(pass(Scalar::of_integer(-1), Type::UInt64), says("out of range for uint64"));
  CHECK_THROWS_WITH(pass(Scalar::of_integer(-1, Type::UInt64), Type::Int64), says("out of range"));
  CHECK_THROWS_WITH(pass(Scalar::of_integer(2), Type::Bool), says("out of range for bool"));
  CHECK_THROWS_WITH(pass(Scalar::of_real(1e300), Type::Float32), says("out of range"));
  CHECK_THROWS_WITH(pass(Scalar::of_real(1.5), Type::Int64), says("must be int64, but is float64"));
}

TEST_CASE("sizes come from dimensions that are linear in them") {
  const Signature signature = signature_of(test::parse(R"(
      def f(C: float64[N * M], A: float64[2 * N + 1], B: float64[M - 1]):
          return np.zeros(K))"));
  REQUIRE(signature.arguments.back().name == "K");
  const auto sizes = [&](std::int64_t c, std::int64_t a, std::int64_t b) {
    Arguments arguments{ir::Array::zeros(Type::Float64, {c}), ir::Array::zeros(Type::Float64, {a}),
                        ir::Array::zeros(Type::Float64, {b}), array_of(Scalar::of_integer(9))};
    return Binding(signature, views_of(arguments)).sizes();
  };
  CHECK(sizes(12, 7, 3) == Shape{3, 4, 9});
  CHECK(sizes(0, 1, 0) == Shape{0, 1, 9});
  CHECK_THROWS_WITH(sizes(12, 6, 3), says("no size N makes 2 * N + 1 equal 6"));
  CHECK_THROWS_WITH(sizes(11, 7, 3), says("M = 4 from axis 0 of B and N = 3 from axis 0 of A"));
}

TEST_CASE("a kernel treats an environment as the interpreter does") {
  const ir::Program program = test::parse(R"(
      def f(X: weir.planar(complex64[N, M]), Y: weir.split(complex64[N, M]),
            S: weir.strided(float32[M]), a: int8):
          Y[:] += X * S * a
          return np.sum(Y, axis=0), a)");
  const ir::Environment before = test::random_arguments(program, {{"N", 5}, {"M", 11}});
  ir::Environment expected = before;
  ir::interpret(program, expected);
  for (const Target target : {Target::Cpu, Target::Interpreter}) {
    ir::Environment actual = before;
    compile(program, {.target = target, .schedule = automatic_schedule()}).run(actual);
    CHECK(test::difference(actual, expected).empty());
  }
}

TEST_CASE("the cache tells apart whatever changes the code") {
  const test::ScopedCache cache;
  const ir::Program program = test::parse("def f(x: float64[N]):\n    x[:] = 1");
  const auto entries_after = [&](const Options& options) {
    compile(program, options);
    return runtime::cache_usage().entries;
  };
  Options small_caches;
  small_caches.machine.l1_bytes = 1024;
  CHECK(entries_after({}) == 1);
  CHECK(entries_after({}) == 1);
  CHECK(entries_after({.checked = false}) == 2);
  CHECK(entries_after({.schedule = automatic_schedule()}) == 3);
  CHECK(entries_after(small_caches) == 4);
}

TEST_CASE("states are kept for a few sets of sizes") {
  const ir::Program program = test::parse("def f(x: float64[N]):\n    x[:] = 1");
  int made = 0;
  const Kernel kernel(program, [&](const Signature& signature, Extents sizes) {
    ++made;
    return interpreting_engine(program)(signature, sizes);
  });
  std::array<double, 100> x{};
  const auto call = [&](std::int64_t size, std::int64_t stride) {
    kernel.call(std::array{View{x.data(), Type::Float64, {&size, 1}, {&stride, 1}}});
  };
  for (std::int64_t turn = 0; turn < 12; ++turn) {
    call(1 + turn % 3, 1 + turn % 2);
  }
  CHECK(made == 3);
  for (std::int64_t size = 50; size < 60; ++size) {
    call(size, 1);
  }
  call(1, 1);
  CHECK(made == 14);
}

TEST_CASE("the check allows for reordered sums, and catches real errors") {
  const ir::Program program = test::parse(R"(
      def f(x: float32[N], y: float32[N], n: int64[1]):
          y[:] = 2 * x
          n[0] = N
          return np.sum(x))");
  // Summed from the front, every 1 is lost against the first element.
  ir::Array x = test::array(Type::Float32, {10'001}, test::ComplexNumbers(10'001, 1.0));
  x.set(0, Scalar::of_real(1 << 24));
  const Arguments arguments = complete_arguments(program, {{"x", x}});
  const std::vector<Output> outputs = outputs_of(compile(program), arguments);
  const auto check_with = [&](std::size_t output, std::int64_t offset, double value) {
    std::vector<Output> changed = outputs;
    changed[output].array.set(offset, Scalar::of_real(value));
    return check_outputs(program, arguments, changed);
  };
  CHECK(check_with(2, 0, (1 << 24) + 10'000) < 1e-3);
  CHECK_THROWS_WITH(check_with(2, 0, 1.7e7), says("return is 17000000, but the interpreter gives"));
  CHECK_THROWS_WITH(check_with(0, 7, 3), says("y[7] is 3, but the interpreter gives 2"));
  CHECK_THROWS_WITH(check_with(0, 7, NAN), says("y[7] is nan"));
  CHECK_THROWS_WITH(check_with(1, 0, 10'000), says("n[0] is 10000"));
}

TEST_CASE("the check reports even a difference in the last digit") {
  const ir::Program program = test::parse("def f(y: float64[1], x: float64[1]):\n    y[0] = x[0]");
  const Arguments arguments =
      complete_arguments(program, {{"x", test::array(Type::Float64, {1}, {1.0})}});
  std::vector<Output> outputs = outputs_of(compile(program), arguments);
  CHECK(check_outputs(program, arguments, outputs) == 0);
  outputs[0].array.set(0, Scalar::of_real(1 + 0x1p-52));
  CHECK(check_outputs(program, arguments, outputs) == 0x1p-53);
}

TEST_CASE("timing keeps a kernel's data from degenerating") {
  const auto calls_per_round = [](const std::string& statement) {
    const ir::Program program = test::parse("def f(x: float32[4]):\n    " + statement);
    const Timing timing =
        time_kernel(program, compile(program), complete_arguments(program, {}, 1), 0.2);
    CHECK(timing.best_seconds > 0);
    CHECK(timing.best_seconds <= timing.median_seconds);
    return timing.calls_per_round;
  };
  CHECK(calls_per_round("x *= 0.01") == 16);
  CHECK(calls_per_round("while abs(x[0]) > 1e-6: x *= 0.9") == 1);
  CHECK(calls_per_round("x[0] = abs(x[0]) + 1; x[1] = x[int(x[0]) // 100]") == 1);
  CHECK(calls_per_round("x[0] += 1; assert x[0] < 100") == 1);
  CHECK(calls_per_round("x *= 100") == 16);
}

} // namespace
} // namespace weir::driver
