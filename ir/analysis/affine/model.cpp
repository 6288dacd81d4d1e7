#include "ir/analysis/affine/model.hpp"

#include <algorithm>
#include <bit>
#include <climits>

namespace weir::ir::affine {
namespace {

const Form zero;

Formula range_of(Type type, const Form& self) {
  const int bits = type == Type::Bool ? 1 : CHAR_BIT * bytes(type);
  const std::int64_t count = std::int64_t{1} << bits;
  const std::int64_t least = is_signed(type) ? -count / 2 : 0;
  return at_most(zero + least, self) & below(self, zero + (least + count));
}

Formula least_of(const Form& a, const Form& b, const Form& self) {
  return at_most(self, a) & at_most(self, b) & any_of({equal(self, a), equal(self, b)});
}

Formula greatest_of(const Form& a, const Form& b, const Form& self) {
  return least_of(-1 * a, -1 * b, -1 * self);
}

/// Multiplying by a `step` that is not negative keeps the order of `a` and `b`, and parts them by
/// at least that step.
Formula keeps_order(const Form& step, const Form& a, const Form& a_times, const Form& b,
                    const Form& b_times) {
  return any_of({below(step, zero), equal(a, b) & equal(a_times, b_times),
                 below(a, b) & at_most(a_times + step, b_times),
                 below(b, a) & at_most(b_times + step, a_times)});
}

/// Places `product`, which is `a * step`, among the multiples of `step` near zero.
Formula is_multiple(const Form& step, const Form& a, const Form& product) {
  Formula formula;
  for (const std::int64_t near : {0, 1, -1}) {
    formula &= keeps_order(step, a, product, zero + near, near * step);
  }
  return formula;
}

/// The power of two by which this shift divides, or of which this mask takes the remainder.
std::optional<std::int64_t> divisor_of_bits(const Expr& expr) {
  constexpr std::int64_t max_shift = 56;
  const std::int64_t operand = modest_constant(expr[1]).value_or(-1);
  if (operand >= 0 && expr.op() == Op::ShiftRight && operand <= max_shift) {
    return std::int64_t{1} << operand;
  }
  if (operand >= 0 && expr.op() == Op::BitAnd &&
      std::has_single_bit(static_cast<std::uint64_t>(operand) + 1)) {
    return operand + 1;
  }
  return std::nullopt;
}

} // namespace

Formula Model::holds(const Expr& condition) {
  begin_call(condition);
  return formula(condition, true);
}

Form Model::value(const Expr& expr) {
  begin_call(expr);
  return form(expr);
}

void Model::begin_call(const Expr& expr) {
  impure_.clear();
  names_ |= expr.names();
}

Formula Model::formula(const Expr& condition, bool truth) {
  switch (condition.op()) {
  case Op::Constant:
    return condition.value().truth() == truth ? Formula{} : below(zero, zero);
  case Op::Not:
    return formula(condition[0], !truth);
  case Op::And:
  case Op::Or: {
    Formula a = formula(condition[0], truth);
    Formula b = formula(condition[1], truth);
    return (condition.op() == Op::And) == truth ? std::move(a) & std::move(b)
                                                : any_of({std::move(a), std::move(b)});
  }
  default:
    break;
  }
  if (compares_integers(condition)) {
    return comparison(condition.op(), cast(Type::Int64, condition[0]),
                      cast(Type::Int64, condition[1]), truth);
  }
  const Form flag = variable({condition});
  return truth ? below(zero, flag) : at_most(flag, zero);
}

Formula Model::comparison(Op op, const Expr& a, const Expr& b, bool truth) {
  if (op == Op::Lt || op == Op::Le) {
    const std::int64_t gap = op == Op::Lt ? 1 : 0;
    return truth ? ordered(a, b, gap) : ordered(b, a, 1 - gap);
  }
  // A loop's stride needs no variable for the remainder.
  const std::int64_t stride = a.op() == Op::Mod ? modest_constant(a[1]).value_or(0) : 0;
  const Form left = stride == 0 ? form(a) : form(a[0]) - stride * form(floor_div(a[0], a[1]));
  const Form right = form(b);
  return (op == Op::Eq) == truth ? equal(left, right)
                                 : any_of({below(left, right), below(right, left)});
}

/// `a + gap <= b`. The usual bounds of a loop need neither a variable nor a choice.
Formula Model::ordered(const Expr& a, const Expr& b, std::int64_t gap) {
  if (b.op() == Op::Min) {
    Formula first = ordered(a, b[0], gap);
    return std::move(first) & ordered(a, b[1], gap);
  }
  if (a.op() == Op::Max) {
    Formula first = ordered(a[0], b, gap);
    return std::move(first) & ordered(a[1], b, gap);
  }
  const Form left = form(a);
  return at_most(left + gap, form(b));
}

Form Model::form(const Expr& expr) {
  if (expr.op() == Op::Symbol) {
    return variable({expr});
  }
  Form sum;
  for (const auto& [monomial, coefficient] : expand(*program_, expr).terms) {
    sum = std::move(sum) + coefficient * variable(monomial);
  }
  return sum;
}

Form Model::variable(const Monomial& monomial) {
  if (monomial.empty()) {
    return zero + 1;
  }
  auto& numbers = std::ranges::all_of(monomial, &Expr::is_pure) ? pure_ : impure_;
  const auto [entry, is_new] = numbers.try_emplace(monomial, variables_.size());
  const std::size_t number = entry->second;
  Form self = Form::variable(number);
  if (is_new) {
    variables_.push_back({.meaning = monomial.front()}); // its definition may add others
    Variable defined =
        monomial.size() == 1 ? define(monomial.front(), self) : define_product(monomial, self);
    variables_[number] = std::move(defined);
  }
  return self;
}

Variable Model::define(const Expr& factor, const Form& self) {
  const auto exactly = [&](Formula definition) {
    return Variable{factor, std::move(definition), true};
  };
  if (factor.type() == Type::Bool) {
    return {factor};
  }
  switch (factor.op()) {
  case Op::Symbol:
    return exactly(is_of_sizes(*program_, factor) ? at_most(zero, self) : Formula{});
  case Op::Checked:
    return {factor, at_most(zero, self) & below(self, form(factor[1]))};
  case Op::Cast:
    if (factor[0].type() == Type::Bool) {
      return exactly(equal(self, form(select(factor[0], 1, 0))));
    }
    return {factor, is_narrow(factor[0].type()) ? range_of(factor[0].type(), self) : Formula{}};
  case Op::Min:
  case Op::Max: {
    const Form a = form(factor[0]);
    const Form b = form(factor[1]);
    return exactly(factor.op() == Op::Min ? least_of(a, b, self) : greatest_of(a, b, self));
  }
  case Op::Abs: {
    const Form a = form(factor[0]);
    const bool may_wrap = expand(*program_, factor[0]).wild;
    return may_wrap ? Variable{factor} : exactly(greatest_of(a, -1 * a, self));
  }
  case Op::Select: {
    const Form a = form(factor[1]);
    const Form b = form(factor[2]);
    return exactly(any_of(
        {formula(factor[0], true) & equal(self, a), formula(factor[0], false) & equal(self, b)}));
  }
  case Op::FloorDiv:
    return define_quotient(factor, self);
  case Op::Mod:
    return define_remainder(factor, self);
  case Op::ShiftRight: {
    const auto divisor = divisor_of_bits(factor);
    return divisor ? exactly(equal(self, form(floor_div(factor[0], *divisor)))) : Variable{factor};
  }
  case Op::BitAnd: {
    if (const auto divisor = divisor_of_bits(factor)) {
      return exactly(equal(self, form(mod(factor[0], *divisor))));
    }
    Variable masked{factor};
    for (const Expr& operand : factor.operands()) {
      const Form mask = form(operand);
      masked.definition &= any_of({below(mask, zero), at_most(zero, self) & at_most(self, mask)});
    }
    return masked;
  }
  default:
    return {factor};
  }
}

Variable Model::define_quotient(const Expr& meaning, const Form& self) {
  const Expr& dividend = meaning[0];
  const Expr& divisor = meaning[1];
  const Form x = form(dividend);
  if (const std::int64_t step = modest_constant(divisor).value_or(0); step != 0) {
    const std::int64_t sign = step > 0 ? 1 : -1;
    const Form rest = sign * (x - step * self);
    return {meaning, at_most(zero, rest) & below(rest, zero + sign * step), true};
  }
  const Form step = form(divisor);
  const Form whole = x - form(mod(dividend, divisor));
  Formula definition = is_multiple(step, self, whole);
  if (const auto terms = expand(*program_, divisor).terms;
      terms.size() == 1 && terms.begin()->second == 1) {
    Monomial factors = terms.begin()->first;
    factors.insert(std::ranges::upper_bound(factors, meaning), meaning);
    definition &= equal(whole, variable(factors));
  }
  return {meaning, any_of({at_most(step, zero), std::move(definition)})};
}

Variable Model::define_remainder(const Expr& meaning, const Form& self) {
  const Expr& dividend = meaning[0];
  const Expr& divisor = meaning[1];
  const Form quotient = form(floor_div(dividend, divisor));
  if (const std::int64_t step = modest_constant(divisor).value_or(0); step != 0) {
    return {meaning, equal(self, form(dividend) - step * quotient), true};
  }
  const Form step = form(divisor);
  return {meaning, any_of({at_most(step, zero), at_most(zero, self) & below(self, step)})};
}

/// Relates the product to each other one that differs in one factor. That is what it takes to see
/// that `i * M + j` stays below `N * M`, and differs from row to row.
Variable Model::define_product(const Monomial& factors, const Form& self) {
  Variable product{.meaning = 1};
  for (std::size_t position = 0; position < factors.size(); ++position) {
    product.meaning = product.meaning * factors[position];
    Monomial others = factors;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(position));
    const Form factor = variable({factors[position]});
    const Form step = variable(others);
    product.definition &= is_multiple(step, factor, self);
    if (std::ranges::all_of(others, &Expr::is_pure)) {
      auto& known = multiples_[others];
      for (const auto& [other, other_times] : known) {
        product.definition &= keeps_order(step, factor, self, other, other_times);
      }
      known.emplace_back(factor, self);
    }
  }
  return product;
}

bool compares_integers(const Expr& condition) {
  if (!is_comparison(condition.op())) {
    return false;
  }
  return condition[0].type() == Type::Int64 || is_narrow(condition[0].type());
}

Substitution symbols_at(const Model& model, const Point& point) {
  Substitution values;
  for (std::size_t v = 0; v < point.size(); ++v) {
    const Expr& meaning = model.variables()[v].meaning;
    const bool widens = meaning.op() == Op::Cast && is_narrow(meaning[0].type());
    const Expr& named = widens ? meaning[0] : meaning;
    if (named.op() == Op::Symbol && is_integer(named.type())) {
      values.emplace(named.name(), cast(named.type(), point[v]));
    }
  }
  return values;
}

bool is_genuine(const Model& model, const Point& point) {
  const Substitution values = symbols_at(model, point);
  for (std::size_t v = 0; v < point.size(); ++v) {
    const Expr& meaning = model.variables()[v].meaning;
    const auto truth = substitute(meaning, values).as_integer();
    const bool is_flag = meaning.type() == Type::Bool;
    if (truth && *truth != (is_flag ? static_cast<std::int64_t>(point[v] > 0) : point[v])) {
      return false;
    }
  }
  return true;
}

} // namespace weir::ir::affine
