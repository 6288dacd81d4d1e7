#include "codegen/loop/scope.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen::loop {

void Scope::bind(const std::string& name, Binding binding) {
  entries_.insert_or_assign(name, Entry{std::move(binding), captures_.has_value()});
}

const Binding& Scope::use(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    throw ir::InternalError("lowering lost the name " + name);
  }
  if (captures_ && !found->second.is_in_function && std::ranges::count(*captures_, name) == 0) {
    captures_->push_back(name);
  }
  return found->second.binding;
}

std::vector<std::string> Scope::leave_function() {
  return std::exchange(captures_, std::nullopt).value_or(std::vector<std::string>{});
}

} // namespace weir::codegen::loop
