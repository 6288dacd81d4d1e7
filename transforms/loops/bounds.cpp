#include "transforms/loops/bounds.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/range.hpp"
#include "ir/simplify.hpp"
#include "transforms/arguments.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

Expr known(const std::optional<Expr>& bound, const Expr& expr, std::span<const ir::Loop> loops) {
  if (!bound) {
    refuse("the range of {} within the loop {} is not known", ir::to_string(expr),
           loops.front().index);
  }
  return *bound;
}

} // namespace

bool depends_on(const ir::Loop& loop, std::string_view name) {
  return ir::mentions(loop.begin, name) || ir::mentions(loop.end, name);
}

bool is_rectangular(std::span<const ir::Loop> loops) {
  return std::ranges::none_of(loops, [&](const ir::Loop& loop) {
    return std::ranges::any_of(
        loops, [&](const ir::Loop& other) { return depends_on(loop, other.index); });
  });
}

Expr least(const Expr& expr, std::span<const ir::Loop> loops) {
  return known(ir::range_of(expr, loops).least, expr, loops);
}

Expr greatest(const Expr& expr, std::span<const ir::Loop> loops) {
  return known(ir::range_of(expr, loops).most, expr, loops);
}

ir::Loop starting_from(ir::Loop loop, const Expr& first) {
  const Expr aligned = loop.begin + ir::ceil_div(first - loop.begin, loop.step) * loop.step;
  loop.begin = ir::simplify(ir::maximum(loop.begin, aligned));
  return loop;
}

ir::Loop tidied(const ir::Context& context, ir::Loop loop) {
  const std::optional<std::int64_t> most = ir::most_trips(loop);
  loop.begin = ir::simplify(context, loop.begin);
  loop.end = ir::simplify(context, loop.end);
  if (most && !ir::most_trips(loop)) {
    loop.end = ir::simplify(ir::minimum(loop.begin + Expr(*most) * loop.step, loop.end));
  }
  return loop;
}

} // namespace weir::transforms
