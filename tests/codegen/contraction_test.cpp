// The optimiser finds contractions however they are written, and its code for them is right.
#include "ir/format/json.hpp"
#include "tests/codegen/compiled.hpp"

using namespace weir;
using namespace weir::test;

namespace {

constexpr std::string_view dft = R"(
    def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
        tmp = np.empty((N, M, N), dtype=complex128)
        for i, j, k in map[0:N, 0:M, 0:N]:
            tmp[i, j, k] = F[i, k] * X[k, j]
        Y[:] = np.sum(tmp, axis=2))";

constexpr std::array contractions{
    dft,
    std::string_view(R"(
    def on_real_arrays(F: float32[N, K, 2], X: float32[K, M, 2], Y: float32[N, M, 2]):
        tmp = np.empty((N, M, K, 2), float32)
        for i, j, k in map[0:N, 0:M, 0:K]:
            tmp[i, j, k, 0] = F[i, k, 0] * X[k, j, 0] - F[i, k, 1] * X[k, j, 1]
            tmp[i, j, k, 1] = F[i, k, 0] * X[k, j, 1] + F[i, k, 1] * X[k, j, 0]
        Y[:] = np.sum(tmp, axis=2))"),
    std::string_view(R"(
    def scaled(alpha: float64, beta: float64, A: float64[K, N], B: float64[M, K], C: float64[N, M]):
        for i in range(N):
            for j in range(M):
                C[i, j] *= beta
                for k in range(K):
                    C[i, j] += alpha * A[k, i] * B[j, k])"),
    std::string_view(R"(
    def batched(A: int32[3, N, K], B: int16[3, K, M], C: int32[M, 3, N]):
        for b, i, j in map[0:3, 0:N, 0:M]:
            s = int32(0)
            for k in range(K):
                s += A[b, i, k] * B[b, k, j]
            C[j, b, i] = s)"),
    std::string_view(R"(
    def min_plus(A: float32[N, K], B: weir.strided(float32[K, M]), D: float32[N, M]):
        for i, k, j in map[0:N, 0:K, 0:M]:
            D[i, j] = min(D[i, j], A[i, k] + B[k, j]))"),
    std::string_view(R"(
    def gram(A: weir.split(complex64[N, K])):
        return np.sum(A[:, None, :] * np.conj(A[None, :, :]), axis=2))"),
    std::string_view(R"(
    def filters(X: float32[K, M + 2], W: float32[N, K, 3], Y: float32[N, M]):
        Y[:] = 0
        for o, x, c, t in map[0:N, 0:M, 0:K, 0:3]:
            Y[o, x] += W[o, c, t] * X[c, x + t])"),
};

/// Caches so small that modest sizes cross the edges of every block.
ir::Machine small_caches(int vector_bytes) {
  ir::Machine machine = eager_machine(vector_bytes);
  machine.l2_bytes = 32 << 10;
  machine.l3_bytes = 64 << 10;
  return machine;
}

std::vector<Sizes> sizes_for(const ir::Program& program, std::int64_t long_sum = 300) {
  std::vector<Sizes> all{{{"N", 0}, {"M", 3}, {"K", 2}},
                         {{"N", 3}, {"M", 5}, {"K", 0}},
                         {{"N", 1}, {"M", 1}, {"K", 1}},
                         {{"N", 19}, {"M", 67}, {"K", 7}},
                         {{"N", 13}, {"M", 18}, {"K", long_sum}}};
  for (Sizes& sizes : all) {
    std::erase_if(sizes, [&](const auto& size) {
      return std::ranges::count(program.sizes, size.first) == 0;
    });
  }
  return all;
}

std::string chosen_steps(const ir::Program& program, const ir::Machine& machine) {
  return transforms::to_string(driver::schedule(program, options("Auto()", machine)).schedule);
}

} // namespace

TEST_CASE("every contraction gets a register tile, and is right at its edges") {
  const std::size_t which = GENERATE(range(std::size_t{0}, contractions.size()));
  const ir::Program program = parse(contractions.at(which));
  const ir::Machine machine = small_caches(std::array{32, 64, 16}.at(which % 3));
  INFO(program.name);
  CHECK_THAT(chosen_steps(program, machine), says("storage=register") && says("Vectorize("));
  check_compiled(program, "Auto()", sizes_for(program), machine);
}

TEST_CASE("on a GPU every contraction goes through shared memory and is right", "[gpu]") {
  const std::size_t which = GENERATE(range(std::size_t{0}, contractions.size()));
  const ir::Program program = parse(contractions.at(which));
  const ir::Machine machine = gpu_machines().at(which % gpu_machines().size());
  INFO(program.name);
  CHECK_THAT(chosen_steps(program, machine), says("storage=register") && says("DoubleBuffer("));
  check_compiled(program, "Auto()", sizes_for(program, 19), machine);
}

TEST_CASE("contractions of fixed sizes are right") {
  for (const auto& [n, m] : {std::pair{1, 1}, {5, 3}, {7, 21}, {16, 16}, {37, 50}}) {
    check_compiled(parse(dft, {.sizes = {{"N", n}, {"M", m}}}), "Auto()", {{}}, small_caches(32));
  }
}

TEST_CASE("an operand may be packed within the register tile that reads it") {
  const ir::Program program = parse(dft, {.sizes = {{"N", 64}}});
  const std::string steps = chosen_steps(program, eager_machine());
  for (const char* last : {"ComputeAt(X_local, at=j_tile2)", "ComputeAt(X_local, at=k)"}) {
    check_compiled(program, steps + last, {{{"M", 21}}});
  }
}

TEST_CASE("replaying the optimiser's schedule gives the same code, as does a saved graph") {
  const ir::Program program = parse(GENERATE(from_range(contractions)));
  const ir::Machine machine = eager_machine();
  const std::string steps = chosen_steps(program, machine);
  const std::string source = source_of(program);
  CHECK(source_of(program, steps) == source);
  CHECK(source_of(ir::from_json({"saved.json", ir::to_json(scheduled(program, steps))}), "") ==
        source);
}

TEST_CASE("the fused DFT has no temporary of its own") {
  CHECK_THAT(source_of(parse(dft), ""), says("temporary tmp"));
  CHECK_THAT(source_of(parse(dft)), !says("temporary tmp"));
}

TEST_CASE("padding never spreads a non-finite number") {
  const ir::Program program = parse(R"(
    def matmul(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
        C[:] = np.sum(A[:, :, None] * B[None, :, :], axis=1))");
  const driver::Kernel kernel = compiled(program);
  const double inf = std::numeric_limits<double>::infinity();
  CHECK(call(kernel, program, {{"A", {{inf, 1}, {1, 2}}}, {"B", {{1, 2}, {3, inf}}}})["C"] ==
        Numbers{inf, inf, 7, inf});
  CHECK(call(kernel, program, {{"A", {{2}}}, {"B", {{3}}}})["C"] == Numbers{6});
}

TEST_CASE("what is done to one operand alone is done once") {
  const ir::Program program = parse(R"(
    def f(a: float64, X: complex128[K, M], Y: complex128[N, M]):
        for i, j, k in map[0:N, 0:M, 0:K]:
            Y[i, j] += np.exp(1j * i * k / K) * (X[k, j] / (a * a + 1)))");
  const ir::Program ahead = check_schedule(program, "Precompute(j)\nPrecompute(i)");
  CHECK_THAT(ir::to_string(ahead), says("Y[i, j] += ahead[i, k] * X_ahead[k, j]"));
  CHECK_THROWS_WITH(scheduled(ahead, "Precompute(k)"), says("no value that stays the same"));
  CHECK_THAT(chosen_steps(program, eager_machine()), says("Precompute(j)") && says("register"));
  check_compiled(program, "Auto()", sizes_for(program));
}

TEST_CASE("FoldFill keeps the fill for an empty sum, and refuses a partial one") {
  const ir::Program program = parse(R"(
    def f(A: float64[K, N], Y: float64[N]):
        Y[:] = 5
        for k, i in map[0:K, 0:N]:
            Y[i] += A[k, i])");
  CHECK_THAT(ir::to_string(check_schedule(program, "FoldFill(Y)")), says("if k == 0"));
  CHECK_THROWS_WITH(scheduled(parse(R"(
    def f(A: float64[K, N], Y: float64[N]):
        Y[:] = 0
        for k, i in map[0:K, 1:N]:
            Y[i] += A[k, i])"),
                              "FoldFill(Y)"),
                    says("does not reach just the filled elements"));
}
