#include "frontend/library/arguments.hpp"

#include <algorithm>

namespace weir::frontend {

using ir::syntax::Parameter;

std::vector<std::optional<Value>> match(const Builder& builder, std::string_view function,
                                        const std::vector<Parameter>& parameters,
                                        const Arguments& arguments) {
  std::vector<std::optional<Value>> matched(parameters.size());
  auto next = arguments.values.begin();
  const auto first_keyword = arguments.values.end() - std::ssize(arguments.keywords);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].kind == Parameter::Kind::Variadic) {
      matched[i] = Tuple({std::exchange(next, first_keyword), first_keyword});
    } else if (next != first_keyword && parameters[i].kind != Parameter::Kind::KeywordOnly) {
      matched[i] = *next++;
    }
  }
  if (next != first_keyword) {
    builder.fail("{} takes at most {} positional arguments, but is given {}", function,
                 next - arguments.values.begin(), first_keyword - arguments.values.begin());
  }
  for (const std::string& keyword : arguments.keywords) {
    const auto found = std::ranges::find(parameters, keyword, &Parameter::name);
    if (found == parameters.end() || found->kind == Parameter::Kind::PositionalOnly) {
      builder.fail("{} does not take the keyword '{}'", function, keyword);
    }
    if (std::exchange(*(matched.begin() + (found - parameters.begin())), *next++)) {
      builder.fail("{} is given '{}' twice", function, keyword);
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!matched[i] && !parameters[i].default_value) {
      builder.fail("{} is missing the argument '{}'", function, parameters[i].name);
    }
  }
  return matched;
}

} // namespace weir::frontend
