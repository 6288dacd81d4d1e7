// Batches of small products: the shapes that the optimiser gives them, and their results.
#include "ir/traverse.hpp"
#include "runtime/cache.hpp"
#include "tests/codegen/compiled.hpp"
#include "tests/runtime/sandbox.hpp"

#include <fmt/format.h>

using namespace weir;
using namespace weir::test;

namespace {

/// C[L, n, m] from A[L, n, k] and B[L, k, m].
ir::Program batch_of(std::string_view type, std::array<std::string_view, 3> sides,
                     std::string_view body = "C[:] = A @ B") {
  return parse(fmt::format("def f(A: {0}[L, {1}, {3}], B: {0}[L, {3}, {2}], C: {0}[L, {1}, {2}]):\n"
                           "    {4}\n",
                           type, sides[0], sides[1], sides[2], body));
}

const std::vector<Sizes> awkward_batches{{{"L", 0}}, {{"L", 1}}, {{"L", 16}}, {{"L", 35}}};

std::string steps_for(const ir::Program& program, const ir::Machine& machine = eager_machine()) {
  return to_string(transforms::apply(program, {{"Auto"}}, machine).schedule);
}

/// Whether the lanes of the product's vectors take different products.
bool runs_across(const ir::Program& program, int vector_bytes = 32) {
  const ir::Program chosen =
      transforms::apply(program, {{"Auto"}}, eager_machine(vector_bytes)).program;
  const auto has_lanes_along_batch = [](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    return loop != nullptr && loop->schedule.width != 1 && ir::mentions(loop->end, "L");
  };
  return ir::any_node(chosen.body, has_lanes_along_batch);
}

} // namespace

TEST_CASE("lanes run across a batch where rows fill vectors badly") {
  CHECK(runs_across(batch_of("complex64", {"3", "3", "3"})));
  CHECK(runs_across(batch_of("complex128", {"7", "7", "7"})));
  CHECK(runs_across(batch_of("complex64", {"5", "5", "5"}), 64));
  CHECK_FALSE(runs_across(batch_of("complex128", {"12", "12", "12"})));
  CHECK_FALSE(runs_across(batch_of("float32", {"8", "8", "8"})));
  CHECK_FALSE(runs_across(batch_of("float64", {"64", "64", "64"})));
}

TEST_CASE("however a batch is written, it is one pass with no fill") {
  const ir::Program program = batch_of(
      "complex128", {"12", "12", "12"},
      GENERATE("C[:] = A @ B", "C += A @ B", "C[:] = np.einsum('bik,bkj->bij', A, B)",
               "for b in map[0:L]:\n        C[b] = A[b] @ B[b]",
               "for b, i, j in map[0:L, 0:12, 0:12]:\n        C[b, i, j] = 0\n"
               "        for k in range(12):\n            C[b, i, j] += A[b, i, k] * B[b, k, j]"));
  const ir::Program chosen = transforms::apply(program, {{"Auto"}}, eager_machine()).program;
  CHECK(chosen.body.nodes.size() == 1);
  CHECK_THAT(ir::to_string(chosen), says("B_local: blocked(complex128[12, 12])"));
}

TEST_CASE("batches of fixed products are right") {
  const auto [type, n, m, k, body, vector_bytes] =
      GENERATE(table<const char*, const char*, const char*, const char*, const char*, int>({
          {"complex128", "12", "12", "12", "C[:] = A @ B", 32},
          {"complex64", "5", "16", "6", "C += A @ B", 32},
          {"complex128", "3", "8", "2", "C += np.conj(A) @ B", 64},
          {"complex64", "3", "3", "3", "C += A @ B", 32},
          {"complex128", "7", "5", "6", "C[:] = A @ B", 32},
          {"float32", "2", "3", "2", "C[:] = A @ B", 64},
          {"float64", "5", "7", "9", "C[:] = A @ B", 32},
          {"float64", "3", "3", "3", "C[:] = A @ np.swapaxes(A, 1, 2)", 16},
      }));
  check_compiled(batch_of(type, {n, m, k}, body), "Auto()", awkward_batches,
                 eager_machine(vector_bytes));
}

TEST_CASE("complex rows that fill vectors better in pairs stay interleaved") {
  const auto [type, m, body, vector_bytes] =
      GENERATE(table<const char*, const char*, const char*, int>({
          {"complex128", "12", "C[:] = A @ B", 64},
          {"complex128", "6", "C += A @ np.conj(B)", 32},
          {"complex64", "12", "C[:] = np.einsum('bkj,bik->bij', B, A)", 32},
      }));
  const ir::Program program = batch_of(type, {"6", m, "5"}, body);
  const std::string source = source_of(program, "Auto()", eager_machine(vector_bytes));
  CHECK_THAT(source, says(", 1, 0, 3, 2") && !says(", 0, 2, 4, 6"));
  check_compiled(program, "Auto()", awkward_batches, eager_machine(vector_bytes));
}

TEST_CASE("narrow vectors of pairs are right, whether or not their parts can share one") {
  const ir::Program program = parse(R"(
    def f(X: complex64[N], Y: complex64[5, N], P: float32[N, 2], Q: float32[N, 2], a: complex64):
        for i in map[0:N]: Y[0, i] += X[i] * a
        for j in map[0:N]: Y[1, j] = a * np.conj(X[j])
        for k in map[0:N]: Y[2, k] -= X[k] * X[k]
        for l in map[0:N]: Y[3, l] = a * Y[3, l]
        for m in map[0:N]: Y[4, m] = a * X[N - 1 - m]
        for n in map[0:N]: Q[n, 0], Q[n, 1] = P[n, 1] + a.real * Q[n, 0], P[n, 0] - a.real * Q[n, 1])");
  std::string schedule;
  for (const char loop : std::string_view("ijklmn")) {
    schedule += fmt::format("Vectorize({}, width=4)\n", loop);
  }
  check_compiled(program, schedule, {{{"N", 3}}, {{"N", 37}}});
}

TEST_CASE("a shared operand and a batch of two axes are right") {
  const ir::Program shared = parse(R"(
    def f(A: complex128[L, 3, 4], B: complex128[4, 8], C: complex128[L, 3, 8]):
        C[:] = A @ B)");
  CHECK_THAT(steps_for(shared), says("LocalStorage(B, at=C_0_tile"));
  check_compiled(shared, "Auto()", awkward_batches);
  check_compiled(parse(R"(
    def f(A: complex64[3, 1, 2, 3], B: complex64[3, L, 3, 3], C: complex64[3, L, 2, 3]):
        C[:] = A @ B)"),
                 "Auto()", awkward_batches);
}

TEST_CASE("products of open sizes get a version for small ones", "[gpu]") {
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  const ir::Program program = batch_of("float64", {"N", "M", "K"});
  CHECK_THAT(steps_for(program, machine), says("Specialize("));
  std::vector<Sizes> sizes;
  for (const auto& [l, n, m, k] : {std::array{0, 2, 2, 2},
                                   {1, 1, 1, 1},
                                   {5, 3, 2, 0},
                                   {5, 0, 2, 2},
                                   {9, 5, 7, 6},
                                   {4, 16, 16, 16},
                                   {2, 3, 17, 4}}) {
    sizes.push_back({{"L", l}, {"N", n}, {"M", m}, {"K", k}});
  }
  check_compiled(program, "Auto()", sizes, machine);
}

TEST_CASE("a large batch with short open sides gets code of its own, once") {
  const ScopedCache cache;
  const ir::Program program = batch_of("float32", {"N", "M", "K"});
  const auto entries_after = [&](std::int64_t count, std::int64_t depth) {
    check_compiled(program, "Auto()", {{{"L", count}, {"N", 2}, {"M", 3}, {"K", depth}}});
    return runtime::cache_usage().entries;
  };
  CHECK(entries_after(100, 4) == 1);
  CHECK(entries_after(300, 25) == 1);
  CHECK(entries_after(1500, 4) == 2);
  CHECK(entries_after(1501, 4) == 2);
}

TEST_CASE("on a GPU each result of a small product gets a thread", "[gpu]") {
  const ir::Machine machine = GENERATE(from_range(gpu_machines()));
  const ir::Program program = batch_of("complex128", {"12", "12", "12"});
  CHECK_THAT(steps_for(program, machine), says("Parallelize(C_0, C_1, C_2)") && !says("MapTiling"));
  check_compiled(program, "Auto()", {{{"L", 0}}, {{"L", 3}}}, machine);
}

TEST_CASE("a batch prefetches later products, and parts its numbers within blocks") {
  CHECK_THAT(source_of(batch_of("complex128", {"12", "12", "12"})),
             says("__builtin_prefetch(&A[") && says("0, 4, 2, 6)") && !says("0, 2, 4, 6)"));
}

TEST_CASE("Specialize gives nests a version for short loops") {
  const ir::Program program = parse(R"(
    def f(A: float64[N, M], Y: float64[N]):
        for h in map[0:N]:
            Y[h] = 0
        for i in map[0:N]:
            for j in map[0:M]:
                Y[i] += A[i, j]
            for k in map[0:i]:
                Y[i] += 1)");
  const ir::Program special =
      check_schedule(program, "Specialize(h, i, j=4)\nLocalStorage(A, at=i)");
  CHECK_THAT(ir::to_string(special), says("if M <= 4:") && says("A_local: float64[4]") &&
                                         says("for h_2 in") && says("for j_2 in"));
  const auto refuses = [&](std::string_view schedule, const std::string& reason) {
    CHECK_THROWS_WITH(scheduled(program, schedule), says(reason));
  };
  refuses("Specialize(i)", "loops with their most iterations");
  refuses("Specialize(i, j=0)", "the limit of j must lie between");
  refuses("Specialize(h, j=4)", "j is not in those nests");
  refuses("Specialize(h, j, j=4)", "h and j are not in one block");
  refuses("Specialize(i, k=4)", "the length of k varies");
  refuses("Specialize(i, j=4)\nSpecialize(i, j=8)", "it is known already");
  refuses("Vectorize(j)\nSpecialize(i, j=4)", "has a schedule already");
}
