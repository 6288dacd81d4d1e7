// Faults that compilers of this kind are known for, on every target, optimised and not.
#include "tests/codegen/compiled.hpp"

using namespace weir;
using namespace weir::test;

namespace {

struct Case {
  std::string_view kind;
  std::string_view source;
  std::vector<Argument> given;
  std::map<std::string, ComplexNumbers> expected; // "" is the first result
  bool is_too_heavy_to_simulate = false;
};

void check_case(const Case& fault, const ir::Machine& machine) {
  const ir::Program program = parse(fault.source);
  for (const std::string_view schedule : {"", "Auto()"}) {
    INFO(fault.kind << " on " << target_name(machine) << " " << schedule);
    const Outcome outcome = call(compiled(program, schedule, machine), program, fault.given);
    for (const auto& [name, numbers] : fault.expected) {
      CHECK(complex_numbers(name.empty() ? outcome.results.at(0) : outcome.array(name)) == numbers);
    }
  }
}

void check_cases(const std::vector<Case>& cases) {
  for (const ir::Machine& machine : cpu_and_gpus()) {
    const bool is_simulated = driver::info_of(target_for(machine)).is_simulated;
    for (const Case& fault : cases) {
      if (!is_simulated || !fault.is_too_heavy_to_simulate) {
        check_case(fault, machine);
      }
    }
  }
}

} // namespace

TEST_CASE("order, temporaries and views survive compilation", "[gpu]") {
  const std::vector<Case> cases{
      {"order lost by fusion",
       R"(
        def f(q: float64[N], B: float64[N]):
            B[:] = 10 * q
            q[:] = 7)",
       {{"q", {1, 2}}},
       {{"B", {10, 20}}, {"q", {7, 7}}}},
      {"fusion across an offset",
       R"(
        def f(A: float64[N], B: float64[N - 1]):
            T = 2 * A
            for i in map[0:N - 1]:
                B[i] = T[i] + T[i + 1])",
       {{"A", {1, 2, 3, 4}}},
       {{"B", {6, 10, 14}}}},
      {"a temporary that is still needed",
       R"(
        def f(A: float64[N], B: float64[N], C: float64[N]):
            T = A + 1
            B[:] = 2 * T
            C[:] = T)",
       {{"A", {1, 2}}},
       {{"B", {4, 6}}, {"C", {2, 3}}}},
      {"false parallelism",
       R"(
        def f(A: int64[4]):
            k = 0
            for i in range(4):
                k += i
                A[i] = k)",
       {},
       {{"A", {0, 1, 3, 6}}}},
      {"views",
       R"(
        def double(v):
            v *= 2
        def f(A: float64[4]):
            v = A[1:3]
            v[:] = 5
            double(A[2:]))",
       {{"A", {1, 2, 3, 4}}},
       {{"A", {1, 5, 10, 8}}}},
      {"strides",
       R"(
        def f(A: float64[2, 3]):
            return np.sum(A[:, :2]))",
       {{"A", {{1, 2, 9}, {3, 4, 9}}}},
       {{"", {10}}}},
      {"more rows than a grid's second axis holds",
       R"(
        def f():
            A = np.zeros((300000, 2), dtype=int32)
            for i, j in map[0:300000, 0:2]:
                A[i, j] = i % 3 + j
            return np.sum(A))",
       {},
       {{"", {900000}}}},
      {"a copy is no alias",
       R"(
        def f(R: int64[2]):
            a = 4
            b = a
            b += 3
            R[0], R[1] = a, b)",
       {},
       {{"R", {4, 7}}}},
      {"a store that changes its own index",
       R"(
        def f(Z: complex128[3]):
            Z[int(Z[0].real)] = 1 + 2j
            Z[int(Z[0].real) - 1] += 1 + 2j)",
       {},
       {{"Z", {{2, 4}, 0, 0}}}},
      {"a guard",
       R"(
        def f(A: float64[N]):
            count = 0
            for i in map[0:N + 2]:
                if i < N and A[i] > 0:
                    count += 1
            return count)",
       {{"A", {1, -1, 2, 3, 4, 5, -6, 7, 8}}},
       {{"", {7}}}},
  };
  check_cases(cases);
}

TEST_CASE("reductions survive compilation", "[gpu]") {
  const std::vector<Case> cases{
      {"a nested reduction",
       R"(
        def f(A: float64[N, M], S: float64[N]):
            for i in map[0:N]:
                S[i] = np.sum(A[i] * A[i]))",
       {{"A", {{1, 2}, {3, 4}}}, {"S", {9, 9}}},
       {{"S", {5, 25}}}},
      {"a maximum's start",
       R"(
        def f(A: float64[N]):
            return np.max(A))",
       {{"A", {-5, -2, -9, -3, -4, -6, -7}}},
       {{"", {-2}}}},
      {"a product's start",
       R"(
        def f(A: int32[N]):
            return np.prod(A))",
       {{"A", {1, 2, 3, 4, 5}}},
       {{"", {120}}}},
      {"empty and reversed ranges",
       R"(
        def f(a: int64, b: int64):
            s = 0
            for i in map[3:3]:
                s += 100
            for i, j in map[a:b, a:b]:
                s += 100
            for i in map[a:0:-2]:
                s += i
            return s)",
       {{"a", 5}, {"b", 2}},
       {{"", {9}}}},
      {"two updates that meet",
       R"(
        def f(H: int32[N]):
            for i in map[0:N - 1]:
                H[i] += 1
                H[i + 1] += 1)",
       {{"N", 11}},
       {{"H", {1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1}}}},
      {"a complex sum",
       R"(
        def f():
            s = 0j
            for i in map[0:1000000]:
                s += 1 + 2j
            return s)",
       {},
       {{"", {{1e6, 2e6}}}}},
      {"a complex product",
       R"(
        def f():
            p = 1 + 0j
            for i in map[0:4]:
                p *= 1 + 1j
            return p)",
       {},
       {{"", {-4}}}},
      {"a count past 32 bits",
       R"(
        def f():
            n = 0
            for i in map[0:2**31 + 5]:
                n += 1
            return n)",
       {},
       {{"", {2147483653}}},
       true},
  };
  check_cases(cases);
}

TEST_CASE("arithmetic keeps its meaning in generated code", "[gpu]") {
  const std::vector<Case> cases{
      {"floored division",
       R"(
        def f(A: int64[N], B: int64[N], Q: int64[N], R: int64[N]):
            Q[:] = A // B
            R[:] = A % B)",
       {{"A", {-7, 7, 7, -0x1p63, -7}}, {"B", {2, -2, 0, -1, -2}}},
       {{"Q", {-4, -4, 0, -0x1p63, 3}}, {"R", {1, -1, 0, 0, -1}}}},
      {"floored indices",
       R"(
        def f(A: float64[3], B: float64[N]):
            for i in map[0:N]:
                B[i] = A[(i - 7) % 3] + (i - 7) // 2)",
       {{"A", {10, 20, 30}}, {"N", 3}},
       {{"B", {26, 7, 17}}}},
      {"a literal does not widen",
       R"(
        def f(x: float32):
            return (1 * x + 1) - x)",
       {{"x", 16777216}},
       {{"", {0}}}},
      {"a size stays whole",
       R"(
        def f(R: int64, K: int64):
            return np.sum(np.ones(R**K)))",
       {{"R", 3}, {"K", 5}},
       {{"", {243}}}},
      {"overflow wraps",
       R"(
        def f(A: int32[N], B: bool[N]):
            B[:] = A + 1 > A)",
       {{"A", {1, 2147483647}}},
       {{"B", {1, 0}}}},
      {"names that C++ has a use for",
       R"(
        def main(double: float64[N], new: float64, new_: float64, f64: float64, workspace: float64):
            y0, I, threadIdx, ω, linux = double[0], double[1], double[2], double[3], double[4]
            return y0 + 2 * I + 3 * threadIdx + 4 * ω + linux + new - new_ + f64 * workspace)",
       {{"double", {1, 2, 3, 4, 5}}, {"new", 100}, {"new_", 10}, {"f64", 2}, {"workspace", 500}},
       {{"", {1125}}}},
  };
  check_cases(cases);
}

TEST_CASE("an index from data is checked, and the kernel stays usable", "[gpu]") {
  const ir::Program program = parse(R"(
    def gather(A: float64[M], P: int32[N], B: float64[N]):
        for i in map[0:N]:
            B[i] = A[P[i]])");
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  INFO(target_name(machine));
  const driver::Kernel kernel = compiled(program, "Auto()", machine);
  const auto fault = says("kernel.py:3:16: error: index out of range for axis 0 of A");
  CHECK_THROWS_WITH(call(kernel, program, {{"A", {1, 2}}, {"P", {0, 1, 2, 0, 0, 0, 0, 0, 0}}}),
                    fault);
  CHECK_THROWS_WITH(call(kernel, program, {{"A", {1, 2}}, {"P", {-3}}}), fault);
  CHECK_THROWS_WITH(call(kernel, program, {{"M", 0}, {"P", {0}}}), fault);
  CHECK(call(kernel, program, {{"A", {1, 2}}, {"P", {-1, 0}}})["B"] == Numbers{2, 1});
}

TEST_CASE("a temporary that is too large is named, with its size", "[gpu]") {
  const ir::Program program = parse(R"(
    def f(n: int64):
        big = np.ones((n, n))
        return big[n - 1, n // 2])");
  const ir::Machine machine = GENERATE(from_range(cpu_and_gpus()));
  INFO(target_name(machine));
  const driver::Kernel kernel = compiled(program, "", machine);
  CHECK_THROWS_WITH(call(kernel, program, {{"n", 0x1p26}}),
                    says("temporary big") && says("36028797018963968 bytes"));
  CHECK_THROWS_WITH(call(kernel, program, {{"n", 0x1p32}}), says("temporary big"));
  CHECK(call(kernel, program, {{"n", 3}}).result() == Numbers{1});
}
