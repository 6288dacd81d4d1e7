#include "frontend/python/usage.hpp"

#include "frontend/graph/builder.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace weir::frontend {
namespace {

using syntax::Expression;
using syntax::Statement;
using Kind = Expression::Kind;
using Expressions = std::vector<const Expression*>;
using Suites = std::vector<const syntax::Suite*>;

/// `Suite` is const if the statement is.
template <class Suite>
std::vector<Suite*> find_suites(auto& statement) {
  std::vector<Suite*> suites;
  std::visit(
      [&]<class T>(T& kind) {
        if constexpr (requires { kind.branches; }) {
          for (auto& arm : kind.branches) {
            suites.push_back(&arm.body);
          }
        }
        if constexpr (requires { kind.body; } && !std::is_same_v<const T, const syntax::Function>) {
          suites.push_back(&kind.body);
        }
        if constexpr (requires { kind.otherwise; }) {
          suites.push_back(&kind.otherwise);
        }
      },
      statement.kind);
  return suites;
}

void flatten(const Expression& target, Expressions& leaves) {
  if (target.kind == Kind::Tuple || target.kind == Kind::List || target.kind == Kind::Starred) {
    for (const Expression& part : target.operands) {
      flatten(part, leaves);
    }
  } else {
    leaves.push_back(&target);
  }
}

void add_all(const NameSet& more, NameSet& names) {
  names.insert(more.begin(), more.end());
}

void add_read(const Statement& statement, NameSet& names) {
  for (const Expression* read : reads_of(statement)) {
    add_mentioned(*read, names);
  }
  if (const auto* function = std::get_if<syntax::Function>(&statement.kind)) {
    add_all(free_names(*function), names);
  }
}

void add_targets(const Statement& statement, NameSet& names) {
  for (const Expression* target : targets_of(statement)) {
    if (target->kind == Kind::Name) {
      names.insert(target->text);
    }
  }
}

void remove_targets(const Statement& statement, NameSet& names) {
  NameSet targets;
  add_targets(statement, targets);
  for (const std::string_view target : targets) {
    names.erase(target);
  }
}

NameSet without_own(const syntax::Scope& scope, NameSet names) {
  for (const std::string& name : scope.names) {
    names.erase(name);
  }
  return names;
}

NameSet free_in_comprehension(const Expression& comprehension) {
  NameSet names;
  add_mentioned(comprehension.operands.front(), names);
  for (std::size_t i = comprehension.operands.size(); i-- > 1;) {
    const std::vector<Expression>& clause = comprehension.operands[i].operands;
    for (const Expression& condition : std::span(clause).subspan(2)) {
      add_mentioned(condition, names);
    }
    Expressions targets;
    flatten(clause[0], targets);
    for (const Expression* target : targets) {
      target->kind == Kind::Name ? void(names.erase(target->text)) : add_mentioned(*target, names);
    }
    add_mentioned(clause[1], names);
  }
  return names;
}

NameSet locals_of(const syntax::Function& function) {
  NameSet names;
  for (const syntax::Parameter& parameter : function.parameters) {
    names.insert(parameter.name);
  }
  for (const Statement& statement : function.body) {
    add_bound(statement, names);
  }
  return names;
}

void add_captured(const Expression& expression, NameSet& names) {
  if (expression.kind == Kind::Lambda) {
    add_mentioned(expression, names);
    return;
  }
  for (const Expression& operand : expression.operands) {
    add_captured(operand, names);
  }
}

} // namespace

Suites suites_of(const Statement& statement) {
  return find_suites<const syntax::Suite>(statement);
}

std::vector<syntax::Suite*> suites_of(Statement& statement) {
  return find_suites<syntax::Suite>(statement);
}

void for_each_statement(const Statement& statement,
                        const std::function<void(const Statement&)>& visit) {
  visit(statement);
  for (const syntax::Suite* suite : suites_of(statement)) {
    for (const Statement& inner : *suite) {
      for_each_statement(inner, visit);
    }
  }
}

Expressions targets_of(const Statement& statement) {
  Expressions leaves;
  if (const auto* assign = std::get_if<syntax::Assign>(&statement.kind)) {
    for (const Expression& target : assign->targets) {
      flatten(target, leaves);
    }
  } else if (const auto* update = std::get_if<syntax::AugmentedAssign>(&statement.kind)) {
    flatten(update->target, leaves);
  } else if (const auto* loop = std::get_if<syntax::For>(&statement.kind)) {
    flatten(loop->target, leaves);
  } else if (const auto* connect = std::get_if<syntax::Connect>(&statement.kind)) {
    leaves.push_back(&connect->connector);
  } else if (const auto* send = std::get_if<syntax::Send>(&statement.kind)) {
    leaves.push_back(&send->place);
  }
  return leaves;
}

Expressions reads_of(const Statement& statement) {
  Expressions reads = targets_of(statement);
  std::erase_if(reads, [](const Expression* target) { return target->kind == Kind::Name; });
  std::visit(ir::Overloaded{
                 [&](const syntax::Assign& s) { reads.push_back(&s.value); },
                 [&](const syntax::AugmentedAssign& s) {
                   reads.insert(reads.end(), {&s.target, &s.value});
                 },
                 [&](const syntax::Return& s) { reads.push_back(&s.value); },
                 [&](const syntax::Assert& s) { reads.push_back(&s.condition); },
                 [&](const syntax::While& s) { reads.push_back(&s.condition); },
                 [&](const syntax::For& s) { reads.push_back(&s.iterable); },
                 [&](const syntax::With& s) { reads.push_back(&s.context); },
                 [&](const syntax::Connect& s) { reads.push_back(&s.place); },
                 [&](const syntax::Send& s) {
                   reads.insert(reads.end(), {&s.place, &s.value});
                   if (s.resolution) {
                     reads.push_back(&*s.resolution);
                   }
                 },
                 [&](const syntax::If& s) {
                   for (const syntax::Branch& arm : s.branches) {
                     reads.push_back(&arm.condition);
                   }
                 },
                 [](const auto&) {},
             },
             statement.kind);
  return reads;
}

void add_bound(const Statement& statement, NameSet& names) {
  NameSet bound;
  add_targets(statement, bound);
  for (const syntax::Suite* suite : suites_of(statement)) {
    for (const Statement& inner : *suite) {
      add_bound(inner, bound);
    }
  }
  if (const auto* function = std::get_if<syntax::Function>(&statement.kind)) {
    bound.insert(function->name);
  } else if (const auto* other = std::get_if<syntax::Unsupported>(&statement.kind)) {
    bound.insert(other->names.begin(), other->names.end());
  } else if (const auto* imported = std::get_if<syntax::Import>(&statement.kind)) {
    for (const auto& alias : imported->aliases) {
      bound.insert(alias.name);
    }
  } else if (const auto* scope = std::get_if<syntax::Scope>(&statement.kind)) {
    bound = without_own(*scope, std::move(bound));
  }
  names.merge(bound);
}

void add_mentioned(const Expression& expression, NameSet& names) {
  if (expression.kind == Kind::Name) {
    names.insert(expression.text);
  } else if (expression.kind == Kind::Lambda) {
    NameSet inner;
    add_mentioned(expression.operands.back(), inner);
    for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i) {
      inner.erase(expression.operands[i].text);
    }
    add_all(inner, names);
  } else if (expression.kind == Kind::Comprehension) {
    add_all(free_in_comprehension(expression), names);
  } else {
    for (const Expression& operand : expression.operands) {
      add_mentioned(operand, names);
    }
  }
}

NameSet free_names(const syntax::Function& function) {
  NameSet names;
  for (const Statement& statement : function.body) {
    for_each_statement(statement, [&](const Statement& inner) { add_read(inner, names); });
  }
  for (const std::string_view local : locals_of(function)) {
    names.erase(local);
  }
  return names;
}

Liveness::Liveness(const syntax::Function& function) : locals_(locals_of(function)) {
  for (const Statement& statement : function.body) {
    for_each_statement(statement, [&](const Statement& inner) {
      for (const Expression* read : reads_of(inner)) {
        add_captured(*read, captured_);
      }
      if (std::holds_alternative<syntax::Function>(inner.kind)) {
        add_read(inner, captured_);
      }
    });
  }
  const NameSet nothing;
  before(function.body, {}, {&nothing, &nothing});
  for (auto& [statement, facts] : facts_) {
    for (NameSet* live : {&facts.before, &facts.after, &facts.at_head}) {
      add_all(captured_, *live);
    }
  }
}

NameSet Liveness::before(const syntax::Suite& suite, NameSet live, const Jumps& jumps) {
  for (const auto& statement : std::ranges::reverse_view(suite)) {
    live = before(statement, std::move(live), jumps);
  }
  return live;
}

NameSet Liveness::before(const Statement& statement, NameSet live, const Jumps& jumps) {
  const auto* branch = std::get_if<syntax::If>(&statement.kind);
  const bool is_loop = std::holds_alternative<syntax::For>(statement.kind) ||
                       std::holds_alternative<syntax::While>(statement.kind);
  if (branch != nullptr || is_loop) {
    NameSet result =
        is_loop ? before_loop(statement, live, jumps) : before_branch(*branch, live, jumps);
    add_read(statement, result);
    facts_[&statement].after = std::move(live);
    return facts_[&statement].before = std::move(result);
  }
  if (const auto* scope = std::get_if<syntax::Scope>(&statement.kind)) {
    return before_scope(*scope, live, jumps);
  }
  if (const auto* with = std::get_if<syntax::With>(&statement.kind)) {
    live = before(with->body, std::move(live), jumps);
  } else if (std::holds_alternative<syntax::Return>(statement.kind)) {
    live.clear();
  } else if (std::holds_alternative<syntax::Break>(statement.kind)) {
    live = *jumps.on_break;
  } else if (std::holds_alternative<syntax::Continue>(statement.kind)) {
    live = *jumps.on_continue;
  }
  remove_targets(statement, live);
  add_read(statement, live);
  return live;
}

NameSet Liveness::before_branch(const syntax::If& branch, const NameSet& after,
                                const Jumps& jumps) {
  NameSet live = before(branch.otherwise, after, jumps);
  for (const syntax::Branch& arm : branch.branches) {
    add_all(before(arm.body, after, jumps), live);
  }
  return live;
}

NameSet Liveness::before_scope(const syntax::Scope& scope, const NameSet& after,
                               const Jumps& jumps) {
  NameSet live = without_own(scope, before(scope.body, without_own(scope, after), jumps));
  std::ranges::copy_if(scope.names, std::inserter(live, live.end()),
                       [&](const std::string& name) { return after.contains(name); });
  return live;
}

/// The last visit to a statement is one that records, so its facts end up right.
NameSet Liveness::before_loop(const Statement& loop, const NameSet& after, const Jumps& jumps) {
  const Suites suites = suites_of(loop);
  Facts& facts = facts_[&loop];
  if (summarised_.insert(&loop).second) {
    const Override summarising(recording_, false);
    const NameSet nothing;
    facts.exposed = before(*suites[0], {}, {&nothing, &nothing});
    remove_targets(loop, facts.exposed);
    add_targets(loop, facts.assigned);
    for (const Statement& statement : *suites[0]) {
      add_bound(statement, facts.assigned);
    }
  }
  NameSet head = before(*suites[1], after, jumps);
  add_all(facts.exposed, head);
  add_all(after, head);
  if (std::holds_alternative<syntax::While>(loop.kind)) {
    add_read(loop, head);
  }
  if (recording_) {
    facts.at_head = head;
    before(*suites[0], head, {&after, &facts.at_head});
  }
  return head;
}

} // namespace weir::frontend
