#include "ir/range.hpp"

#include "ir/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace weir::ir {
namespace {

using Bound = std::optional<Expr>;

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

/// A sum with two clamps, as the min or max of two sums with one, in which `simplify` can cancel.
/// The width of a band, `min(i + K, N) - max(i - K, 0)`, is then seen not to exceed `2 * K`.
std::optional<Expr> split_at_clamp(const Expr& sum, std::string_view name) {
  const auto is_clamp = [&](const auto& entry) {
    const Expr& term = entry.first;
    return is_extremum(term.op()) && mentions(term, name);
  };
  const Linear form = linear(sum);
  if (std::ranges::count_if(form.terms, is_clamp) != 2) {
    return std::nullopt;
  }
  const auto& [clamp, scale] = *std::ranges::find_if(form.terms, is_clamp);
  const Op op = (clamp.op() == Op::Min) == (scale > 0) ? Op::Min : Op::Max;
  const Expr rest = sum - scale * clamp;
  return apply(op, {simplify(rest + scale * clamp[0]), simplify(rest + scale * clamp[1])});
}

} // namespace

Range range_of(const Expr& expr, std::string_view name, const Range& range) {
  if (!mentions(expr, name)) {
    return {expr, expr};
  }
  if (expr.op() == Op::Symbol) {
    return range;
  }
  if (expr.op() == Op::Neg) {
    return at_both_ends(Op::Mul, range_of(expr[0], name, range), -1);
  }
  if (expr.op() == Op::Abs) {
    const Range inner = range_of(expr[0], name, range);
    return {0, joined(Op::Max, at_both_ends(Op::Mul, inner, -1).most, inner.most)};
  }
  const std::size_t count = expr.operands().size();
  if (count < 2 || expr.type() != Type::Int64) {
    return {};
  }
  if (const std::optional<Expr> split = split_at_clamp(expr, name)) {
    return range_of(*split, name, range);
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
    return hull({0, 0}, {joined(Op::Add, b.least, 1), joined(Op::Sub, b.most, 1)});
  default:
    return {};
  }
}

Range range_of(const Expr& expr, std::span<const Loop> loops) {
  Range whole{expr, expr};
  for (const Loop& loop : std::views::reverse(loops)) {
    for (const auto end : {&Range::least, &Range::most}) {
      Bound& bound = whole.*end;
      bound = bound ? range_of(*bound, loop.index, {loop.begin, loop.end - 1}).*end : bound;
      bound = bound ? simplify(*bound) : bound;
    }
  }
  return whole;
}

} // namespace weir::ir
