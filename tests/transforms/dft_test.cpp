#include "ir/dft.hpp"
#include "ir/format/json.hpp"
#include "tests/transforms/fusion_kit.hpp"

namespace weir::test {
namespace {

/// The body begins on line 2.
ir::Program kernel(std::string_view body) {
  return parse(fmt::format("def f(X: complex128[B, 8], Y: complex128[B, 8], H: complex128[8], "
                           "R: float64[B, 8], S: float64[B, 8]):\n{}",
                           body));
}

/// The temporaries with a row for each line, which cost passes over memory.
std::size_t full_temporaries(const ir::Program& program) {
  return std::ranges::count_if(transforms::all_locals(program), [](const ir::Container& local) {
    return std::ranges::any_of(local.shape,
                               [](const ir::Expr& extent) { return ir::mentions(extent, "B"); });
  });
}

std::ptrdiff_t passes(const ir::Program& program) {
  return std::ranges::count_if(program.body.nodes,
                               [](const ir::Node& node) { return ir::mentions(node, "B"); });
}

struct Fused {
  std::string_view body;
  std::ptrdiff_t transforms;
  std::size_t temporaries = 0;
  std::ptrdiff_t other_nests = 0;
};

void check_fused(const std::vector<Fused>& cases) {
  const std::ptrdiff_t passes_each = passes(scheduled(kernel(" Y[:] = np.fft.fft(X)"), "Dft(Y)"));
  for (const auto& [body, transforms, temporaries, other_nests] : cases) {
    INFO(body);
    const ir::Program program = kernel(body);
    const transforms::Scheduled result = transforms::apply(program, {{"Auto"}}, {});
    INFO(to_string(result.schedule));
    check_same_results(program, result.program, {{{"B", 0}}, {{"B", 3}}});
    CHECK_FALSE(ir::any_node(result.program.body, ir::is_dft));
    CHECK(std::ranges::count(result.schedule, "Dft", &transforms::Call::step) == transforms);
    CHECK(full_temporaries(result.program) == temporaries);
    CHECK(passes(result.program) <= transforms * passes_each + other_nests);
  }
}

} // namespace

TEST_CASE("element-wise work joins a transform") {
  check_fused({
      {" Y[:] = np.fft.fft(X[:, :5] * H[:5], 8)", 1},
      {" T = np.zeros((B, 8), dtype=complex128)\n T[:, 1:4] = X[:, :3]\n T *= H\n"
       " Y[:] = np.fft.fft(T)",
       1},
      {" Y[:, :3] = np.fft.ifft(X)[:, 2:5]", 1},
      {" F = np.fft.fft(X)\n R[:] = F.real\n S[:] = abs(F) ** 2", 1},
      {" F = np.fft.fft(X)\n for b, k in map[0:B, 0:8]:\n  z = F[b, k] * H[k]\n"
       "  R[b, k] = z.real\n  S[b, 7 - k] += z.imag",
       1},
      {" Y[:] = np.fft.ifft(np.fft.ifftshift(X, 1))", 1},
      {" for b in map[1:B:2]:\n  Y[b] = np.fft.ifft(R[b] + S[b])", 1},
      {" for b in range(B):\n  Y[b] = np.fft.fft(X[b])", 1},
  });
}

TEST_CASE("a convolution is one pass") {
  check_fused({
      {" Y[:] = np.fft.ifft(np.fft.fft(X) * H)", 1},
      {" S[:] = np.fft.irfft(np.fft.rfft(R) * H[:5])", 1},
      {" Y[:, :4] = np.fft.ifft(np.fft.fft(X[:, :4], 8) * H)[:, :4]", 1},
      {" F = np.fft.rfft(R)\n F[:, 3:] = 0\n F *= 2\n R[:] = np.fft.irfft(F)", 1},
      {" Y[:] = np.fft.ifft(np.fft.fft(X) * np.fft.fft(H))", 2},
      {" F = np.fft.fft(X)\n F[:, 3] += Y[:, 3]\n X[:] = np.fft.ifft(F)", 1},
      {" Y[:] = np.fft.fft(np.fft.irfft(X[:, :5]))", 2, 1},
  });
}

TEST_CASE("a transform works in place only where no line writes what another reads") {
  check_fused({
      {" X[:] = np.fft.fft(X)", 1},
      {" X[:, ::-1] = np.fft.fft(X)", 1},
      {" X[::-1] = np.fft.fft(X)", 1, 1, 1},
      {" X[1:] = np.fft.fft(2 * X[:-1])", 1, 1, 1},
      {" X[:] = np.fft.fft(Y) * X[:, ::-1]", 1, 1, 1},
  });
}

TEST_CASE("what is no element-wise work stays outside a transform") {
  check_fused({
      {" H += np.sum(np.fft.fft(X), axis=0)", 1, 1, 2},
      {" F = np.fft.fft(X)\n Y[:, 1:] = F[:, 1:] - F[:, :-1]", 1, 1, 1},
      {" F = np.fft.fft(X)\n R[:, :3] = F[:, :3].real\n S[:, 4:] = F[:, 4:].imag", 1, 1, 2},
      {" T = 2 * X\n X[:] = 0\n Y[:] = np.fft.fft(T) + X", 1, 1, 2},
  });
}

TEST_CASE("the axes of a transform work in one array") {
  const auto [value, count] = GENERATE(table<std::string, int>({
      {"np.fft.fftn(X)", 3},
      {"np.fft.ifftn(np.fft.fftn(X) * H)", 5},
  }));
  const ir::Program program =
      parse("def f(X: complex128[2, 3, 4], H: float64[4]):\n X[:] = " + value);
  const transforms::Scheduled result = transforms::apply(program, {{"Auto"}}, {});
  INFO(to_string(result.schedule));
  check_same_results(program, result.program);
  CHECK(std::ranges::count(result.schedule, "Dft", &transforms::Call::step) == count);
  for (const ir::Container& local : transforms::all_locals(result.program)) {
    CHECK(local.shape != program.parameters[0].container.shape);
  }
}

TEST_CASE("Dft takes a recipe, and its loops are saved and loaded") {
  const ir::Program program = kernel(" Y[:] = np.fft.ifft(np.fft.fft(X) * H)");
  const ir::Program derived =
      check_schedule(program, "Dft(Y, radices=(2, 4), lanes=2)", {{{"B", 3}}});
  CHECK(full_temporaries(derived) == 0);
  const std::string saved = ir::to_json(derived);
  CHECK(ir::to_json(ir::from_json({"saved.json", saved})) == saved);
  CHECK(transforms::apply(derived, {{"Auto"}}, {}).schedule.empty());

  CHECK_THROWS_WITH(scheduled(program, "Dft(Y, radices=(2, 2))"), says("multiply to 4"));
  CHECK_THROWS_WITH(scheduled(program, "Dft(Y, lanes=2)"), says("`radices` is missing"));
  CHECK_THROWS_WITH(scheduled(program, "Dft(Y, radix=8)"), says("it takes radices=, columns="));
  CHECK_THROWS_WITH(scheduled(program, "Dft(H)"), says("no Dft node writes H"));
  CHECK_THROWS_WITH(scheduled(parse("def f(X: float64[N]): return np.fft.fft(X)"), "Dft(result)"),
                    says("give -D N="));
}

TEST_CASE("no step but Expand turns a Dft node into its sums") {
  const ir::Program program = parse(R"(
      def f(X: complex128[B, N], H: complex128[N]):
          T = X * H
          X[:] = np.fft.fft(T))");
  for (const char* step : {"MapTiling(fft_1=4)", "Inline(T)"}) {
    CHECK_THROWS_WITH(scheduled(program, step), says("it would take a Dft node apart"));
  }
  CHECK(ir::any_node(check_schedule(program, "RemoveCopy(fft)").body, ir::is_dft));
  CHECK(ir::any_node(check_schedule(program, "Auto()").body, ir::is_dft));
  CHECK_FALSE(ir::any_node(check_schedule(program, "Expand(fft)\nAuto()").body, ir::is_dft));
}

} // namespace weir::test
