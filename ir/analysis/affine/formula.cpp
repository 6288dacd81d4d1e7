#include "ir/analysis/affine/formula.hpp"

#include <algorithm>
#include <iterator>

namespace weir::ir::affine {

Form Form::variable(std::size_t number) {
  Form form{.coefficients = std::vector<std::int64_t>(number + 1)};
  form.coefficients.back() = 1;
  return form;
}

Form operator+(Form a, const Form& b) {
  a.coefficients.resize(std::max(a.coefficients.size(), b.coefficients.size()));
  for (std::size_t v = 0; v < b.coefficients.size(); ++v) {
    a.coefficients[v] += b.coefficients[v];
  }
  a.offset += b.offset;
  return a;
}

Form operator+(Form a, std::int64_t b) {
  a.offset += b;
  return a;
}

Form operator-(Form a, const Form& b) {
  return -1 * (-1 * std::move(a) + b);
}

Form operator*(std::int64_t scale, Form a) {
  for (std::int64_t& coefficient : a.coefficients) {
    coefficient *= scale;
  }
  a.offset *= scale;
  return a;
}

Formula& Formula::operator&=(Formula other) {
  std::ranges::move(other.constraints, std::back_inserter(constraints));
  std::ranges::move(other.choices, std::back_inserter(choices));
  return *this;
}

Formula operator&(Formula a, Formula b) {
  a &= std::move(b);
  return a;
}

Formula any_of(Formula::Choice alternatives) {
  Formula formula;
  formula.choices.push_back(std::move(alternatives));
  return formula;
}

Formula at_most(const Form& a, const Form& b) {
  return {.constraints = {{.form = b - a}}};
}

Formula below(const Form& a, const Form& b) {
  return {.constraints = {{.form = b - a + -1}}};
}

Formula equal(const Form& a, const Form& b) {
  return {.constraints = {{.form = b - a, .is_equality = true}}};
}

bool holds_at(const Constraint& constraint, const Point& point) {
  __int128_t value = constraint.form.offset;
  for (std::size_t v = 0; v < constraint.form.coefficients.size(); ++v) {
    value += static_cast<__int128_t>(constraint.form.coefficients[v]) * point[v];
  }
  return constraint.is_equality ? value == 0 : value >= 0;
}

bool holds_at(const Formula& formula, const Point& point) {
  const auto holds = [&](const auto& part) { return holds_at(part, point); };
  return std::ranges::all_of(formula.constraints, holds) &&
         std::ranges::all_of(formula.choices, holds);
}

bool holds_at(const Formula::Choice& choice, const Point& point) {
  return std::ranges::any_of(choice, [&](const Formula& part) { return holds_at(part, point); });
}

} // namespace weir::ir::affine
