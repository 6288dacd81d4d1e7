#include "ir/analysis/precondition.hpp"

#include "ir/analysis/facts.hpp"
#include "ir/analysis/prove.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

/// A comparison that is monotonic in a loop's index holds throughout if it does at the worse end.
/// This removes the products from a flattened index such as `i * M + j`.
Expr at_worse_end(const Context& context, const Expr& condition, const Fact& loop) {
  if (condition.op() == Op::And) {
    return both(at_worse_end(context, condition[0], loop),
                at_worse_end(context, condition[1], loop));
  }
  const bool is_order = condition.op() == Op::Lt || condition.op() == Op::Le;
  const auto ends = ends_of(loop);
  if (!is_order || condition[0].type() != Type::Int64 || !ends) {
    return condition;
  }
  const auto slope = stride_of(condition[1] - condition[0], loop.symbol);
  if (!slope || slope->op() == Op::Constant || !affine::is_of_sizes(context.program(), *slope)) {
    return condition;
  }
  if (prove(context, le(0, *slope))) {
    return substitute(condition, {{loop.symbol, ends->first}});
  }
  return prove(context, le(*slope, 0)) ? substitute(condition, {{loop.symbol, ends->second}})
                                       : condition;
}

Expr at_worst_corner(const Context& context, Expr condition, std::span<const Fact> facts) {
  for (std::size_t i = facts.size(); i-- > 0;) {
    const auto narrows = [&](const Fact& fact) {
      return mentions(fact.condition, facts[i].symbol);
    };
    if (facts[i].is_loop && std::ranges::none_of(facts.subspan(i + 1), narrows)) {
      condition = at_worse_end(context, condition, facts[i]);
    }
  }
  return condition;
}

bool is_flag(const Expr& term) {
  return term.op() == Op::Cast && term[0].type() == Type::Bool;
}

/// Whether the caller can make this any int64.
bool is_wide(const Program& program, const Expr& term) {
  const bool widens = term.op() == Op::Cast && affine::is_narrow(term[0].type());
  return !widens && !affine::is_of_sizes(program, term);
}

/// Keeps a sum from wrapping, which could make a requirement pass for a stray index.
Expr cannot_wrap(const Program& program, const Linear& form) {
  constexpr std::int64_t room = std::int64_t{1} << 56;
  Expr safe = boolean(true);
  for (const auto& [term, scale] : form.terms) {
    for (const auto& [factors, coefficient] : affine::expand(program, term).terms) {
      const auto wide = std::ranges::find_if_not(
          factors, [&](const Expr& factor) { return affine::is_of_sizes(program, factor); });
      if (wide == factors.end() || (factors.size() == 1 && !is_wide(program, *wide))) {
        continue;
      }
      Expr limit = room / std::abs(scale);
      for (const Expr& factor : factors) {
        limit = factor == *wide ? limit : floor_div(limit, maximum(apply(Op::Abs, {factor}), 1));
      }
      safe = both(safe, both(le(-limit, *wide), le(*wide, limit)));
    }
  }
  return safe;
}

/// The opposite of a condition, in a form that is safe to evaluate.
Expr opposite(const Program& program, const affine::Condition& condition) {
  Linear form = condition.form;
  if (form.terms.size() == 1 && is_flag(form.terms.begin()->first) && !condition.is_equality) {
    const Expr& flag = form.terms.begin()->first[0];
    return form.terms.begin()->second > 0 ? negation(flag) : flag;
  }
  Op op = condition.is_equality ? Op::Ne : Op::Lt;
  if (op == Op::Lt && form.offset < 0) { // `N <= M` reads better than `N < M + 1`
    op = Op::Le;
    ++form.offset;
  }
  Linear wide = form;
  std::erase_if(wide.terms, [&](const auto& term) { return !is_wide(program, term.first); });
  if (wide.terms.size() == 1) {
    // Alone on its side, it takes part in no arithmetic.
    const auto& [term, scale] = *wide.terms.begin();
    if (std::abs(scale) == 1 && term.op() != Op::Mul) {
      const Expr rest = simplify(term - scale * to_expr(form));
      return scale > 0 ? apply(op, {term, rest}) : apply(op, {rest, term});
    }
  }
  const auto [left, right] = sides_of(form);
  const bool calculates = !left.operands().empty() || !right.operands().empty();
  return both(calculates ? cannot_wrap(program, form) : boolean(true), apply(op, {left, right}));
}

} // namespace

std::optional<Expr> precondition(const Context& context, const Expr& condition) {
  const auto facts = certain_facts(context.facts(), std::span(&condition, 1));
  if (!facts || !condition.is_pure()) {
    return std::nullopt;
  }
  const std::vector<std::string> hidden = symbols_of(*facts);
  if (hidden.empty()) {
    Expr reached = boolean(true);
    for (const Fact& fact : *facts) {
      reached = both(reached, fact.condition);
    }
    return either(negation(reached), condition);
  }
  affine::Model model(context.program());
  affine::Formula violated = model.holds(negation(at_worst_corner(context, condition, *facts)));
  violated &= assume(model, *facts);
  const auto violations = exact_shadow(model, violated, hidden);
  if (!violations) {
    return std::nullopt;
  }
  Expr all = boolean(true);
  for (const affine::Piece& piece : *violations) {
    Expr avoided = boolean(false);
    for (const affine::Condition& part : piece) {
      avoided = either(avoided, opposite(context.program(), part));
    }
    all = both(all, avoided);
  }
  return all;
}

} // namespace weir::ir
