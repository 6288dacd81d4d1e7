#include "ir/analysis/prove.hpp"

#include "ir/analysis/facts.hpp"

namespace weir::ir {

bool prove(const Context& context, const Expr& condition) {
  if (condition.as_integer() == 1) {
    return true;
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
  if (simple.op() == Op::Constant) {
    return simple.as_integer();
  }
  affine::Model model(context.program());
  const affine::Form value = model.value(simple);
  const affine::Formula known = assume_relevant(model, context);
  const auto found = greatest(model, known, value);
  return found ? found : evident_maximum(simple);
}

} // namespace weir::ir
