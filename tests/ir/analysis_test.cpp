// What the analyses say of everyday kernels, and how tidily.
#include "ir/analysis/dependence.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/partition.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/cursor.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "tests/support/kernel.hpp"

#include <fmt/format.h>

namespace weir::test {
namespace {

using Answer = ir::Dependence::Answer;

ir::Cursor loop_named(const ir::Program& program, std::string_view index) {
  const auto found = ir::find_loop(program, index);
  if (!found) {
    throw ir::InternalError(fmt::format("no loop {} in\n{}", index, ir::to_string(program)));
  }
  return *found;
}

std::string range_of(const ir::Program& program, std::string_view index) {
  const ir::Loop& loop = *loop_named(program, index).node().as<ir::Loop>();
  return fmt::format("{}:{}", to_string(loop.begin), to_string(loop.end));
}

/// What one iteration touches, as "begin:end, ..." and then "exactly" or "at most".
std::string box_of(const ir::Program& program, std::string_view container, std::string_view index) {
  const ir::Cursor loop = loop_named(program, index);
  const ir::Context inside = loop.context().inside(loop.node());
  const ir::Footprint found =
      footprint(inside, accesses(inside, loop.node().as<ir::Loop>()->body.nodes, container));
  std::string text;
  for (const auto& [begin, end] : found.box) {
    text += fmt::format("{}:{}, ", to_string(begin), to_string(end));
  }
  return text + (found.exact ? "exactly" : "at most");
}

constexpr std::string_view tiled = R"(
    def f(A: float64[N, M], B: float64[N, M], P: int64[N], C: float64[N]):
        for t in map[0:N:96]:
            for u in map[t:min(t + 96, N):6]:
                for i in map[u:min(u + 6, t + 96, N)]:
                    for j in range(1, M - 1):
                        B[i, j] = A[i, j - 1] + A[i, j + 1] + C[P[i]])";

TEST_CASE("simplifying drops the clamps that the loops decide") {
  CHECK(range_of(parse(tiled), "i") == "u:min(u + 6, N)");
  CHECK(range_of(parse(tiled, {.sizes = {{"N", 192}}}), "i") == "u:u + 6");
  CHECK(range_of(parse(tiled, {.sizes = {{"N", 6}}}), "i") == "u:u + 6");

  const ir::Program slices = parse(R"(
      def f(A: float64[N], B: float64[N]):
          B[1:-1] = A[2:])");
  CHECK(range_of(slices, "B_0") == "0:N - 2");
  CHECK_THAT(to_string(slices), says("B[B_0 + 1] = ") && says("A[B_0 + 2]"));
}

TEST_CASE("a constant maximum uses the context") {
  const ir::Program program = parse(tiled);
  const ir::Context context = loop_named(program, "j").context();
  CHECK(constant_maximum(context, ir::symbol("i") - ir::symbol("t")) == 95);
  CHECK(constant_maximum(context, floor_div(ir::symbol("u") - ir::symbol("t"), 6)) == 15);
  CHECK_FALSE(constant_maximum(context, ir::symbol("i")));
}

TEST_CASE("a footprint is a tidy box") {
  const ir::Program program = parse(tiled, {.sizes = {{"M", 10}}});
  CHECK(box_of(program, "B", "t") == "t:min(t + 96, N), 1:9, exactly");
  CHECK(box_of(program, "A", "u") == "u:min(u + 6, N), 0:10, exactly");
  CHECK(box_of(program, "A", "j") == "i:i + 1, j - 1:j + 2, at most");
  CHECK(box_of(program, "C", "u") == "0:N, at most");
}

TEST_CASE("a loop carries a dependence, or none, or perhaps one") {
  const auto [body, answer] = GENERATE(table<std::string_view, Answer>({
      {"A[i, j] = A[i, j - 1]", Answer::No},
      {"A[i, j] = A[i - 1, j]", Answer::Yes},
      {"B[i * M + j] = A[i, j]", Answer::No},
      {"B[j * N + i] = A[i, j]", Answer::No},
      {"B[i * (M - 1) + j] = A[i, j]", Answer::Yes},
      {"A[i, P[j]] = i", Answer::No},
      {"A[P[i], j] = i", Answer::Unknown},
      {"A[(i + 1) % N, j] = i", Answer::No},
  }));
  const ir::Program program = parse(fmt::format(R"(
      def f(A: float64[N, M], B: float64[N * M], P: int64[L]):
          for i in range(N):
              for j in range(M):
                  {})",
                                                body));
  const ir::Cursor loop = loop_named(program, "i");
  const ir::Dependence found = carried_dependence(loop.context(), loop.node());
  CAPTURE(body, found.description);
  CHECK(found.answer == answer);
}

TEST_CASE("a store that an exit may skip covers nothing") {
  const ir::Program program = parse(R"(
      def f(A: float64[N], B: float64[N]):
          for i in range(N):
              if B[i] > 0:
                  break
              A[i] = 1)");
  const ir::Cursor loop = loop_named(program, "i");
  const auto stores = accesses(loop.context(), std::span(&loop.node(), 1), "A");
  CHECK_FALSE(footprint(loop.context(), stores).exact);
  CHECK_FALSE(covers(loop.context(), stores, stores));
}

bool has_choice(const ir::Block& block) {
  return any_node(block, [](const ir::Node& node) {
    bool found = node.as<ir::If>() != nullptr;
    for (const ir::Expr& expr : expressions(node)) {
      for_each(expr, [&](const ir::Expr& part) {
        for (const ir::Op op :
             {ir::Op::Select, ir::Op::Min, ir::Op::Max, ir::Op::Mod, ir::Op::Abs}) {
          found = found || part.op() == op;
        }
      });
    }
    return found;
  });
}

ir::Program with_split_wraps(const ir::Program& program) {
  ir::Program split = program;
  split.body = split_wraps(ir::Context(program), program.body);
  validate(split);
  return split;
}

TEST_CASE("splitting leaves a steady loop with no choices, and the same results") {
  const std::string_view body =
      GENERATE("B[j, i] = A[j, i - 1]", "B[j, i] = A[j, (i - 1) % N] + A[j, (i + 1) % N]",
               "B[j, i] = A[j, max(i - 2, 0)] + A[j, min(i + 3, N - 1)]",
               "B[j, i] = A[j, abs(i - 1) // 2]", "if i > 0 and i < N - 1: B[j, i] = A[j, i + 1]",
               "if i <= j: B[j, i] = 1", "B[j, i] = 0 if i == 0 or i == N - 1 else A[j, i]",
               "for k in range(3): B[j, i] += A[j, min(max(i + k - 1, 0), N - 1)]");
  const std::string_view range = GENERATE("0:N", "0:N:3");
  const ir::Program program = parse(fmt::format(R"(
      def f(A: float64[M, N], B: float64[M, N]):
          for j, i in map[0:M, {}]:
              {})",
                                                range, body));
  const ir::Program split = with_split_wraps(program);
  INFO(to_string(split));
  CHECK_FALSE(has_choice(loop_named(split, "i").node().as<ir::Loop>()->body));
  CHECK(loop_named(split, "j").node().as<ir::Loop>()->body.nodes.size() <= 3);
  check_same_results(program, split);
}

TEST_CASE("splitting cuts at the edges, and leaves plain loops and tiles whole") {
  const ir::Program program = parse(R"(
      def f(A: float64[N], B: float64[N]):
          for i in map[0:N]:
              B[i] = A[i - 1] + A[(i + 1) % N]
          for t in map[0:N:8]:
              for j in map[t:min(t + 8, N)]:
                  A[j] = B[j - 1])");
  const ir::Program split = with_split_wraps(program);
  CHECK(range_of(split, "i") == "1:N - 1");
  CHECK(range_of(split, "t") == "8:N");
  CHECK(range_of(split, "j") == "t:min(t + 8, N)");
  CHECK_FALSE(has_choice(loop_named(split, "j").node().as<ir::Loop>()->body));
  check_same_results(program, split);

  const ir::Program plain = parse(tiled);
  CHECK(to_string(with_split_wraps(plain)) == to_string(plain));
}

} // namespace
} // namespace weir::test
