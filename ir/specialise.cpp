#include "ir/specialise.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {

Program specialise(const Program& program, const Substitution& values) {
  const auto fixed = [&](const Expr& expr) {
    const Expr changed = substitute(expr, values);
    return changed == expr ? expr : simplify(changed);
  };
  const auto fix_shape = [&](Container& container) {
    std::ranges::transform(container.shape, container.shape.begin(), fixed);
  };
  Program result = program;
  std::ranges::for_each(result.parameters, fix_shape, &Parameter::container);
  std::ranges::for_each(result.results, fix_shape);
  std::ranges::for_each(result.constants, fix_shape);
  for (Requirement& requirement : result.requirements) {
    requirement.condition = fixed(requirement.condition);
    if (requirement.condition.as_integer() == 0) {
      throw InputError(requirement.location, requirement.message);
    }
  }
  std::erase_if(result.requirements, [](const Requirement& requirement) {
    return requirement.condition.as_integer() == 1;
  });
  result.setup = substitute(result.setup, values);
  result.body = substitute(result.body, values);
  return result;
}

} // namespace weir::ir
