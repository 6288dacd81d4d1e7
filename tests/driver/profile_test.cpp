#include "driver/number.hpp"
#include "driver/profile.hpp"
#include "driver/profile/counts.hpp"
#include "driver/profile/remarks.hpp"
#include "runtime/openmp.hpp"
#include "tests/support/kernel.hpp"

#include <algorithm>

namespace weir::driver {
namespace {

using ir::Type;
using test::says;

Options options_with(const std::string& schedule, Target target = Target::Cpu) {
  return {.target = target, .schedule = transforms::parse_schedule({"<steps>", schedule})};
}

Arguments arguments_for(const ir::Program& program, const std::vector<test::Argument>& given) {
  NamedValues values;
  for (const test::Argument& argument : given) {
    const bool is_number = argument.value.shape.empty(); // here, always an integer
    values.emplace(argument.name, is_number ? array_of(convert(argument.value.get(0), Type::Int64))
                                            : argument.value);
  }
  return complete_arguments(program, values, 0);
}

/// All of a profile that does not depend on the clock.
struct Facts {
  Facts(std::string_view source, const std::string& schedule,
        const std::vector<test::Argument>& given, Target target = Target::Cpu) {
    const ir::Program program = test::parse(source);
    const Options options = options_with(schedule, target);
    Arguments arguments = arguments_for(program, given);
    const ir::Program ready =
        ready_to_lower(as_called(program, options, views_of(arguments)), options).program;
    const Maps maps(ready);
    const MapTimer timer(program, maps, options,
                         options.machine.gpu ? open_device(target, *options.machine.gpu) : nullptr);
    outputs_of(timer.kernel(), arguments);
    work = count_work(program, maps, options, arguments);
    for (std::size_t row = 0; row < work.size(); ++row) {
      names.push_back(maps.name(row));
      operations += work[row].operations;
      CHECK((work[row].runs == 0 || timer.seconds(row).at(0) > 0));
    }
    remarks = remarks_on(maps, work, timer);
  }

  /// Each remark of this kind, as "LINE LOOP: TEXT".
  std::string said(Remark::Kind kind) const {
    std::string text;
    for (const Remark& remark : remarks) {
      if (remark.kind == kind) {
        text +=
            std::to_string(remark.location.line) + " " + remark.loop + ": " + remark.text + "\n";
      }
    }
    return text;
  }

  std::vector<std::string> names;
  std::vector<Work> work;
  std::int64_t operations = 0;
  std::vector<Remark> remarks;
};

constexpr std::string_view matmul = R"(
    def matmul(A: float32[M, K], B: float32[K, N], C: float32[M, N]):
        for i, j, k in map[0:M, 0:N, 0:K]:
            C[i, j] += A[i, k] * B[k, j])";

constexpr std::string_view gather = R"(
    def gather(x: float64[N], where: int64[M], y: float64[M]):
        for i in map[0:M]:
            y[i] = x[where[i]])";

TEST_CASE("a map's bytes count each element once for reading and once for writing") {
  const Facts facts(matmul, "MapTiling(i=4, j=8)", {{"M", 13}, {"N", 17}, {"K", 19}});
  REQUIRE(facts.work.size() == 1);
  CHECK(facts.work[0].runs == 1);
  CHECK(facts.work[0].operations == 2L * 13 * 17 * 19);
  CHECK(facts.work[0].bytes == 4L * (13 * 19 + 19 * 17 + 2 * 13 * 17));
  CHECK(facts.work[0].exact);
  CHECK(facts.work[0].footprint == 4L * (13 * 19 + 19 * 17 + 13 * 17));
}

TEST_CASE("reads count unless the map has itself stored all that it reads") {
  const auto work_after = [](const std::string& store) {
    const std::string header = "def f(A: float64[N, N]):\n  for i in map[0:N]:\n    ";
    return Facts(header + store + "\n    for j in range(1, N): A[i, j] *= 2", "", {{"N", 10}})
        .work.at(0);
  };
  CHECK(work_after("A[i, 0] = 1").bytes == 8L * (90 + 100));
  CHECK(work_after("for k in range(N): A[i, k] = k").bytes == 8L * 100);
}

TEST_CASE("a few elements of a large array count as a few") {
  const Facts facts(gather, "", {{"N", 1000}, {"M", 10}});
  CHECK(facts.work.at(0).bytes == 3L * 8 * 10);
  CHECK_FALSE(facts.work.at(0).exact);
}

TEST_CASE("the maps in a serial loop are rows of their own") {
  for (const Target target : {Target::Cpu, Target::CudaSimulator}) {
    const Facts facts(R"(
        def sweeps(A: float64[N], B: float64[N], T: int64):
            for t in range(T):
                for i in map[1:N]:
                    B[i] = A[i - 1] + A[i]
                for j in map[t:N]:
                    A[j] = B[j] * B[j] + 1)",
                      "", {{"N", 100}, {"T", 5}}, target);
    REQUIRE(facts.names == std::vector<std::string>{"i", "j"});
    CHECK(facts.work[0].runs == 5);
    CHECK(facts.work[0].operations == 5L * 99);
    CHECK(facts.work[1].operations == 2L * (100 + 99 + 98 + 97 + 96));
    CHECK(facts.work[1].bytes == 16L * (100 + 99 + 98 + 97 + 96));
    CHECK_THAT(facts.said(Remark::Kind::Serial), says("2 t: ") && says("t carries a dependence"));
  }
}

TEST_CASE("counts follow the data") {
  const Facts facts(R"(
      def halvings(x: float64[N], steps: int64[N]):
          for i in map[0:N]:
              v = x[i]
              while v > 1:
                  v = v * 0.5
              if v == 1:
                  steps[i] = steps[i] + 1)",
                    "", {{"x", {1, 8, 5, 1024}}});
  CHECK(facts.operations == (0 + 3 + 3 + 10) + 3);
  CHECK(facts.work.at(0).bytes == 8L * (4 + 3 + 3));
  CHECK_THAT(facts.said(Remark::Kind::Scalar), says("4 while: "));
}

TEST_CASE("counts follow streams, and early exits") {
  const Facts facts(R"(
      def countdown(start: int64, found: int64[N]):
          s = weir.stream(int64)
          s.push(start)
          for v in weir.consume(s):
              found[v] = v * v
              if v > 0:
                  s.push(v - 1)
          for i in range(N):
              if found[i] > 10:
                  break
              found[i] = -found[i])",
                    "", {{"N", 9}, {"start", 6}});
  REQUIRE(facts.work.size() == 2);
  CHECK(facts.work[0].runs == 7);
  CHECK(facts.work[1].operations == 4);
}

TEST_CASE("a transform is profiled as the passes that run") {
  const Facts facts(R"(
      def spectrum(x: complex128[N], y: complex128[N]):
          y[:] = np.fft.fft(x))",
                    "Auto()", {{"N", 1024}});
  CHECK(facts.operations > 3L * 1024 * 10);
  CHECK(facts.operations < 6L * 1024 * 10);
}

TEST_CASE("remarks name what keeps a loop serial or scalar") {
  const Facts scan(R"(
      def scan(x: float64[N]):
          for i in range(1, N):
              x[i] += x[i - 1])",
                   "Auto()", {{"N", 100}});
  CHECK_THAT(scan.said(Remark::Kind::Serial), says("i carries a dependence"));
  CHECK_THAT(scan.said(Remark::Kind::Scalar), says("i carries a dependence"));

  const Facts counted(R"(
      def count(levels: uint8[N], counts: int64[256]):
          for i in map[0:N]:
              counts[levels[i]] += 1)",
                      "Vectorize(i)", {{"N", 100}});
  CHECK_THAT(counted.said(Remark::Kind::Scalar), says("could meet in an update of counts"));

  const std::vector<test::Argument> large{{"M", 200}, {"N", 200}, {"K", 200}};
  CHECK_THAT(Facts(matmul, "", large).said(Remark::Kind::Scalar),
             says("far apart in B") && says("Vectorize(k) applies"));
  const Facts vectorised(matmul, "MapInterchange(i, k, j)\nVectorize(j)", large);
  CHECK(vectorised.said(Remark::Kind::Scalar).empty());
  CHECK(vectorised.said(Remark::Kind::Serial).empty() == (runtime::thread_count() > 1));
  CHECK_FALSE(Facts(matmul, "", {{"M", 2}, {"N", 2}, {"K", 2}}).said(Remark::Kind::Serial).empty());
}

TEST_CASE("remarks name the checks and the atomics that remain") {
  const std::vector<test::Argument> sizes{{"N", 100}, {"M", 100}};
  CHECK_THAT(Facts(gather, "Auto()", sizes).said(Remark::Kind::Check),
             says("3 : ") && says("out of range for axis 0 of x"));
  CHECK(Facts(matmul, "", {{"M", 2}, {"N", 2}, {"K", 2}}).said(Remark::Kind::Check).empty());

  constexpr std::string_view scatter = R"(
      def scatter(where: int32[M], bins: float32[N]):
          for i in map[0:M]:
              bins[where[i]] += 1)";
  const auto atomics = [&](double bins, Target target) {
    return Facts(scatter, "", {{"M", 100'000}, {"N", bins}}, target).said(Remark::Kind::Atomic);
  };
  CHECK(atomics(16, Target::Cpu).empty()); // each thread has a copy
  CHECK(atomics(5e6, Target::Cpu).empty() == (runtime::thread_count() == 1));
  CHECK_THAT(atomics(1e5, Target::HipSimulator), says("3 : threads may meet in bins"));

  const Facts uneven(R"(
      def uneven(x: float64[N]):
          for i in map[0:N]:
              while x[i] > 0.1:
                  x[i] /= 2)",
                     "", {{"N", 1'000'000}});
  CHECK(uneven.said(Remark::Kind::Atomic).empty()); // though threads claim their work atomically
}

TEST_CASE("a profile places each map under the roofline") {
  const ir::Program program = test::parse(matmul);
  const Arguments arguments = arguments_for(program, {{"M", 64}, {"N", 64}, {"K", 64}});
  const Profile found = profile(program, {}, arguments, 0);
  REQUIRE(found.maps.size() == 1);
  const MapProfile& map = found.maps[0];
  CHECK(map.name == "i, j, k");
  CHECK(map.location.line == 2);
  CHECK(map.peak_per_second == found.roofline.float32_per_second);
  const auto memory =
      std::ranges::find(found.roofline.memories, map.memory, &Roofline::Memory::name);
  REQUIRE(memory->bytes >= 3 * 4 * 64 * 64);
  const double least = std::max(2.0 * 64 * 64 * 64 / map.peak_per_second,
                                4.0 * 4 * 64 * 64 / memory->bytes_per_second);
  CHECK(std::abs(map.share_of_roofline.value_or(0) * map.seconds / least - 1) < 1e-9);
  CHECK_THAT(to_text(found), says("i, j, k") && says("kernel.py:2"));

  CHECK_THROWS_WITH(profile(program, {.target = Target::Interpreter}, arguments), says("interp"));
}

TEST_CASE("a fault in a profiled kernel is reported at its line") {
  const ir::Program program = test::parse(gather);
  const Arguments arguments =
      arguments_for(program, {{"N", 3}, {"where", test::array(Type::Int64, {2}, {0, 7})}});
  CHECK_THROWS_WITH(profile(program, {}, arguments), says("kernel.py:3:"));
}

TEST_CASE("each line of generated code knows the source line that it comes from") {
  const ir::Program program = test::parse(R"(
      def two(x: float64[N], y: float64[N]):
          for i in map[0:N]:
              x[i] = 1234.5
              y[i] = 5432.5)");
  for (const Target target : {Target::Cpu, Target::CudaSimulator}) {
    const codegen::Code code = generate(program, {.target = target});
    REQUIRE(std::ssize(code.origins) == std::ranges::count(code.source, '\n'));
    for (const auto& [text, line] : {std::pair("1234.5", 3), {"5432.5", 4}}) {
      const std::string before = code.source.substr(0, code.source.find(text));
      CHECK(code.origins.at(std::ranges::count(before, '\n')).line == line);
    }
  }
}

} // namespace
} // namespace weir::driver
