#include "transforms/loops/bounds.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "transforms/arguments.hpp"

namespace weir::transforms {
namespace {

using ir::Expr;
using ir::Op;

/// Both ends are included.
struct Range {
  Expr low;
  Expr high;
};

Range united(const Range& a, const Range& b) {
  return {ir::minimum(a.low, b.low), ir::maximum(a.high, b.high)};
}

Range scaled(const Range& range, const Expr& factor) {
  const Expr a = range.low * factor;
  const Expr b = range.high * factor;
  if (const auto value = factor.as_integer()) {
    return *value < 0 ? Range{b, a} : Range{a, b};
  }
  return united({a, a}, {b, b});
}

Range product(const Range& a, const Range& b) {
  if (a.low == a.high) {
    return scaled(b, a.low);
  }
  return b.low == b.high ? scaled(a, b.low) : united(scaled(a, b.low), scaled(a, b.high));
}

/// Interval arithmetic.
Range range_of(const Expr& expr, const ir::Loop& loop) {
  if (!ir::mentions(expr, loop.index)) {
    return {expr, expr};
  }
  if (expr.op() == Op::Symbol) {
    return {loop.begin, loop.end - 1};
  }
  if (expr.op() == Op::Select) {
    return united(range_of(expr[1], loop), range_of(expr[2], loop));
  }
  const Range a = range_of(expr[0], loop);
  const Range b = expr.operands().size() == 2 ? range_of(expr[1], loop) : a;
  const bool divides = expr.operands().back().as_integer() > 0;
  switch (expr.op()) {
  case Op::Neg:
    return {-a.high, -a.low};
  case Op::Abs:
    return {0, ir::maximum(-a.low, a.high)};
  case Op::Sub:
    return {a.low - b.high, a.high - b.low};
  case Op::Mul:
    return product(a, b);
  case Op::Add:
  case Op::Min:
  case Op::Max:
    return {expr.with_operands({a.low, b.low}), expr.with_operands({a.high, b.high})};
  case Op::FloorDiv:
    if (divides) {
      return {ir::floor_div(a.low, b.low), ir::floor_div(a.high, b.low)};
    }
    break;
  case Op::Mod:
    return {ir::minimum(b.low + 1, 0), ir::maximum(b.high - 1, 0)};
  default:
    break;
  }
  refuse("the range of {} over the loop {} is not known", ir::to_string(expr), loop.index);
}

Expr extreme(Expr expr, std::span<const ir::Loop> loops, Expr Range::* end) {
  for (std::size_t level = loops.size(); level-- > 0;) {
    expr = ir::simplify(range_of(expr, loops[level]).*end);
  }
  return expr;
}

} // namespace

bool depends_on(const ir::Loop& loop, std::string_view name) {
  return ir::mentions(loop.begin, name) || ir::mentions(loop.end, name);
}

Expr least(const Expr& expr, std::span<const ir::Loop> loops) {
  return extreme(expr, loops, &Range::low);
}

Expr greatest(const Expr& expr, std::span<const ir::Loop> loops) {
  return extreme(expr, loops, &Range::high);
}

ir::Loop starting_from(ir::Loop loop, const Expr& first) {
  const Expr aligned = loop.begin + ir::ceil_div(first - loop.begin, loop.step) * loop.step;
  loop.begin = ir::simplify(ir::maximum(loop.begin, aligned));
  return loop;
}

ir::Loop tidied(const ir::Context& context, ir::Loop loop) {
  const std::optional<std::int64_t> most = ir::evident_maximum(ir::trip_count(loop));
  loop.begin = ir::simplify(context, loop.begin);
  loop.end = ir::simplify(context, loop.end);
  if (most && !ir::evident_maximum(ir::trip_count(loop))) {
    loop.end = ir::simplify(ir::minimum(loop.begin + Expr(*most) * loop.step, loop.end));
  }
  return loop;
}

} // namespace weir::transforms
