#include "ir/analysis/facts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

/// A program may have a requirement for each statement, and a query must not cost as much as all.
constexpr std::size_t max_requirements = 32;

/// A pure condition that is true wherever `condition` has this truth.
Expr implied(const Expr& condition, bool truth) {
  if (condition.is_pure()) {
    return truth ? condition : negation(condition);
  }
  if (condition.op() == Op::Not) {
    return implied(condition[0], !truth);
  }
  if (condition.op() == Op::And || condition.op() == Op::Or) {
    const Expr a = implied(condition[0], truth);
    const Expr b = implied(condition[1], truth);
    return (condition.op() == Op::And) == truth ? both(a, b) : either(a, b);
  }
  return boolean(true);
}

Expr falls_through(const Node& node);

Expr falls_through(const Block& block) {
  Expr condition = boolean(true);
  for (const Node& node : block.nodes) {
    condition = both(condition, falls_through(node));
  }
  return condition;
}

/// A pure condition that holds if the node has ended without an Exit.
Expr falls_through(const Node& node) {
  const If* branch = node.as<If>();
  if (branch == nullptr) {
    return boolean(node.as<Exit>() == nullptr);
  }
  Expr then = falls_through(branch->then);
  const Expr otherwise = falls_through(branch->otherwise);
  if (then == otherwise) {
    return then;
  }
  return either(both(implied(branch->condition, true), then),
                both(implied(branch->condition, false), otherwise));
}

Expr usable_condition(const Fact& fact) {
  return fact.symbol.empty() ? implied(fact.condition, true) : fact.condition;
}

/// Moves into `formula` the conditions that may share a name with the model, until none is left.
void admit_connected(affine::Model& model, std::vector<Expr>& waiting, NameFilter more,
                     affine::Formula& formula) {
  const auto admit = [&](const Expr& condition) {
    const bool connected = (condition.names() & (model.names() | more)) != 0;
    if (connected) {
      formula &= model.holds(condition);
    }
    return connected;
  };
  while (std::erase_if(waiting, admit) > 0) {
  }
}

bool has_product(const Expr& expr) {
  const bool multiplies =
      expr.op() == Op::Mul && expr[0].op() != Op::Constant && expr[1].op() != Op::Constant;
  return multiplies || std::ranges::any_of(expr.operands(), has_product);
}

/// Those that have no names but these come first.
std::vector<Expr> nearest_requirements(const Program& program, NameFilter names) {
  std::vector<Expr> nearest;
  for (const bool within : {true, false}) {
    for (const Requirement& requirement : program.requirements) {
      if (nearest.size() == max_requirements) {
        return nearest;
      }
      if (((requirement.condition.names() & ~names) == 0) == within) {
        nearest.push_back(requirement.condition);
      }
    }
  }
  return nearest;
}

} // namespace

Context operand_context(const Context& context, Op op, const Expr& first, std::size_t position) {
  if (position == 0 || (op != Op::And && op != Op::Or && op != Op::Select)) {
    return context;
  }
  return context.assuming(op == Op::Or || position == 2 ? negation(first) : first);
}

Expr map_operands(const Context& context, const Expr& expr,
                  const std::function<Expr(const Context&, const Expr&)>& rule) {
  std::vector<Expr> operands = expr.operands();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = rule(operand_context(context, expr.op(), operands[0], i), operands[i]);
  }
  return expr.with_operands(std::move(operands));
}

Context context_after(const Context& context, const Node& node) {
  if (node.as<If>() == nullptr) {
    return context;
  }
  const Expr condition = falls_through(node);
  return condition.op() == Op::Constant ? context : context.assuming(condition);
}

std::optional<std::pair<Expr, Expr>> ends_of(const Fact& fact) {
  if (!fact.is_loop || fact.condition.op() != Op::And) {
    return std::nullopt;
  }
  const bool is_strided = fact.condition[1].op() == Op::Eq;
  const Expr& range = is_strided ? fact.condition[0] : fact.condition;
  const Expr step = is_strided ? fact.condition[1][0][1] : Expr(1);
  const Expr& begin = range[0][0];
  return std::pair(begin, begin + floor_div(range[1][1] - 1 - begin, step) * step);
}

std::vector<Fact> facts_beyond(const Context& shared, const Context& context) {
  ensure(shared.depth() <= context.depth(), "an access lies inside the shared context");
  std::vector<Fact> facts = context.facts();
  facts.erase(facts.begin(), facts.begin() + static_cast<std::ptrdiff_t>(shared.depth()));
  return facts;
}

std::vector<std::string> symbols_of(std::span<const Fact> facts) {
  std::vector<std::string> symbols;
  for (const Fact& fact : facts) {
    if (!fact.symbol.empty()) {
      symbols.push_back(fact.symbol);
    }
  }
  return symbols;
}

std::optional<std::vector<Fact>> certain_facts(std::span<const Fact> facts,
                                               std::span<const Expr> uses) {
  std::vector<Expr> users(uses.begin(), uses.end());
  std::vector<Fact> kept;
  for (std::size_t i = facts.size(); i-- > 0;) {
    const Fact& fact = facts[i];
    const auto is_user = [&](const Expr& user) { return mentions(user, fact.symbol); };
    if (!fact.symbol.empty() && !fact.is_loop && std::ranges::none_of(users, is_user)) {
      continue;
    }
    if (!fact.exact || !fact.condition.is_pure()) {
      return std::nullopt;
    }
    users.push_back(fact.condition);
    kept.push_back(fact);
  }
  std::ranges::reverse(kept);
  return kept;
}

Expr without_checks(const Expr& expr) {
  if (expr.is_pure()) {
    return expr;
  }
  return rewrite(expr, [](const Expr& part) { return part.op() == Op::Checked ? part[0] : part; });
}

affine::Formula assume(affine::Model& model, std::span<const Fact> facts) {
  affine::Formula formula;
  for (const Fact& fact : facts) {
    formula &= model.holds(usable_condition(fact));
  }
  return formula;
}

affine::Formula assume_relevant(affine::Model& model, const Context& context, NameFilter more) {
  affine::Formula formula;
  std::vector<Expr> waiting;
  for (const Fact& fact : context.facts()) {
    waiting.push_back(usable_condition(fact));
  }
  std::ranges::reverse(waiting); // an inner fact tends to bring in outer ones
  admit_connected(model, waiting, more, formula);
  std::ranges::move(nearest_requirements(context.program(), model.names()),
                    std::back_inserter(waiting));
  // Products bring many alternatives, and say little to a question that has none.
  if (std::ranges::none_of(model.variables(), has_product, &affine::Variable::meaning)) {
    std::erase_if(waiting, has_product);
  }
  admit_connected(model, waiting, more, formula);
  return formula;
}

Sides sides_of(const Linear& form) {
  Linear left{.terms = {}, .offset = std::max<std::int64_t>(form.offset, 0)};
  Linear right{.terms = {}, .offset = left.offset - form.offset};
  for (const auto& [term, scale] : form.terms) {
    (scale > 0 ? left : right).terms.emplace(term, std::abs(scale));
  }
  return {to_expr(left), to_expr(right)};
}

Expr to_expr(const affine::Piece& piece) {
  Expr all = boolean(true);
  for (const affine::Condition& condition : piece) {
    const auto [left, right] = sides_of(condition.form);
    all = both(all, condition.is_equality ? eq(left, right) : le(right, left));
  }
  return all;
}

Expr to_expr(const affine::Shadow& shadow) {
  Expr some = boolean(false);
  for (const affine::Piece& piece : shadow) {
    some = either(some, to_expr(piece));
  }
  return some;
}

std::string describe_values(const Substitution& values, std::span<const std::string> names) {
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    if (const auto found = values.find(name); found != values.end()) {
      parts.push_back(fmt::format("{} = {}", name, found->second.value().integer()));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> input_symbols(const Program& program) {
  std::vector<std::string> symbols = program.sizes;
  for (const Parameter& parameter : program.parameters) {
    if (parameter.by_value) {
      symbols.push_back(parameter.container.name);
    }
  }
  return symbols;
}

} // namespace weir::ir
