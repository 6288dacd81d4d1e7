// The kinds of schedule that the optimiser gives a GPU. Their sizes are free to change.
#include "ir/format/json.hpp"
#include "ir/shared_memory.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "tests/transforms/checks.hpp"

#include <algorithm>

namespace weir::test {
namespace {

using ir::Placement;
using ir::Storage;

/// What Auto() makes of a kernel. The schedule must replay from its text with no GPU in sight, and
/// keep the results.
class Optimised {
public:
  explicit Optimised(const std::string& source, int warp = 32) {
    const ir::Program original = parse(source);
    const ir::Machine machine{.gpu = ir::Gpu{.warp = warp}};
    const transforms::Scheduled chosen = transforms::apply(original, {{"Auto"}}, machine);
    program_ = chosen.program;
    text_ = to_string(chosen.schedule) + ir::to_string(program_);
    INFO(text_);
    validate(program_);
    CHECK(to_json(scheduled(original, to_string(chosen.schedule))) == to_json(program_));
    Sizes sizes;
    for (const std::string& size : original.sizes) {
      sizes[size] = 5 + 2 * std::ssize(sizes);
    }
    check_same_results(original, program_, {sizes});
  }

  const std::string& text() const { return text_; }
  std::size_t nests() const { return program_.body.nodes.size(); }

  std::vector<ir::Loop> loops(Placement placement) const {
    std::vector<ir::Loop> found;
    for (const ir::Loop* loop : transforms::loops_within(program_.body)) {
      if (loop->schedule.placement == placement) {
        found.push_back(*loop);
      }
    }
    return found;
  }

  std::vector<ir::Container> locals(Storage storage) const {
    std::vector<ir::Container> found = transforms::all_locals(program_);
    std::erase_if(found, [&](const ir::Container& local) {
      return local.storage != storage || local.shape.empty();
    });
    return found;
  }

  /// Whether, wherever the array is touched, neighbouring threads move along its last dimension.
  bool is_coalesced(const std::string& array) const {
    const auto uses = ir::accesses(ir::Context(program_), program_.body.nodes, array);
    return !uses.empty() && std::ranges::all_of(uses, [&](const ir::Access& use) {
      std::string fastest;
      std::set<std::string> moving;
      for (const ir::Fact& fact : use.context.facts()) {
        if (!fact.is_loop) {
          continue;
        }
        const ir::Loop loop = loop_named(program_, fact.symbol);
        const Placement placement = loop.schedule.placement;
        // A block's threads share a map that has no placement, such as a copy.
        if (placement == Placement::Thread || placement == Placement::Parallel ||
            (placement == Placement::Default && loop.is_map && moving.empty())) {
          fastest = loop.index;
        }
        if (placement == Placement::Thread || placement == Placement::Parallel) {
          moving = {loop.index};
        } else if (std::ranges::any_of(
                       moving, [&](const auto& name) { return mentions(loop.begin, name); })) {
          fastest = loop.index; // a thread's run of adjacent elements
        }
      }
      return mentions(use.memlet.operands().back(), fastest);
    });
  }

private:
  ir::Program program_;
  std::string text_;
};

TEST_CASE("an element-wise chain becomes one kernel of wide, coalesced accesses") {
  const Optimised chain(R"(
      def chain(A: float32[N, M], B: float32[N, M], C: float32[N, M]):
          T = A * B + 1
          C[:] = np.maximum(T, 0) - A)");
  INFO(chain.text());
  CHECK(chain.nests() == 1);
  CHECK(chain.locals(Storage::Automatic).empty());
  REQUIRE_FALSE(chain.loops(Placement::Parallel).empty());
  CHECK(chain.loops(Placement::Parallel).back().schedule.width != 1);
  CHECK(chain.is_coalesced("A"));
  CHECK(chain.is_coalesced("C"));
}

TEST_CASE("a nest that is written against memory is turned round") {
  const Optimised turned(R"(
      def turned(A: float32[N, M], B: float32[N, M]):
          for j, i in map[0:M, 0:N]:
              B[i, j] = 2 * A[i, j])");
  INFO(turned.text());
  CHECK(turned.is_coalesced("A"));
  CHECK(turned.is_coalesced("B"));
}

TEST_CASE("a reduction along any axes reads along rows") {
  const auto [axes, kept] = GENERATE(table<std::string, std::string>({{"0", "M, K"},
                                                                      {"1", "N, K"},
                                                                      {"2", "N, M"},
                                                                      {"(0, 2)", "M"},
                                                                      {"(0, 1)", "K"},
                                                                      {"(0, 1, 2)", "1"}}));
  const Optimised sum(fmt::format(R"(
      def total(A: float32[N, M, K], S: float32[{}]):
          S[:] = np.sum(A, axis={}))",
                                  kept, axes),
                      GENERATE(32, 64));
  INFO(sum.text());
  CHECK(sum.is_coalesced("A"));
}

TEST_CASE("the threads that share a long row fill whole warps") {
  const int warp = GENERATE(32, 64);
  const Optimised rows(R"(
      def rows(A: float64[N, M], S: float64[N]):
          S[:] = np.max(A, axis=1))",
                       warp);
  INFO(rows.text());
  REQUIRE_FALSE(rows.loops(Placement::Thread).empty());
  const int threads = rows.loops(Placement::Thread).back().schedule.threads;
  CHECK(threads > 0);
  CHECK(threads % warp == 0);
}

TEST_CASE("a transposition passes through a padded tile of shared memory") {
  const Optimised transpose(R"(
      def transpose(A: float32[N, M], B: float32[M, N]):
          B[:] = A.T)");
  INFO(transpose.text());
  REQUIRE(transpose.locals(Storage::Shared).size() == 1);
  CHECK(transpose.locals(Storage::Shared).front().layout.pad > 0);
  CHECK(transpose.is_coalesced("A"));
  CHECK(transpose.is_coalesced("B"));
}

TEST_CASE("a stencil keeps its time loop on the host, and its sweeps on the grid") {
  const Optimised jacobi(R"(
      def jacobi(A: float32[N, M], B: float32[N, M]):
          for t in range(3):
              B[1:-1, 1:-1] = A[:-2, 1:-1] + A[2:, 1:-1] + A[1:-1, :-2] + A[1:-1, 2:]
              A[1:-1, 1:-1] = B[:-2, 1:-1] + B[2:, 1:-1] + B[1:-1, :-2] + B[1:-1, 2:])");
  INFO(jacobi.text());
  CHECK(jacobi.locals(Storage::Automatic).empty());
  CHECK(std::ranges::count(jacobi.loops(Placement::Sequential), "t", &ir::Loop::index) == 1);
  CHECK(jacobi.is_coalesced("A"));
  CHECK(jacobi.is_coalesced("B"));
}

TEST_CASE("a contraction has double-buffered operands and a tile of results in registers") {
  const std::string type = GENERATE("float32", "complex128");
  const std::string body = GENERATE("C[:] = A @ B", "C[:] = A.T @ B", "C[:] += A @ B.T");
  const Optimised product(fmt::format(R"(
      def product(A: {0}[N, N], B: {0}[N, N], C: {0}[N, N]):
          {1})",
                                      type, body));
  INFO(product.text());
  const std::vector<ir::Container> buffers = product.locals(Storage::DoubleShared);
  REQUIRE(buffers.size() == 2);
  CHECK(shared_bytes(buffers[0]) + shared_bytes(buffers[1]) <= ir::Gpu::shared_bytes);
  CHECK_FALSE(product.locals(Storage::Register).empty());
  CHECK_FALSE(product.loops(Placement::Block).empty());
  CHECK(product.is_coalesced("A"));
  CHECK(product.is_coalesced("B"));
}

TEST_CASE("threads share a ragged row, unless it has a dense map for them") {
  const std::string source = R"(
      def rows(lengths: int32[N], X: float32[K, M], Y: float32[N, M]):
          for i in map[0:N]:
              for k in map[0:min(lengths[i], K)]:
                  Y[i, {0}] += X[k, {0}])";
  const auto shared_loop = [&](std::string_view columns) {
    const Optimised rows(fmt::format(fmt::runtime(source), columns));
    const std::vector<ir::Loop> loops = rows.loops(Placement::Thread);
    return loops.empty() ? "" : loops.back().index;
  };
  CHECK(shared_loop("0") == "k");
  CHECK(shared_loop(":") != "k");
}

TEST_CASE("a softmax gives each row to a block") {
  const Optimised softmax(R"(
      def softmax(X: float32[N, M], Y: float32[N, M]):
          for i in map[0:N]:
              e = np.exp(X[i] - np.max(X[i]))
              Y[i] = e / np.sum(e))");
  INFO(softmax.text());
  CHECK_FALSE(softmax.loops(Placement::Block).empty());
  CHECK(softmax.is_coalesced("X"));
  CHECK(softmax.is_coalesced("Y"));
}

} // namespace
} // namespace weir::test
