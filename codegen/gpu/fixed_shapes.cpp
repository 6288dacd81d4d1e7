#include "codegen/gpu/fixed_shapes.hpp"

#include "ir/range.hpp"

#include <algorithm>
#include <ranges>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

class Fixer {
public:
  Node fix(const Node& node) {
    failed_ = failed_ || node.as<Consume>() != nullptr;
    const std::size_t depth = symbols_.size();
    if (const auto* loop = node.as<Loop>()) {
      symbols_.push_back({loop->index, {loop->begin, loop->end - 1}});
    } else if (const auto* let = node.as<Let>()) {
      symbols_.emplace_back(let->name,
                            let->value.is_pure() ? Range{let->value, let->value} : Range{});
    }
    Node result = map_blocks(node, [&](const Block& block, std::size_t) { return fix(block); });
    symbols_.resize(depth);
    return result;
  }

  bool failed() const { return failed_; }

private:
  Block fix(Block block) {
    for (Container& local : block.locals) {
      failed_ = failed_ || local.storage == Storage::Stream;
      std::ranges::transform(local.shape, local.shape.begin(),
                             [&](const Expr& extent) { return largest(extent); });
    }
    for (Node& node : block.nodes) {
      node = fix(node);
    }
    return block;
  }

  Expr largest(Expr extent) {
    for (const auto& [name, range] : std::views::reverse(symbols_)) {
      const std::optional<Expr> most = range_of(extent, name, range).most;
      failed_ = failed_ || !most;
      extent = simplify(most.value_or(0));
    }
    return extent;
  }

  /// Outermost first.
  std::vector<std::pair<std::string, Range>> symbols_;
  bool failed_ = false;
};

} // namespace

std::optional<Node> with_fixed_shapes(const Node& node) {
  Fixer fixer;
  Node fixed = fixer.fix(node);
  return fixer.failed() ? std::nullopt : std::optional(std::move(fixed));
}

} // namespace weir::codegen::gpu
