#include "codegen/loop/scope.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen::loop {

void Scope::bind(const std::string& name, Binding binding) {
  const bool is_new =
      entries_.insert_or_assign(name, Entry{std::move(binding), levels_.size()}).second;
  if (!is_new && !levels_.empty()) { // a copy of an unrolled body
    std::erase_if(levels_.back().hoisted,
                  [&](const auto& known) { return mentions(known.first, name); });
  }
}

const Binding& Scope::use(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    throw ir::InternalError("lowering lost the name " + name);
  }
  if (function_depth_ > 1 && found->second.depth < function_depth_ &&
      std::ranges::count(captures_, name) == 0) {
    captures_.push_back(name);
  }
  return found->second.binding;
}

void Scope::open_spawned(Body& body) {
  open(body);
  function_depth_ = levels_.size();
}

std::vector<std::string> Scope::close_spawned() {
  close();
  function_depth_ = 1;
  return std::exchange(captures_, {});
}

std::size_t Scope::depth_of(const ir::Expr& expr) const {
  std::size_t depth = function_depth_;
  for_each(expr, [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Symbol) {
      depth = std::max(depth, entries_.at(part.name()).depth);
    }
  });
  return depth;
}

bool Scope::is_outer(const ir::Expr& expr) const {
  return expr.is_pure() && depth_of(expr) < levels_.size();
}

std::string Scope::hoist(const ir::Expr& expr, std::string_view name,
                         const std::function<Value()>& value) {
  Level& level = levels_[depth_of(expr) - 1];
  const auto [entry, is_new] = level.hoisted.try_emplace(expr);
  if (is_new) {
    entry->second = fresh(name);
    level.body->push_back({Declare{entry->second, value(), true}});
  }
  return entry->second;
}

} // namespace weir::codegen::loop
