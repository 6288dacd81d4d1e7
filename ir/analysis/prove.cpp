#include "ir/analysis/prove.hpp"

#include "ir/analysis/facts.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

/// Whether the fact says so in as many words, as a loop's does of most indices.
bool states(const Expr& fact, const Expr& condition) {
  if (fact.op() == Op::And) {
    return states(fact[0], condition) || states(fact[1], condition);
  }
  return fact == condition;
}

/// The least bound, given that `reaches` is true of every value up to it and of none above.
std::optional<std::int64_t> last_reached(const std::function<bool(std::int64_t)>& reaches) {
  constexpr std::int64_t unbounded = std::int64_t{1} << 40;
  if (reaches(unbounded)) {
    return std::nullopt;
  }
  std::int64_t low = reaches(0) ? 0 : -unbounded;
  std::int64_t high = 1;
  for (; reaches(high); high *= 2) {
    low = high;
  }
  while (high - low > 1) {
    const std::int64_t middle = low + (high - low) / 2;
    (reaches(middle) ? low : high) = middle;
  }
  return low;
}

} // namespace

bool prove(const Context& context, const Expr& condition) {
  if (condition.as_integer() == 1) {
    return true;
  }
  if (condition.is_pure()) {
    if (condition.op() == Op::And) {
      return prove(context, condition[0]) && prove(context, condition[1]);
    }
    const auto is_stated = [&](const Fact& fact) { return states(fact.condition, condition); };
    if (std::ranges::any_of(context.facts(), is_stated)) {
      return true;
    }
  }
  affine::Model model(context.program());
  affine::Formula counterexample = model.holds(negation(condition));
  // A constant mentions no name, and is true only where nothing runs.
  const NameFilter more = condition.op() == Op::Constant ? ~NameFilter{0} : 0;
  counterexample &= assume_relevant(model, context, more);
  return !solve(model, counterexample).possible();
}

std::optional<std::int64_t> constant_maximum(const Context& context, const Expr& expr) {
  const Expr simple = simplify(expr);
  const auto evident = evident_maximum(simple);
  if (simple.op() == Op::Constant) {
    return evident;
  }
  affine::Model model(context.program());
  const affine::Form value = model.value(simple);
  const affine::Formula known = assume_relevant(model, context);
  const auto reaches = [&](std::int64_t bound) {
    return solve(model, known & at_most({.offset = bound}, value)).possible();
  };
  if (evident && affine::modest_constant(*evident) && reaches(*evident)) {
    return evident;
  }
  // Where nothing runs any bound is true, and 0 is a harmless extent.
  return solve(model, known).possible() ? last_reached(reaches) : 0;
}

} // namespace weir::ir
