// Each form that lowering can choose is chosen where it should be, and is right.
#include "tests/codegen/compiled.hpp"

#include <fmt/format.h>

using namespace weir;
using namespace weir::test;

namespace {

std::vector<Sizes> lengths() {
  std::vector<Sizes> all;
  for (const std::int64_t n : {0, 1, 3, 4, 5, 8, 11, 33, 131}) {
    all.push_back({{"N", n}});
  }
  return all;
}

/// The text of the kernel's own functions, without the helpers before them.
std::string functions(const std::string& source) {
  return source.substr(source.rfind("WEIR_FUNCTION static", source.find(" static void ")));
}

} // namespace

TEST_CASE("partial tiles reach each index once, and no other") {
  const ir::Program program = parse(R"(
    def f(A: float64[N], B: int16[N]):
        for i in map[0:N]:
            A[i] += 1
        for j in map[1:N:2]:
            B[j] += 1)");
  check_compiled(program, "MapTiling(i=4)\nVectorize(i)\nMapTiling(j=4)\nVectorize(j)", lengths());
  check_compiled(program, "Vectorize(i, width=16)\nUnroll(j, by=3)", lengths());
}

TEST_CASE("vector code agrees with the interpreter at every width") {
  const int vector_bytes = GENERATE(16, 32, 64);
  const ir::Program program = parse(R"(
    def f(A: float64[N], F: float32[N], Z: complex128[N], W: complex64[N], K: int16[N], T: bool[N],
          X: float64[4, N], Y: complex128[3, N], L: int16[N], U: bool[N]):
        X[0] = np.exp(A / 4) + np.sin(A) * np.sqrt(np.abs(A)) + np.arctan2(A, F)
        X[1] = A[::-1] + np.floor(A / 3) + A % 3 + np.maximum(A, F) + K // 3
        Y[0] = Z * W + Z / (W + 100) + np.conj(Z) ** 2
        Y[1] = np.exp(Z / 8) + np.sqrt(Z) + np.abs(W)
        L[:] = (K << 3) * K - (K >> 1) + np.abs(K) + T
        U[:] = (A > F) & T | (K == 1)
        for i in map[0:N]:
            if A[i] > 0 and T[i]:
                X[2, i] = i * A[i - 1]
            else:
                Y[2, i] = Z[(i + 1) % N]
        return np.sin(F), np.sum(Z), np.sum(K), np.prod(Z / (np.abs(Z) + 1)))");
  check_compiled(program, "Auto()", lengths(), eager_machine(vector_bytes));
}

TEST_CASE("a branch in a vector loop becomes a select") {
  const ir::Program program = parse(R"(
    def f(A: float64[N], B: float64[N]):
        for i in map[0:N]:
            if A[i] > 0:
                B[i] = np.exp(A[i]))");
  CHECK_THAT(functions(source_of(program)), says("exp_f64x4(") && says("store_f64x4(&B["));
  check_compiled(program, "Auto()", lengths());
}

TEST_CASE("interleaved numbers are not parted where both parts are treated alike") {
  const ir::Program program = parse(R"(
    def f(Z: complex64[N], W: complex64[N], Y: complex64[N]):
        Y[:] = Z - W
        return np.sum(Z))");
  CHECK_THAT(functions(source_of(program)), says("f32x8") && !says("shuffle"));
  check_compiled(program, "Auto()", lengths());
}

TEST_CASE("each layout of a temporary holds the same numbers") {
  const ir::Program program = parse(R"(
    def f(Z: complex128[3, N], Y: complex128[3, N]):
        T = Z * 2j
        Y[:] = T[::-1] + T)");
  for (const std::string layout : {"interleaved", "planar", "split", "blocked"}) {
    const std::string steps =
        fmt::format("ComplexLayout(T, {})\nVectorize(T_1)\nVectorize(Y_1)", layout);
    check_compiled(program, steps, lengths());
    check_compiled(program, steps + "\nLayout(T, order=(1, 0), pad=3)", lengths());
  }
}

TEST_CASE("an update takes the cheapest correct form") {
  const auto form = [](std::string_view parameters, std::string_view update) {
    const std::string text = functions(source_of(parse(fmt::format(
        "def f(P: uint8[N], {}):\n  for i in map[0:N]:\n    {}\n", parameters, update))));
    const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
    return has("Lock")       ? "locks"
           : has("atomic")   ? "atomics"
           : has("_private") ? "private"
                             : "plain";
  };
  using Form = std::string_view;
  CHECK(Form(form("H: float64[N]", "H[i] += P[i]")) == "plain");
  CHECK(Form(form("H: float64[256]", "H[P[i]] += 1")) == "private");
  CHECK(Form(form("H: complex128[N]", "H[0] *= P[i]")) == "private");
  CHECK(Form(form("H: complex128[100000000]", "H[P[i]] += 1j")) == "atomics");
  CHECK(Form(form("H: complex64[100000000]", "H[P[i]] *= 1j")) == "locks");
}

TEST_CASE("private copies stand beside reads of other elements of their array") {
  const ir::Program program = parse(R"(
    def f(A: int64[N + 1, 5]):
        for i, j in map[1:N + 1, 0:5]:
            A[0, j] += A[i, j] * i)");
  CHECK_THAT(functions(source_of(program, "Parallelize(i)")), says("A_private") && !says("atomic"));
  check_compiled(program, "Parallelize(i)", lengths());
}

TEST_CASE("jammed rows keep their own temporaries, their updates and their remainder") {
  const ir::Program program = parse(R"(
    def f(A: int64[N, 19], x: int64[N], y: int64[N + 19]):
        for i in map[1:N:2]:
            s = i
            for j in map[0:19]:
                v = A[i, j] // 3
                s += v * j
                y[i + j] += v
            if s > 0:
                x[i] = s)");
  check_compiled(program, "Vectorize(j)\nUnroll(i, by=3)", lengths());
}

TEST_CASE("uneven iterations are each dealt once") {
  const ir::Program program = parse(R"(
    def f(A: int64[N, N]):
        for i in map[0:N]:
            for j in map[0:i + 1]:
                A[i, j] += 1)");
  CHECK_THAT(source_of(program, "Parallelize(i)"), says("piece"));
  check_compiled(program, "Parallelize(i)", lengths());
}

TEST_CASE("atomics and locks lose no update") {
  const ir::Program program = parse(R"(
    def f(P: int32[N], S: complex128[M], R: complex64[M], C: int16[M], X: float32[M]):
        R[:2] = 1
        for i in map[0:N]:
            S[P[i]] += 1 + 2j
            R[P[i]] *= 1j
            C[P[i]] += 1
            X[P[i]] = max(X[P[i]], i))");
  const Outcome outcome = call(compiled(program), program, {{"N", 400'001}, {"M", 1'100'000}});
  CHECK(outcome.array("S").get(0).complex() == std::complex<double>(400'001, 800'002));
  CHECK(outcome.array("R").get(0).complex() == std::complex<double>(0, 1));
  CHECK(outcome.array("C").get(0).integer() == static_cast<std::int16_t>(400'001));
  CHECK(outcome.array("X").get(0).real() == 400'000);
}

TEST_CASE("a user's own reduction needs no identity to run on threads") {
  const ir::Program program = parse(R"(
    def f(A: int64[N], S: int64[1]):
        weir.reduce(lambda a, b: a * b + a + b, A[None, :], S, axis=1, identity=3))");
  check_compiled(program, "Auto()", lengths());
}

TEST_CASE("small work stays on one thread") {
  const std::string_view source = R"(
    def f(A: float64[N]):
        A *= 2)";
  const ir::Machine host = runtime::describe_machine();
  CHECK_THAT(functions(source_of(parse(source, {.sizes = {{"N", 100}}}), "Auto()", host)),
             !says("parallel("));
  CHECK_THAT(functions(source_of(parse(source, {.sizes = {{"N", 1'000'000}}}), "Auto()", host)),
             says("parallel("));
}

TEST_CASE("an output larger than the caches bypasses them") {
  const ir::Program program = parse(R"(
    def f(A: float64[N], B: float32[5, N], Z: complex128[N], C: float64[N]):
        B[:] = A
        Z[:] = A * 1j
        C *= 2)");
  ir::Machine machine = eager_machine();
  machine.l3_bytes = 1 << 10;
  CHECK_THAT(functions(source_of(program, "Auto()", machine)),
             says("stream_f32x4(&B[") && says("stream_f64x4(&Z[") && !says("stream_f64x4(&C["));
  check_compiled(program, "Auto()", {{{"N", 1001}}, {{"N", 5}}}, machine);
}

TEST_CASE("temporaries whose lives do not meet share memory") {
  const ir::Program program = parse(R"(
    def f(A: float64[N]):
        B = A + 1
        C = B[::-1] + 1
        D = C[::-1] + 1
        E = D[::-1] + 1
        A[:] = E)");
  CHECK_THAT(source_of(program, ""), says("slots_per_thread = 2,"));
  check_compiled(program, "", lengths());
}

TEST_CASE("a file's name and lines stay text in generated code") {
  ir::Program program =
      frontend::parse({"a\"b*/?\?/\\\n.py",
                       "def f(A: float64[N], k: int64):\n    A[k] = 1  # \"); */ \\ ?\?/ é\n"});
  CHECK_THROWS_WITH(call(compiled(program), program, {{"A", {1}}, {"k", 1}}),
                    says("a\"b*/?\?/\\\n.py:2:") && says("# \"); */ \\ ?\?/ é"));
}
