#include "frontend/dace/tasklet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::frontend {
namespace {

using syntax::Expression;
using syntax::Statement;
using syntax::Suite;
using Kind = Expression::Kind;

template <class... Arguments>
[[noreturn]] void refuse(const ir::Location& where, fmt::format_string<Arguments...> message,
                         Arguments&&... arguments) {
  throw ir::InputError(where, fmt::format(message, std::forward<Arguments>(arguments)...));
}

template <class Kind>
bool is(const Statement& statement) {
  return std::holds_alternative<Kind>(statement.kind);
}

NameSet mentioned_in(const Expression& expression) {
  NameSet names;
  add_mentioned(expression, names);
  return names;
}

bool binds(const Statement& statement, const std::string& name) {
  NameSet names;
  add_bound(statement, names);
  return names.contains(name);
}

/// The most indices that the name takes anywhere in the expression.
std::size_t count_indices(const Expression& expression, const std::string& name) {
  std::size_t most = 0;
  if (expression.kind == Kind::Subscript && expression.operands[0].kind == Kind::Name &&
      expression.operands[0].text == name) {
    const Expression& index = expression.operands[1];
    most = index.kind == Kind::Tuple ? index.operands.size() : 1;
  }
  for (const Expression& operand : expression.operands) {
    most = std::max(most, count_indices(operand, name));
  }
  return most;
}

/// What a tasklet's body does with one connector.
struct Use {
  std::size_t indices = 0;
  /// The first assignment to it or to a part of it.
  std::optional<ir::Location> assignment{};
  /// An assignment gives the name itself a value.
  bool is_bound = false;
  /// It is in a statement such as `fill(out)`, which may write it.
  bool is_passed = false;
  bool is_read = false;
};

void note_use(const Statement& statement, const std::string& name, Use& use) {
  const std::vector<const Expression*> targets = targets_of(statement);
  for (const Expression* target : targets) {
    if (root_of(*target).text == name) {
      use.assignment = use.assignment.value_or(target->location);
      use.is_bound = use.is_bound || target->kind == Kind::Name;
      use.is_read = use.is_read || !is<syntax::Assign>(statement);
    }
  }
  for (const Expression* read : reads_of(statement)) {
    use.indices = std::max(use.indices, count_indices(*read, name));
    if (std::ranges::count(targets, read) == 0 && mentioned_in(*read).contains(name)) {
      use.is_read = true;
      use.is_passed = use.is_passed || (targets.empty() && is<syntax::Assign>(statement));
    }
  }
}

Use use_of(const MemletLine& memlet, const Suite& body) {
  const std::string& name = memlet.connector.text;
  Use use;
  for (const Statement& statement : body) {
    for_each_statement(statement, [&](const Statement& inner) { note_use(inner, name, use); });
  }
  if (!memlet.is_output && use.assignment) {
    refuse(*use.assignment,
           "'{}' is an input, so it cannot be assigned; use another name, or an output with `>>`",
           name);
  }
  if (memlet.is_output && !use.assignment && !use.is_passed) {
    refuse(memlet.connector.location,
           "the output '{0}' is never assigned; write `{0} = ...` in the tasklet", name);
  }
  return use;
}

/// A jump out of the body would skip the outputs.
void check_jumps(const Suite& suite, bool in_loop) {
  for (const Statement& statement : suite) {
    const bool ends_iteration = is<syntax::Break>(statement) || is<syntax::Continue>(statement);
    if (is<syntax::Return>(statement) || (ends_iteration && !in_loop)) {
      refuse(statement.location, "a jump cannot leave a tasklet; put the rest under an `if`");
    }
    const bool is_loop = is<syntax::For>(statement) || is<syntax::While>(statement);
    const std::vector<const Suite*> suites = suites_of(statement);
    for (const Suite* inner : suites) {
      check_jumps(*inner, in_loop || (is_loop && inner == suites.front()));
    }
  }
}

/// `s += a` reads as an update of the function's variable, but would make one of the tasklet's own.
void check_updates(const Statement& statement, const NameSet& known) {
  const auto* update = std::get_if<syntax::AugmentedAssign>(&statement.kind);
  if (update != nullptr && update->target.kind == Kind::Name &&
      !known.contains(update->target.text)) {
    refuse(statement.location,
           "a tasklet changes '{0}' only through an output; write `b >> {0}(1, lambda x, y: x {1} "
           "y)`, and assign `b`",
           update->target.text, update->symbol);
  }
}

/// The connectors, and all else that the body binds.
std::vector<std::string> own_names(const std::vector<MemletLine>& memlets, const Suite& body) {
  NameSet names;
  for (const MemletLine& memlet : memlets) {
    if (!names.insert(memlet.connector.text).second) {
      refuse(memlet.connector.location, "'{}' has two memlets; give each a name of its own",
             memlet.connector.text);
    }
  }
  for (const Statement& statement : body) {
    check_updates(statement, names);
    add_bound(statement, names);
  }
  // A place is settled before the body runs, so of these it can use only the inputs before it.
  NameSet unknown = names;
  for (const MemletLine& memlet : memlets) {
    for (const std::string_view name : mentioned_in(memlet.place)) {
      if (unknown.contains(name)) {
        refuse(memlet.place.location,
               "a memlet cannot use '{}', which its tasklet assigns; rename one of the two, or "
               "connect a range with `[:]` and index it in the body",
               name);
      }
    }
    if (!memlet.is_output) {
      unknown.erase(memlet.connector.text);
    }
  }
  return {names.begin(), names.end()};
}

/// The arrays and variables that the tasklet writes, through memlets or not.
std::set<std::string> written_names(const std::vector<MemletLine>& memlets, const Suite& body) {
  std::set<std::string> names;
  for (const MemletLine& memlet : memlets) {
    if (memlet.is_output) {
      names.insert(root_of(memlet.place).text);
    }
  }
  for (const Statement& statement : body) {
    for_each_statement(statement, [&](const Statement& inner) {
      for (const Expression* target : targets_of(inner)) {
        names.insert(root_of(*target).text);
      }
    });
  }
  return names;
}

/// Evaluates an output's index before the body, if another write may change what it reads.
void settle_index(MemletLine& output, const std::set<std::string>& written, syntax::Scope& scope) {
  if (output.place.kind != Kind::Subscript) {
    return;
  }
  Expression& index = output.place.operands[1];
  const NameSet read = mentioned_in(index);
  if (std::ranges::none_of(written, [&](const std::string& name) { return read.contains(name); })) {
    return;
  }
  // DaCe reserves the names that start with two underscores.
  const Expression variable{Kind::Name, index.location, "__index_" + output.connector.text};
  scope.names.push_back(variable.text);
  scope.body.push_back(
      {syntax::Assign{{variable}, std::exchange(index, variable)}, variable.location});
}

Statement send(const MemletLine& output, const ir::Location& where) {
  return {syntax::Send{output.place, output.connector, output.resolution, true}, where};
}

/// Writes the outputs last. One that only a final `if` assigns goes into its arms, and so needs no
/// record of whether it was assigned.
void send_at_end(Suite& suite, const std::vector<const MemletLine*>& outputs) {
  std::vector<const MemletLine*> inside;
  Suite sends;
  for (const MemletLine* output : outputs) {
    const auto first = std::ranges::find_if(suite, [&](const Statement& statement) {
      return binds(statement, output->connector.text);
    });
    if (first == suite.end()) {
      continue;
    }
    if (first + 1 == suite.end() && is<syntax::If>(*first)) {
      inside.push_back(output);
    } else {
      sends.push_back(send(*output, output->connector.location));
    }
  }
  if (!inside.empty()) {
    for (Suite* arm : suites_of(suite.back())) {
      send_at_end(*arm, inside);
    }
  }
  std::ranges::move(sends, std::back_inserter(suite));
}

/// Passes each statement that assigns the connector, or a part of it, through `rule`, which may
/// change it and may give another to follow it.
void rewrite_assignments(Suite& suite, const std::string& connector,
                         const std::function<std::optional<Statement>(Statement&)>& rule) {
  Suite result;
  for (Statement& statement : suite) {
    for (Suite* inner : suites_of(statement)) {
      rewrite_assignments(*inner, connector, rule);
    }
    const bool assigns = std::ranges::any_of(targets_of(statement), [&](const Expression* target) {
      return root_of(*target).text == connector;
    });
    if (assigns && is<syntax::For>(statement)) {
      refuse(statement.location, "the output '{0}' cannot be a loop's variable; write `{0} = ...`",
             connector);
    }
    auto next = assigns ? rule(statement) : std::nullopt;
    result.push_back(std::move(statement));
    if (next) {
      result.push_back(std::move(*next));
    }
  }
  suite = std::move(result);
}

/// A connector that is a view: `out = v` fills it, and with a resolution `out[k] = v` updates it.
void write_through(Statement& statement, const MemletLine& output) {
  auto* assign = std::get_if<syntax::Assign>(&statement.kind);
  const std::string& name = output.connector.text;
  if (assign == nullptr || (!output.resolution && !binds(statement, name))) {
    return;
  }
  if (assign->targets.size() > 1 || root_of(assign->targets.front()).text != name) {
    refuse(statement.location, "assign the output '{}' in a statement of its own", name);
  }
  statement.kind =
      syntax::Send{std::move(assign->targets.front()), std::move(assign->value), output.resolution};
}

} // namespace

syntax::Scope rewrite_tasklet(std::vector<MemletLine> memlets, Suite body) {
  check_jumps(body, false);
  syntax::Scope scope{own_names(memlets, body), {}};
  const std::set<std::string> written = written_names(memlets, body);
  std::vector<const MemletLine*> last;
  for (MemletLine& memlet : memlets) {
    const std::string& name = memlet.connector.text;
    const Use use = use_of(memlet, body);
    const bool is_variable = use.is_bound && use.indices == 0;
    if (memlet.resolution && use.is_read && (memlet.is_dynamic || !is_variable)) {
      refuse(memlet.connector.location,
             "each assignment to '{}' is combined into its array, so the tasklet cannot read or "
             "update it; assign only what is to be combined, with `=`",
             name);
    }
    if (!is_variable) {
      scope.body.push_back({syntax::Connect{memlet.connector, memlet.place, use.indices},
                            memlet.connector.location});
      rewrite_assignments(body, name, [&](Statement& statement) {
        write_through(statement, memlet);
        return std::nullopt;
      });
      continue;
    }
    settle_index(memlet, written, scope);
    if (memlet.is_dynamic) {
      rewrite_assignments(body, name,
                          [&](Statement& statement) { return send(memlet, statement.location); });
    } else {
      last.push_back(&memlet);
    }
  }
  send_at_end(body, last);
  std::ranges::move(body, std::back_inserter(scope.body));
  return scope;
}

} // namespace weir::frontend
