#include "frontend/python/liveness.hpp"

#include "frontend/graph/builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weir::frontend {
namespace {

using syntax::Expression;
using syntax::Statement;
using Kind = Expression::Kind;

void add_all(const NameSet& more, NameSet& names) {
  names.insert(more.begin(), more.end());
}

void remove_targets(const Statement& statement, NameSet& names) {
  NameSet targets;
  add_targets(statement, targets);
  for (const std::string_view target : targets) {
    names.erase(target);
  }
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

/// Whether every path through the statement ends in `return`, `break` or `continue`.
bool always_jumps(const Statement& statement) {
  const auto ends_in_jump = [](const syntax::Suite* suite) {
    return std::ranges::any_of(*suite, always_jumps);
  };
  if (std::holds_alternative<syntax::If>(statement.kind) ||
      std::holds_alternative<syntax::With>(statement.kind)) {
    return std::ranges::all_of(suites_of(statement), ends_in_jump);
  }
  return std::holds_alternative<syntax::Return>(statement.kind) ||
         std::holds_alternative<syntax::Break>(statement.kind) ||
         std::holds_alternative<syntax::Continue>(statement.kind);
}

/// Takes the `wanted` ones out of `names`, in time that depends only on their number.
NameSet take(NameSet& names, const NameSet& wanted) {
  NameSet taken;
  for (const std::string_view name : wanted) {
    taken.insert(names.extract(name));
  }
  return taken;
}

} // namespace

bool is_compound(const Statement& statement) {
  return std::holds_alternative<syntax::If>(statement.kind) ||
         std::holds_alternative<syntax::For>(statement.kind) ||
         std::holds_alternative<syntax::While>(statement.kind);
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
  find_concerned(function.body);
  const NameSet nothing;
  before(function.body, {}, {&nothing, &nothing});
  for (auto& [statement, facts] : facts_) {
    for (NameSet* live : {&facts.before, &facts.after, &facts.at_head}) {
      add_all(captured_, *live);
    }
  }
}

void Liveness::find_concerned(const syntax::Suite& suite) {
  NameSet lately;
  for (const Statement& statement : suite) {
    NameSet own;
    add_bound(statement, own);
    for_each_statement(statement, [&](const Statement& inner) { add_read(inner, own); });
    add_all(own, lately);
    if (is_compound(statement)) {
      facts_[&statement].concerned = std::exchange(lately, std::move(own));
    }
    for (const syntax::Suite* inner : suites_of(statement)) {
      find_concerned(*inner);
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
  if (is_compound(statement)) {
    Facts& facts = facts_.at(&statement);
    const auto* branch = std::get_if<syntax::If>(&statement.kind);
    facts.after = take(live, facts.concerned);
    facts.before = branch != nullptr ? before_branch(*branch, facts.after, jumps)
                                     : before_loop(statement, facts.after, jumps);
    add_read(statement, facts.before);
    if (always_jumps(statement)) {
      live.clear();
    }
    add_all(facts.before, live);
    return live;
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
  const std::vector<const syntax::Suite*> suites = suites_of(loop);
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
