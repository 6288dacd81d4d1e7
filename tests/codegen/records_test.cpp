// Sums over short records, such as the forces between bodies: contractions in form, but too thin
// to tile.
#include "ir/traverse.hpp"
#include "tests/codegen/gpu_kit.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::test {
namespace {

constexpr std::array forces{R"(
    def in_place(p: float64[N, 3], m: float64[N], a: float64[N, 3]):
        for i in range(N):
            for j in range(N):
                d = p[j] - p[i]
                a[i] += m[j] * d / (np.sum(d * d) + 1) ** 1.5)",
                            R"(
    def accumulated(p: float32[N, 2], m: float32[N], a: float32[N, 2]):
        for i in range(N):
            f = np.zeros(2, float32)
            for j in range(N):
                d = p[j] - p[i]
                f += m[j] * d / (np.sum(d * d) + 1)
            a[i] = f)",
                            R"(
    def guarded(p: float64[N, 3], m: float64[N], a: float64[N, 3]):
        for i in range(N):
            for j in range(N):
                if i != j:
                    d = p[j] - p[i]
                    a[i] += m[j] * d / (np.sum(d * d) + 1))"};

ir::Program optimised(const ir::Program& program, const ir::Machine& machine) {
  return transforms::apply(program, {{"Auto"}}, machine).program;
}

TEST_CASE("the forces between bodies take no temporary for the pairs, and are right", "[gpu]") {
  const ir::Program program = parse(GENERATE(from_range(forces)));
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  for (const ir::Container& local : transforms::all_locals(optimised(program, machine))) {
    INFO(program.name << " on " << target_name(machine) << ": " << local.name);
    CHECK(std::ranges::all_of(local.shape,
                              [](const ir::Expr& extent) { return !ir::mentions(extent, "N"); }));
  }
  check_compiled(program, "Auto()", with_lengths({0, 1, 67}), machine);
}

TEST_CASE("each lane of a vector sums the forces on one body") {
  const ir::Program program = optimised(parse(GENERATE(from_range(forces))), eager_machine());
  INFO(to_string(program));
  CHECK(transforms::loop_at(transforms::require_loop(program, "i")).schedule.width != 1);
}

} // namespace
} // namespace weir::test
