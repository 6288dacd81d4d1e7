#include "ir/simplify.hpp"

#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

// Sums and products wrap, so collecting terms is right for every value. The rules that divide or
// compare assume no overflow, and so apply only to forms with modest coefficients.

std::int64_t multiply_add(std::int64_t sum, std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                   static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

void accumulate(Linear& sum, const Expr& expr, std::int64_t scale) {
  const std::int64_t negated = multiply_add(0, scale, -1);
  if (const auto value = expr.as_integer()) {
    sum.offset = multiply_add(sum.offset, scale, *value);
  } else if (expr.op() == Op::Add || expr.op() == Op::Sub) {
    accumulate(sum, expr[0], scale);
    accumulate(sum, expr[1], expr.op() == Op::Add ? scale : negated);
  } else if (expr.op() == Op::Neg) {
    accumulate(sum, expr[0], negated);
  } else if (expr.op() == Op::Mul && expr[0].op() == Op::Constant) {
    accumulate(sum, expr[1], multiply_add(0, scale, expr[0].value().integer()));
  } else if (expr.op() == Op::Mul && expr[1].op() == Op::Constant) {
    accumulate(sum, expr[0], multiply_add(0, scale, expr[1].value().integer()));
  } else {
    std::int64_t& coefficient = sum.terms[expr];
    coefficient = multiply_add(coefficient, scale, 1);
    if (coefficient == 0) {
      sum.terms.erase(expr);
    }
  }
}

bool is_modest(std::int64_t value) {
  constexpr std::int64_t bound = std::int64_t{1} << 28;
  return value > -bound && value < bound;
}

bool is_modest(const Linear& form) {
  return is_modest(form.offset >> 20) &&
         std::ranges::all_of(form.terms, [](const auto& term) { return is_modest(term.second); });
}

/// `a - b`, if that is a constant.
std::optional<std::int64_t> gap(const Expr& a, const Expr& b) {
  const Linear left = linear(a);
  const Linear right = linear(b);
  if (left.terms == right.terms && is_modest(left) && is_modest(right)) {
    return left.offset - right.offset;
  }
  return std::nullopt;
}

/// Adds a candidate to the operands of a min or max, keeping only those that can decide it.
void add_candidate(Op op, const Expr& candidate, std::vector<Expr>& kept) {
  if (candidate.op() == op) {
    add_candidate(op, candidate[0], kept);
    add_candidate(op, candidate[1], kept);
    return;
  }
  for (Expr& rival : kept) {
    if (const auto difference = gap(candidate, rival)) {
      rival = (*difference < 0) == (op == Op::Min) ? candidate : rival;
      return;
    }
  }
  kept.push_back(candidate);
}

Expr extremum(Op op, const Expr& a, const Expr& b) {
  std::vector<Expr> kept;
  add_candidate(op, a, kept);
  add_candidate(op, b, kept);
  std::ranges::sort(kept, std::greater{});
  Expr result = kept.front();
  for (std::size_t i = 1; i < kept.size(); ++i) {
    result = apply(op, {result, kept[i]});
  }
  return result;
}

/// Moves into the one min or max of a sum the terms that recur there, and so may cancel. The others
/// stay outside, where their strides show.
Expr sum(const Linear& form) {
  const auto holds_extremum = [](const auto& term) { return is_extremum(term.first.op()); };
  if (std::ranges::count_if(form.terms, holds_extremum) != 1 || !is_modest(form)) {
    return to_expr(form);
  }
  const Expr& choice = std::ranges::find_if(form.terms, holds_extremum)->first;
  const std::int64_t scale = form.terms.at(choice);
  Linear inside{{}, form.offset};
  Linear outside;
  for (const auto& entry : form.terms) {
    bool recurs = false;
    for_each(choice, [&](const Expr& part) { recurs = recurs || part == entry.first; });
    (recurs ? inside : outside).terms.insert(entry);
  }
  inside.terms.erase(choice);
  if (inside.terms.empty() || !is_modest(linear(choice[0])) || !is_modest(linear(choice[1]))) {
    return to_expr(form);
  }
  const auto shifted = [&](const Expr& operand) {
    return simplify(operand * scale + to_expr(inside));
  };
  const bool is_min = (choice.op() == Op::Min) == (scale > 0);
  const Expr merged = extremum(is_min ? Op::Min : Op::Max, shifted(choice[0]), shifted(choice[1]));
  return to_expr(linear(to_expr(outside) + merged));
}

/// Takes the multiples of a positive divisor out of a quotient or a remainder.
Expr divided(Op op, const Expr& dividend, std::int64_t divisor) {
  const Linear form = linear(dividend);
  if (!is_modest(form) || !is_modest(divisor)) {
    return apply(op, {dividend, divisor});
  }
  Linear whole;
  Linear rest;
  for (const auto& [term, scale] : form.terms) {
    if (scale % divisor == 0) {
      whole.terms.emplace(term, scale / divisor);
    } else {
      rest.terms.emplace(term, scale);
    }
  }
  rest.offset = (form.offset % divisor + divisor) % divisor;
  whole.offset = (form.offset - rest.offset) / divisor;
  const Expr part = apply(op, {to_expr(rest), divisor});
  return op == Op::Mod ? part : to_expr(linear(to_expr(whole) + part));
}

/// For a pure operation on int64 operands that are already simplified.
Expr simplify_integer(const Expr& expr) {
  switch (expr.op()) {
  case Op::Neg:
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    return sum(linear(expr));
  case Op::FloorDiv:
  case Op::Mod: {
    const std::int64_t divisor = expr[1].as_integer().value_or(0);
    return divisor > 0 ? divided(expr.op(), expr[0], divisor) : expr;
  }
  case Op::Min:
  case Op::Max:
    return extremum(expr.op(), expr[0], expr[1]);
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le: {
    const auto difference = gap(expr[0], expr[1]);
    return difference ? apply(expr.op(), {*difference, 0}) : expr;
  }
  default:
    return expr;
  }
}

} // namespace

Linear linear(const Expr& expr) {
  Linear form;
  accumulate(form, expr, 1);
  return form;
}

Expr to_expr(const Linear& form) {
  Expr result = 0;
  for (const auto& [term, scale] : form.terms) {
    result = scale > 0 ? result + scale * term : result;
  }
  const bool offset_leads = result.op() == Op::Constant;
  result = offset_leads ? form.offset : result;
  for (const auto& [term, scale] : form.terms) {
    if (scale < 0) {
      const Expr magnitude = multiply_add(0, scale, -1) * term;
      result = result.as_integer() == 0 ? -magnitude : result - magnitude;
    }
  }
  if (offset_leads) {
    return result;
  }
  return form.offset < 0 ? result - multiply_add(0, form.offset, -1) : result + form.offset;
}

std::optional<Expr> stride_of(const Expr& expr, std::string_view name) {
  if (!mentions(expr, name)) {
    return Expr(0);
  }
  if (expr.op() == Op::Symbol) {
    return Expr(1);
  }
  if (expr.op() == Op::Mul) {
    const std::size_t varying = mentions(expr[0], name) ? 0 : 1;
    const Expr& factor = expr[1 - varying];
    const auto inner = stride_of(expr[varying], name);
    if (inner && factor.is_pure() && !mentions(factor, name)) {
      return simplify(*inner * factor);
    }
  } else if (expr.op() == Op::Add || expr.op() == Op::Sub || expr.op() == Op::Neg) {
    std::vector<Expr> strides;
    for (const Expr& operand : expr.operands()) {
      const auto stride = stride_of(operand, name);
      if (!stride) {
        return std::nullopt;
      }
      strides.push_back(*stride);
    }
    return simplify(expr.with_operands(std::move(strides)));
  }
  return std::nullopt;
}

Expr simplify(const Expr& expr) {
  return rewrite(expr, [](const Expr& part) {
    const bool on_indices =
        part.is_pure() && !part.operands().empty() && part[0].type() == Type::Int64;
    return on_indices ? simplify_integer(part) : part;
  });
}

Block simplify(const Block& block) {
  return rewrite_expressions(block, [](const Expr& expr) { return simplify(expr); });
}

std::optional<std::int64_t> evident_maximum(const Expr& expr) {
  if (expr.op() == Op::Constant) {
    return expr.as_integer();
  }
  if (!is_ufunc(expr.op()) || expr.operands().size() != 2) {
    return std::nullopt;
  }
  const auto a = evident_maximum(expr[0]);
  const auto b = evident_maximum(expr[1]);
  const auto fixed = expr[1].as_integer();
  if (expr.op() == Op::Min && (!a || !b)) {
    return a ? a : b;
  }
  if (expr.op() == Op::Mod && fixed && *fixed > 0) {
    return *fixed - 1;
  }
  const bool grows_with_both = is_extremum(expr.op()) || expr.op() == Op::Add;
  const bool grows_with_first =
      fixed && (expr.op() == Op::Sub || (expr.op() == Op::FloorDiv && *fixed > 0));
  if (a && b && (grows_with_both || grows_with_first)) {
    return apply(expr.op(), {*a, *b}).as_integer();
  }
  return std::nullopt;
}

Expr trip_count(const Loop& loop) {
  return simplify(ceil_div(loop.end - loop.begin, loop.step));
}

std::optional<std::int64_t> most_trips(const Loop& loop) {
  return evident_maximum(trip_count(loop));
}

} // namespace weir::ir
