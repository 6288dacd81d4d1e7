// Streams, consume scopes and atomic operations, as generated code.
#include "tests/codegen/compiled.hpp"

#include <algorithm>
#include <numeric>

using namespace weir;
using namespace weir::test;

namespace {

/// Gives `check` the program compiled for each target, with and without the optimiser.
void on_every_target(const ir::Program& program,
                     const std::function<void(const driver::Kernel&)>& check) {
  for (const ir::Machine& machine : cpu_and_gpus()) {
    for (const std::string_view schedule : {"", "Auto()"}) {
      INFO(target_name(machine) << " " << schedule);
      check(compiled(program, schedule, machine));
    }
  }
}

void check_everywhere(std::string_view source, const std::vector<Sizes>& sizes) {
  for (const ir::Machine& machine : cpu_and_gpus()) {
    for (const std::string_view schedule : {"", "Auto()"}) {
      check_compiled(parse(source), schedule, sizes, machine);
    }
  }
}

ir::Array vector_of(ir::Type type, const Numbers& values) {
  return array(type, {std::ssize(values)}, {values.begin(), values.end()});
}

Numbers counting(std::size_t count) {
  Numbers values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

constexpr std::string_view query = R"(
    def query(A: float32[N], limit: float32, out: float32[M]):
        kept = weir.stream(float32)
        for i in map[0:N]:
            if A[i] >= limit:
                kept.push(A[i])
        return kept.drain(out))";

} // namespace

TEST_CASE("a query keeps nothing, some or all, and leaves the rest of its output", "[gpu]") {
  const ir::Program program = parse(query);
  on_every_target(program, [&](const driver::Kernel& kernel) {
    for (const auto& [size, limit] :
         {std::pair{0, 0}, {1, 0}, {13, 5}, {9001, 0}, {9001, 4000}, {9001, 9001}}) {
      Numbers wanted = counting(size);
      Outcome outcome = call(kernel, program,
                             {{"A", vector_of(ir::Type::Float32, wanted)},
                              {"limit", 1.0 * limit},
                              {"out", vector_of(ir::Type::Float32, Numbers(size, -1))}});
      REQUIRE(outcome.result() == Numbers{1.0 * size - limit});
      Numbers out = outcome["out"];
      std::sort(out.begin(), out.end() - limit);
      wanted.erase(wanted.begin(), wanted.begin() + limit);
      wanted.resize(size, -1);
      CHECK(out == wanted);
    }
  });
}

TEST_CASE("a filter runs in vectors of every width and type") {
  CHECK_THAT(source_of(parse(query)), says("compress_f32x8("));
  const ir::Program program = parse(R"(
      def f(A: float64[N], B: int32[N], C: int8[N], sums: float64[5]):
          a, b, c, d = weir.stream(float64), weir.stream(int32), weir.stream(int8), weir.stream(bool)
          for i in map[0:N]:
              if A[i] > 0:
                  a.push(A[i] * i)
                  sums[4] += 1
                  if B[i] < 1:
                      b.push(i)
              else:
                  d.push(B[i] > 0)
          for j in map[0:N]:
              b.push(B[j])
              if B[j] > 0 and j + 1 < N:
                  b.push(B[j + 1])
          for k in map[0:N]:
              if C[k] > 0:
                  c.push(C[k])
          for n, s in ((0, a), (1, b), (2, c), (3, d)):
              for v in weir.consume(s):
                  sums[n] += 1 + float(v) ** 2)");
  for (const int bytes : {16, 32, 64}) {
    check_compiled(program, "Auto()", {{{"N", 0}}, {{"N", 7}}, {{"N", 5003}}},
                   eager_machine(bytes));
  }
}

TEST_CASE("a consume body may keep pushing", "[gpu]") {
  const ir::Program program = parse(R"(
      def fibonacci(n: int32):
          calls = weir.stream(int32)
          calls.push(n)
          total = 0
          for k in weir.consume(calls):
              if k < 2:
                  total += k
              else:
                  calls.push(k - 1)
                  calls.push(k - 2)
          return total)");
  on_every_target(program, [&](const driver::Kernel& kernel) {
    for (const auto& [n, expected] :
         {std::pair{0.0, 0.0}, {1.0, 1.0}, {21.0, 10946.0}, {6.0, 8.0}}) {
      CHECK(call(kernel, program, {{"n", n}}).result() == Numbers{expected});
    }
  });
}

TEST_CASE("a search claims each vertex once, however its frontier is kept", "[gpu]") {
  const std::string_view levels = GENERATE(R"(
          for level in range(1, V + 1):
              for u in weir.consume(frontier):
                  visit(u, level, following)
              frontier, following = following, frontier)",
                                           R"(
          for level in range(1, V + 1):
              fresh = weir.stream(int32)
              for u in weir.consume(frontier):
                  visit(u, level, fresh)
              frontier = fresh)",
                                           R"(
          for u in weir.consume(frontier):
              for v in targets[starts[u]:starts[u + 1]]:
                  d = depth[u] + 1
                  if weir.atomic_min(depth[v], d) > d:
                      frontier.push(v))");
  const ir::Program program = parse(R"(
      def bfs(starts: int32[V + 1], targets: int32[E], depth: int32[V]):
          def visit(u, level, found):
              for e in range(starts[u], starts[u + 1]):
                  v = targets[e]
                  if depth[v] == 99 and weir.atomic_cas(depth[v], 99, level) == 99:
                      found.push(v)
          frontier, following = weir.stream(int32), weir.stream(int32)
          depth[:] = 99
          depth[0] = 0
          frontier.push(0))" + std::string(levels));
  on_every_target(program, [&](const driver::Kernel& kernel) {
    // A diamond with a tail, a loop, and an isolated vertex.
    CHECK(call(kernel, program,
               {{"starts", {0, 2, 3, 5, 7, 7, 7}}, {"targets", {1, 2, 3, 3, 0, 3, 5}}})["depth"] ==
          Numbers{0, 1, 1, 2, 99, 3});
    CHECK(call(kernel, program, {{"starts", {0, 0, 1}}, {"targets", {0.0}}})["depth"] ==
          Numbers{0, 99});
  });
}

TEST_CASE("streams may be private, complex, reused and left full", "[gpu]") {
  check_everywhere(R"(
      def f(A: int32[N, M], Z: complex64[M], counts: int64[N], sums: complex128[2]):
          for i in map[0:N]:
              own = weir.stream(int32)
              for j in range(M):
                  if A[i, j] > 0:
                      own.push(j)
              for v in weir.consume(own):
                  counts[i] += v
                  if v > 2:
                      own.push(v // 2)
          s = weir.stream(complex64)
          out = np.zeros(2 * M, complex128)
          for t in range(2):
              s.push(Z * t)
              n = s.drain(out[::2])
              sums[t] = np.sum(out) + n
          s.push(Z))",
                   {{{"N", 0}, {"M", 0}}, {{"N", 5}, {"M", 37}}});
}

TEST_CASE("atomic operations give each iteration another old value", "[gpu]") {
  check_everywhere(R"(
      def f(A: int32[N], seen: int64[N], sums: float64[4]):
          ticket, small, real = np.zeros(1, int64), np.zeros(2, uint8), np.full(2, 9, float32)
          flags = np.zeros(3, bool)
          for i in map[0:N]:
              seen[weir.atomic_add(ticket[0], 1)] = 1
              sums[0] += weir.atomic_add(small[1], 1)
              sums[1] += weir.atomic_add(real[0], 2)
              weir.atomic_min(real[-1], A[i])
              if not weir.atomic_cas(flags[i % 3], False, True):
                  sums[2] += 1
          for k in range(3):
              sums[3] = 2 * sums[3] + real[1] + weir.atomic_add(real[1], k))",
                   {{{"N", 0}}, {{"N", 700}}});
}

TEST_CASE("a fault gives its line and the number that did not fit", "[gpu]") {
  const ir::Program filter = parse(query);
  const std::vector<Argument> too_many{{"A", {1, 2, 3}}, {"limit", 0.0}, {"out", {0, 0}}};
  const auto overflows =
      says("kernel.py:6:12: error: "
           "kept has too many values to drain into out (got 3, but the size is 2)");
  CHECK_THROWS_WITH(run(filter, too_many), overflows);
  on_every_target(filter, [&](const driver::Kernel& kernel) {
    CHECK_THROWS_WITH(call(kernel, filter, too_many), overflows);
  });

  const ir::Program gather = parse(R"(
      def f(A: float32[M], p: int32[N], B: float32[N]):
          for i in map[0:N]:
              B[i] = A[p[i]])");
  const auto with_index = [](double bad, std::size_t position) {
    Numbers indices(41, -2);
    indices[position] = bad;
    return std::vector<Argument>{{"A", {1, 2}}, {"p", vector_of(ir::Type::Int32, indices)}};
  };
  CHECK_THROWS_WITH(run(gather, with_index(-3, 5)),
                    says("kernel.py:3:") && says("A (got -3, but the size is 2)"));
  for (const ir::Machine& machine : cpu_and_gpus()) {
    const driver::Kernel kernel = compiled(gather, "Auto()", machine);
    CHECK_THROWS_WITH(call(kernel, gather, with_index(-3, 5)),
                      says("kernel.py:3:") && says("A (got -3, but the size is 2)"));
    CHECK_THROWS_WITH(call(kernel, gather, with_index(77, 40)),
                      says("kernel.py:3:") && says("A (got 77, but the size is 2)"));
    CHECK(call(kernel, gather, with_index(0, 0))["B"] == Numbers(41, 1));
  }
}
