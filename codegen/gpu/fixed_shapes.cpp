#include "codegen/gpu/fixed_shapes.hpp"

#include <algorithm>
#include <ranges>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

using Bound = std::optional<Expr>;

struct Range {
  Bound least{};
  Bound most{};
};

Bound joined(Op op, const Bound& a, const Bound& b) {
  return a && b ? Bound(apply(op, {*a, *b})) : std::nullopt;
}

/// For the side on which either operand alone is a bound too.
Bound tighter(Op op, const Bound& a, const Bound& b) {
  return a && b ? joined(op, a, b) : a ? a : b;
}

Range hull(const Range& a, const Range& b) {
  return {joined(Op::Min, a.least, b.least), joined(Op::Max, a.most, b.most)};
}

/// For an operation that is monotonic in its first operand, whichever way.
Range at_both_ends(Op op, const Range& a, const Bound& b) {
  const Bound first = joined(op, a.least, b);
  const Bound last = joined(op, a.most, b);
  if (const auto factor = b ? b->as_integer() : std::nullopt) {
    return *factor >= 0 ? Range{first, last} : Range{last, first};
  }
  return hull({first, first}, {last, last});
}

/// The values that the expression takes while the symbol stays in its range.
Range range_of(const Expr& expr, const std::string& name, const Range& range) {
  if (!mentions(expr, name)) {
    return {expr, expr};
  }
  if (expr.op() == Op::Symbol) {
    return range;
  }
  if (expr.op() == Op::Neg) {
    return at_both_ends(Op::Mul, range_of(expr[0], name, range), -1);
  }
  const std::size_t count = expr.operands().size();
  if (count < 2 || expr.type() != Type::Int64) {
    return {};
  }
  const Range a = range_of(expr[count - 2], name, range);
  const Range b = range_of(expr[count - 1], name, range);
  const bool is_fixed = !mentions(expr[count - 1], name);
  switch (expr.op()) {
  case Op::Add:
    return {joined(Op::Add, a.least, b.least), joined(Op::Add, a.most, b.most)};
  case Op::Sub:
    return {joined(Op::Sub, a.least, b.most), joined(Op::Sub, a.most, b.least)};
  case Op::Min:
    return {joined(Op::Min, a.least, b.least), tighter(Op::Min, a.most, b.most)};
  case Op::Max:
    return {tighter(Op::Max, a.least, b.least), joined(Op::Max, a.most, b.most)};
  case Op::Select:
    return hull(a, b);
  case Op::Mul:
    return is_fixed ? at_both_ends(Op::Mul, a, b.most)
                    : hull(at_both_ends(Op::Mul, b, a.least), at_both_ends(Op::Mul, b, a.most));
  case Op::FloorDiv:
    return is_fixed ? at_both_ends(Op::FloorDiv, a, b.most) : Range{};
  case Op::Mod:
    return hull({0, 0}, b);
  default:
    return {};
  }
}

class Fixer {
public:
  Node fix(const Node& node) {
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
      const Bound most = range_of(extent, name, range).most;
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
