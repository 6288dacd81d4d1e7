#include "transforms/arguments.hpp"

#include "ir/traverse.hpp"
#include "transforms/pinned.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::transforms {
namespace {

std::vector<Atom> as_tuple(const Value& value) {
  return std::visit(ir::Overloaded{[](const std::vector<Atom>& tuple) { return tuple; },
                                   [](const auto& item) { return std::vector<Atom>{item}; }},
                    value);
}

template <class T>
std::vector<T> items_of(const Value& value, std::string_view parameter, std::string_view kind) {
  std::vector<T> items;
  for (const Atom& atom : as_tuple(value)) {
    const T* item = std::get_if<T>(&atom);
    if (item == nullptr) {
      refuse("`{}` must be {}", parameter, kind);
    }
    items.push_back(*item);
  }
  if (items.empty()) {
    refuse("`{}` must not be empty", parameter);
  }
  return items;
}

/// Several subjects are written one after another, and not as a tuple.
std::vector<Atom> as_atoms(const std::vector<Value>& values, std::string_view parameter) {
  std::vector<Atom> atoms;
  for (const Value& value : values) {
    if (std::holds_alternative<std::vector<Atom>>(value)) {
      refuse("`{}` must be names, without parentheses of their own", parameter);
    }
    atoms.push_back(as_tuple(value).front());
  }
  return atoms;
}

std::string keywords_taken(Arguments::Names options) {
  return options.size() == 0 ? "no keywords" : fmt::format("{}=", fmt::join(options, "=, "));
}

[[noreturn]] void refuse_unknown(std::string_view kind, std::string_view name,
                                 std::vector<std::string> known) {
  constexpr std::size_t most_listed = 40;
  if (known.size() > most_listed) {
    known.resize(most_listed);
    known.emplace_back("...");
  }
  if (known.empty()) {
    refuse("there is no {} named {}; the program has none", kind, name);
  }
  refuse("there is no {} named {}; the program has {}", kind, name, fmt::join(known, ", "));
}

std::vector<std::string> local_names(const ir::Program& program) {
  std::vector<std::string> names;
  std::ranges::transform(all_locals(program), std::back_inserter(names), &ir::Container::name);
  return names;
}

std::vector<ir::Container> global_containers(const ir::Program& program) {
  std::vector<ir::Container> containers;
  for (const ir::Parameter& parameter : program.parameters) {
    if (!parameter.by_value) {
      containers.push_back(parameter.container);
    }
  }
  containers.insert(containers.end(), program.results.begin(), program.results.end());
  containers.insert(containers.end(), program.constants.begin(), program.constants.end());
  return containers;
}

std::optional<Local> find_local(const ir::Program& program, std::string_view name) {
  const std::optional<ir::Cursor> scope = ir::find_scope(program, name);
  if (!scope) {
    return std::nullopt;
  }
  return Local{*std::ranges::find(scope->block().locals, name, &ir::Container::name), *scope};
}

} // namespace

Arguments::Arguments(const Call& call, Names subjects, Names options) {
  if (!call.arguments.empty() && subjects.size() == 1 && subjects.begin()->starts_with('*')) {
    const std::string_view all = subjects.begin()->substr(1);
    values_.emplace(all, as_atoms(call.arguments, all));
  } else if (call.arguments.size() > subjects.size()) {
    refuse("it takes {} argument{} by position, and {}", subjects.size(),
           subjects.size() == 1 ? "" : "s", keywords_taken(options));
  } else {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      values_.emplace(std::data(subjects)[i], call.arguments[i]);
    }
  }
  for (const auto& [keyword, argument] : call.keywords) {
    if (std::ranges::find(options, keyword) == options.end()) {
      refuse("it has no keyword `{}`; it takes {}", keyword, keywords_taken(options));
    }
    if (!values_.emplace(keyword, argument).second) {
      refuse("`{}` is given twice", keyword);
    }
  }
}

const Value& Arguments::value(std::string_view parameter) const {
  const auto found = values_.find(parameter);
  if (found == values_.end()) {
    refuse("the argument `{}` is missing", parameter);
  }
  return found->second;
}

std::string Arguments::name(std::string_view parameter) const {
  const auto* given = std::get_if<std::string>(&value(parameter));
  if (given == nullptr) {
    refuse("`{}` must be a name", parameter);
  }
  return *given;
}

std::int64_t Arguments::integer(std::string_view parameter) const {
  const auto* given = std::get_if<std::int64_t>(&value(parameter));
  if (given == nullptr) {
    refuse("`{}` must be an integer", parameter);
  }
  return *given;
}

std::vector<std::string> Arguments::names(std::string_view parameter) const {
  std::vector<std::string> given = items_of<std::string>(value(parameter), parameter, "names");
  std::set<std::string_view> seen;
  for (const std::string& item : given) {
    if (!seen.insert(item).second) {
      refuse("{} is named twice", item);
    }
  }
  return given;
}

std::vector<std::int64_t> Arguments::integers(std::string_view parameter) const {
  return items_of<std::int64_t>(value(parameter), parameter, "integers");
}

std::size_t Arguments::choice(std::string_view parameter,
                              const std::vector<std::string>& options) const {
  const auto* given = std::get_if<std::string>(&value(parameter));
  const auto found = given != nullptr ? std::ranges::find(options, *given) : options.end();
  if (found == options.end()) {
    refuse("`{}` must be one of {}", parameter, fmt::join(options, ", "));
  }
  return static_cast<std::size_t>(found - options.begin());
}

std::string Arguments::new_name(const ir::Program& program, std::string_view base) const {
  return has("name") ? require_free(program, name("name")) : ir::fresh_name(program, base);
}

std::string require_free(const ir::Program& program, std::string name) {
  if (ir::declares(program, name)) {
    refuse("the name {} is taken", name);
  }
  return name;
}

ir::Cursor require_loop(const ir::Program& program, std::string_view index) {
  if (std::optional<ir::Cursor> found = ir::find_loop(program, index)) {
    return *std::move(found);
  }
  std::vector<std::string> known;
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (const auto* loop = node.as<ir::Loop>()) {
      known.push_back(loop->index);
    }
  });
  refuse_unknown("loop", index, std::move(known));
}

std::vector<ir::Container> all_locals(const ir::Program& program) {
  std::vector<ir::Container> locals = program.body.locals;
  ir::for_each(program.body, [&](const ir::Node& node) {
    for (const ir::Block* block : ir::blocks(node)) {
      locals.insert(locals.end(), block->locals.begin(), block->locals.end());
    }
  });
  return locals;
}

Local require_local(const ir::Program& program, std::string_view name) {
  require_unpinned(program, name);
  if (std::optional<Local> found = find_local(program, name)) {
    return *std::move(found);
  }
  for (const ir::Container& container : global_containers(program)) {
    if (container.name == name) {
      refuse("{} is not a temporary", name);
    }
  }
  refuse_unknown("temporary", name, local_names(program));
}

ir::Program redeclare(const Local& local) {
  ir::Block block = local.scope.block();
  *std::ranges::find(block.locals, local.container.name, &ir::Container::name) = local.container;
  return local.scope.replace_block(std::move(block));
}

ir::Program undeclare(const Local& local) {
  ir::Block block = local.scope.block();
  block.locals.erase(std::ranges::find(block.locals, local.container.name, &ir::Container::name));
  return local.scope.replace_block(std::move(block));
}

ir::Container require_container(const ir::Program& program, std::string_view name) {
  require_unpinned(program, name);
  std::vector<std::string> known;
  for (const ir::Container& container : global_containers(program)) {
    if (container.name == name) {
      return container;
    }
    known.push_back(container.name);
  }
  if (const std::optional<Local> found = find_local(program, name)) {
    return found->container;
  }
  std::ranges::copy(local_names(program), std::back_inserter(known));
  refuse_unknown("container", name, std::move(known));
}

} // namespace weir::transforms
