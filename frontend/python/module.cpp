#include "frontend/python/module.hpp"

#include "frontend/dace/scopes.hpp"
#include "frontend/library/library.hpp"
#include "ir/syntax/parser.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using syntax::Expression;
using Kind = Expression::Kind;

bool is_main_guard(const syntax::Statement& statement) {
  const auto* branch = std::get_if<syntax::If>(&statement.kind);
  if (branch == nullptr || branch->branches.size() > 1 || !branch->otherwise.empty()) {
    return false;
  }
  const Expression& test = branch->branches.front().condition;
  const auto has = [&](std::string_view text) {
    return std::ranges::count(test.operands, text, &Expression::text) == 1;
  };
  return test.operators == std::vector<std::string>{"=="} && has("__name__") && has("__main__");
}

const syntax::Function* function_of(const Definition& definition) {
  const auto* function = std::get_if<const syntax::Function*>(&definition.kind);
  return function != nullptr ? *function : nullptr;
}

} // namespace

Module::Module(const ir::SourceFile& source) : tree_(syntax::parse_module(source)) {
  for (std::size_t position = 0; position < tree_.body.size(); ++position) {
    const syntax::Statement& statement = tree_.body[position];
    if (is_main_guard(statement)) {
      add_bound(statement, script_names_);
    } else {
      for_each_statement(statement, [&](const syntax::Statement& inner) { note_changes(inner); });
      add(statement, position);
    }
  }
  rewrite_dace_scopes(tree_, [this](const Expression& name) { return path_of(name); });
}

void Module::define(const std::string& name, Definition definition) {
  definitions_[name].push_back(std::move(definition));
}

void Module::add(const syntax::Statement& statement, std::size_t position) {
  const Definition skipped{Definition::Skipped{}, statement.location, position};
  if (const auto* function = std::get_if<syntax::Function>(&statement.kind)) {
    define(function->name, {function, statement.location, position});
  } else if (const auto* imported = std::get_if<syntax::Import>(&statement.kind)) {
    add_imports(*imported, skipped);
  } else if (const auto* assign = std::get_if<syntax::Assign>(&statement.kind)) {
    for (const Expression& target : assign->targets) {
      add_constant(target, {Definition::Constant{&assign->value}, target.location, position});
    }
  } else {
    NameSet names;
    add_bound(statement, names);
    for (const std::string_view name : names) {
      define(std::string(name), skipped);
    }
  }
}

void Module::add_constant(const Expression& target, Definition definition) {
  if (target.kind == Kind::Name) {
    define(target.text, std::move(definition));
  } else if (target.kind == Kind::Starred) {
    add_constant(target.operands.front(),
                 {Definition::Skipped{}, target.location, definition.position});
  } else if (target.kind == Kind::Tuple || target.kind == Kind::List) {
    for (std::size_t i = 0; i < target.operands.size(); ++i) {
      Definition part = definition;
      if (auto* constant = std::get_if<Definition::Constant>(&part.kind)) {
        constant->path.emplace_back(i, target.operands.size());
      }
      add_constant(target.operands[i], std::move(part));
    }
  }
}

void Module::add_imports(const syntax::Import& imported, const Definition& definition) {
  for (const auto& [name, path] : imported.aliases) {
    if (name == "*") {
      starred_.insert(starred_.begin(), canonical_path(path));
    } else {
      define(name, {Definition::Imported{canonical_path(path)}, definition.location,
                    definition.position});
    }
  }
}

void Module::note_changes(const syntax::Statement& statement) {
  for (const Expression* target : targets_of(statement)) {
    if (target->kind != Kind::Name ||
        std::holds_alternative<syntax::AugmentedAssign>(statement.kind)) {
      note_change(*target);
    }
  }
  // A call whose result is dropped is there to change something.
  const auto* assign = std::get_if<syntax::Assign>(&statement.kind);
  if (assign != nullptr && assign->targets.empty() && assign->value.kind == Kind::Call &&
      assign->value.operands.front().text != "print") {
    for (const Expression& operand : assign->value.operands) {
      note_change(operand);
    }
  }
}

/// Also marks what the changed name is a view of.
void Module::note_change(const Expression& place) {
  for (const Expression* root = &root_of(place); root != nullptr && root->kind == Kind::Name;) {
    const auto found = definitions_.find(root->text);
    if (found == definitions_.end() || found->second.back().changed_at != 0) {
      return;
    }
    Definition& definition = found->second.back();
    definition.changed_at = place.location.line;
    const auto* constant = std::get_if<Definition::Constant>(&definition.kind);
    root = constant != nullptr ? &root_of(*constant->value) : nullptr;
  }
}

const Definition* Module::find(std::string_view name, std::size_t position) const {
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) {
    return nullptr;
  }
  const auto after = std::ranges::lower_bound(found->second, position, {}, &Definition::position);
  return after == found->second.begin() ? nullptr : &*std::prev(after);
}

std::optional<std::string> Module::library_path(const std::string& name) const {
  std::vector<std::string> paths;
  paths.reserve(starred_.size() + 2);
  for (const std::string& package : starred_) {
    paths.push_back(fmt::format("{}.{}", package, name));
  }
  paths.push_back("builtins." + name);
  paths.push_back(name == "np" ? "numpy" : canonical_path(name));
  const auto found = std::ranges::find_if(
      paths, [](const std::string& path) { return find_member(path).has_value(); });
  return found != paths.end() ? std::optional(*found) : std::nullopt;
}

std::string Module::path_of(const Expression& expression) const {
  if (expression.kind == Kind::Attribute) {
    return path_of(expression.operands.front()) + "." + expression.text;
  }
  if (expression.kind == Kind::Call) {
    return path_of(expression.operands.front());
  }
  const Definition* definition = find(expression.text);
  const auto* imported =
      definition != nullptr ? std::get_if<Definition::Imported>(&definition->kind) : nullptr;
  return imported != nullptr ? imported->path : canonical_path(expression.text);
}

bool Module::is_program_decorator(const Expression& decorator) const {
  const std::string path = path_of(decorator);
  return path == "weir.program" || (path == "program" && std::ranges::count(starred_, "weir") > 0);
}

std::vector<std::string> Module::candidates(const std::vector<std::string>& functions) const {
  std::vector<std::string> marked;
  NameSet called;
  for (const auto& [name, history] : definitions_) {
    if (const syntax::Function* function = function_of(history.back())) {
      NameSet mentioned = free_names(*function);
      mentioned.erase(name);
      called.merge(mentioned);
      if (std::ranges::any_of(function->decorators,
                              [&](const Expression& d) { return is_program_decorator(d); })) {
        marked.push_back(name);
      }
    }
  }
  std::vector<std::string> found = marked.empty() ? functions : marked;
  const auto drop_called = [&] {
    std::vector<std::string> rest = found;
    std::erase_if(rest, [&](const std::string& name) { return called.contains(name); });
    found = rest.empty() ? found : rest;
  };
  drop_called();
  // Then those that compute the constants which the functions use.
  for (const std::string_view name : NameSet(called)) {
    const Definition* used = find(name);
    if (const auto* constant =
            used != nullptr ? std::get_if<Definition::Constant>(&used->kind) : nullptr) {
      add_mentioned(*constant->value, called);
    }
  }
  drop_called();
  return found;
}

const Definition& Module::entry(std::string_view name) const {
  std::vector<std::string> functions;
  for (const auto& [defined, history] : definitions_) {
    if (function_of(history.back()) != nullptr) {
      functions.push_back(defined);
    }
  }
  const std::string& file = source()->name;
  if (functions.empty()) {
    throw ir::InputError(fmt::format("{} defines no function", file));
  }
  if (name.empty()) {
    functions = candidates(functions);
    if (functions.size() > 1) {
      throw ir::InputError(fmt::format("{} has several entries ({}); name one, as in {}:{}", file,
                                       fmt::join(functions, ", "), file, functions.front()));
    }
  } else if (std::ranges::count(functions, name) == 0) {
    throw ir::InputError(fmt::format("{} has no function named {}; it defines {}", file, name,
                                     fmt::join(functions, ", ")));
  }
  return *find(name.empty() ? functions.front() : name);
}

std::string canonical_path(const std::string& path) {
  return path == "dace" || path.starts_with("dace.") ? "weir" + path.substr(4) : path;
}

} // namespace weir::frontend
