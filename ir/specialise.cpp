#include "ir/specialise.hpp"

#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {

Program specialise(const Program& program, const Substitution& values) {
  const ExprRule fixed = substituting(values);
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

Program fix_sizes(const Program& program, const std::map<std::string, std::int64_t>& sizes) {
  Program result = program;
  Substitution values;
  for (const auto& [name, value] : sizes) {
    if (std::erase(result.sizes, name) == 0) {
      throw InputError(fmt::format("{} has no size named {}", program.name, name));
    }
    if (value < 0) {
      throw InputError(fmt::format("size {} is {}, but a size cannot be negative", name, value));
    }
    values.emplace(name, value);
  }
  return specialise(result, values);
}

} // namespace weir::ir
