// Translates expressions into linear formulas.
//
// Whatever is not linear becomes a variable with a definition: a complete one for `min(a, b)` or
// `x // 4`, some true facts for `i * M` or `x % N`, and none for a hash or a value in memory. So a
// formula may have more solutions than its expression, but never fewer.
#pragma once

#include "ir/analysis/affine/formula.hpp"
#include "ir/analysis/affine/polynomial.hpp"

namespace weir::ir::affine {

struct Variable {
  /// An int64, or a bool that is true where the variable is positive.
  Expr meaning;
  Formula definition{};
  /// Whether it is a symbol, or its definition allows only its true value.
  bool exact = false;
};

/// Equal pure expressions share a variable. Memory may change, so expressions that read it share
/// one only within a call.
class Model {
public:
  explicit Model(const Program& program) : program_(&program) {}

  Formula holds(const Expr& condition);
  Form value(const Expr& expr);

  const std::vector<Variable>& variables() const { return variables_; }
  /// Covers the names in all that has been translated.
  NameFilter names() const { return names_; }

private:
  void begin_call(const Expr& expr);

  Formula formula(const Expr& condition, bool truth);
  Formula comparison(Op op, const Expr& a, const Expr& b, bool truth);
  Formula ordered(const Expr& a, const Expr& b, std::int64_t gap);
  Form form(const Expr& expr);
  Form variable(const Monomial& monomial);

  Variable define(const Expr& factor, const Form& self);
  Variable define_quotient(const Expr& meaning, const Form& self);
  Variable define_remainder(const Expr& meaning, const Form& self);
  Variable define_product(const Monomial& factors, const Form& self);

  const Program* program_;
  std::vector<Variable> variables_;
  std::map<Monomial, std::size_t> pure_;
  std::map<Monomial, std::size_t> impure_;
  /// For a monomial m, pairs of the values of some `a` and of `a * m`.
  std::map<Monomial, std::vector<std::pair<Form, Form>>> multiples_;
  NameFilter names_ = 0;
};

/// Whether the condition compares two integers in a way that a Model can follow.
bool compares_integers(const Expr& condition);

/// The values that a solution gives to the integer symbols.
Substitution symbols_at(const Model& model, const Point& point);

/// False if the solution gives some variable a value that its symbols rule out.
bool is_genuine(const Model& model, const Point& point);

} // namespace weir::ir::affine
