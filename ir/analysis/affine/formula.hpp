// Linear constraints on numbered integer variables, joined by "and" and "or".
#pragma once

#include <cstdint>
#include <vector>

namespace weir::ir::affine {

/// `offset + sum of coefficients[v] * variable v`. Missing coefficients are 0.
struct Form {
  std::vector<std::int64_t> coefficients{};
  std::int64_t offset = 0;

  static Form variable(std::size_t number);
};

Form operator+(Form a, const Form& b);
Form operator+(Form a, std::int64_t b);
Form operator-(Form a, const Form& b);
Form operator*(std::int64_t scale, Form a);

/// `form >= 0`, or `form == 0`.
struct Constraint {
  Form form;
  bool is_equality = false;
};

/// Holds if all its constraints do, and one alternative of each choice.
struct Formula {
  using Choice = std::vector<Formula>;

  std::vector<Constraint> constraints{};
  std::vector<Choice> choices{};

  Formula& operator&=(Formula other);
};

Formula operator&(Formula a, Formula b);
Formula any_of(Formula::Choice alternatives);
Formula at_most(const Form& a, const Form& b);
Formula below(const Form& a, const Form& b);
Formula equal(const Form& a, const Form& b);

/// A value for each variable.
using Point = std::vector<std::int64_t>;

bool holds_at(const Constraint& constraint, const Point& point);
bool holds_at(const Formula& formula, const Point& point);
bool holds_at(const Formula::Choice& choice, const Point& point);

} // namespace weir::ir::affine
