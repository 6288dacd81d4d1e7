#include "ir/syntax/walk.hpp"

#include "ir/graph.hpp"

#include <span>

namespace weir::ir::syntax {
namespace {

using Kind = Expression::Kind;
using Expressions = std::vector<const Expression*>;
using Suites = std::vector<const Suite*>;

/// `Found` is a Suite, and const if the statement is.
template <class Found>
std::vector<Found*> find_suites(auto& statement) {
  std::vector<Found*> suites;
  std::visit(
      [&]<class T>(T& kind) {
        if constexpr (requires { kind.branches; }) {
          for (auto& arm : kind.branches) {
            suites.push_back(&arm.body);
          }
        }
        if constexpr (requires { kind.body; } && !std::is_same_v<const T, const Function>) {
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

} // namespace

Suites suites_of(const Statement& statement) {
  return find_suites<const Suite>(statement);
}

std::vector<Suite*> suites_of(Statement& statement) {
  return find_suites<Suite>(statement);
}

void for_each_statement(const Statement& statement,
                        const std::function<void(const Statement&)>& visit) {
  visit(statement);
  for (const Suite* suite : suites_of(statement)) {
    for (const Statement& inner : *suite) {
      for_each_statement(inner, visit);
    }
  }
}

Expressions targets_of(const Statement& statement) {
  Expressions leaves;
  if (const auto* assign = std::get_if<Assign>(&statement.kind)) {
    for (const Expression& target : assign->targets) {
      flatten(target, leaves);
    }
  } else if (const auto* update = std::get_if<AugmentedAssign>(&statement.kind)) {
    flatten(update->target, leaves);
  } else if (const auto* loop = std::get_if<For>(&statement.kind)) {
    flatten(loop->target, leaves);
  } else if (const auto* connect = std::get_if<Connect>(&statement.kind)) {
    leaves.push_back(&connect->connector);
  } else if (const auto* send = std::get_if<Send>(&statement.kind)) {
    leaves.push_back(&send->place);
  }
  return leaves;
}

Expressions reads_of(const Statement& statement) {
  Expressions reads = targets_of(statement);
  std::erase_if(reads, [](const Expression* target) { return target->kind == Kind::Name; });
  std::visit(
      Overloaded{
          [&](const Assign& s) { reads.push_back(&s.value); },
          [&](const AugmentedAssign& s) { reads.insert(reads.end(), {&s.target, &s.value}); },
          [&](const Return& s) { reads.push_back(&s.value); },
          [&](const Assert& s) { reads.push_back(&s.condition); },
          [&](const While& s) { reads.push_back(&s.condition); },
          [&](const For& s) { reads.push_back(&s.iterable); },
          [&](const With& s) { reads.push_back(&s.context); },
          [&](const Connect& s) { reads.push_back(&s.place); },
          [&](const Send& s) {
            reads.insert(reads.end(), {&s.place, &s.value});
            if (s.resolution) {
              reads.push_back(&*s.resolution);
            }
          },
          [&](const If& s) {
            for (const Branch& arm : s.branches) {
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
  for (const Suite* suite : suites_of(statement)) {
    for (const Statement& inner : *suite) {
      add_bound(inner, bound);
    }
  }
  if (const auto* function = std::get_if<Function>(&statement.kind)) {
    bound.insert(function->name);
  } else if (const auto* other = std::get_if<Unsupported>(&statement.kind)) {
    bound.insert(other->names.begin(), other->names.end());
  } else if (const auto* imported = std::get_if<Import>(&statement.kind)) {
    for (const auto& alias : imported->aliases) {
      bound.insert(alias.name);
    }
  } else if (const auto* scope = std::get_if<Scope>(&statement.kind)) {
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
    names.merge(inner);
  } else if (expression.kind == Kind::Comprehension) {
    names.merge(free_in_comprehension(expression));
  } else {
    for (const Expression& operand : expression.operands) {
      add_mentioned(operand, names);
    }
  }
}

void add_read(const Statement& statement, NameSet& names) {
  for (const Expression* read : reads_of(statement)) {
    add_mentioned(*read, names);
  }
  if (const auto* function = std::get_if<Function>(&statement.kind)) {
    names.merge(free_names(*function));
    for (const Parameter& parameter : function->parameters) {
      if (parameter.annotation) {
        add_mentioned(*parameter.annotation, names);
      }
    }
  }
}

void add_targets(const Statement& statement, NameSet& names) {
  for (const Expression* target : targets_of(statement)) {
    if (target->kind == Kind::Name) {
      names.insert(target->text);
    }
  }
}

NameSet without_own(const Scope& scope, NameSet names) {
  for (const std::string& name : scope.names) {
    names.erase(name);
  }
  return names;
}

NameSet locals_of(const Function& function) {
  NameSet names;
  for (const Parameter& parameter : function.parameters) {
    names.insert(parameter.name);
  }
  for (const Statement& statement : function.body) {
    add_bound(statement, names);
  }
  return names;
}

NameSet free_names(const Function& function) {
  NameSet names;
  for (const Statement& statement : function.body) {
    for_each_statement(statement, [&](const Statement& inner) { add_read(inner, names); });
  }
  for (const std::string_view local : locals_of(function)) {
    names.erase(local);
  }
  return names;
}

const Expression& root_of(const Expression& place) {
  const bool is_part =
      place.kind == Kind::Subscript || place.kind == Kind::Attribute || place.kind == Kind::Keyword;
  return is_part ? root_of(place.operands.front()) : place;
}

} // namespace weir::ir::syntax
