// What the analyses share: choosing the facts of a context, and handing them to the solver.
#pragma once

#include "ir/analysis/affine/solver.hpp"
#include "ir/context.hpp"

namespace weir::ir {

// Contexts that `Context::inside` does not give.

/// Where an operand is evaluated, given the first one: And, Or and Select may skip the others.
Context operand_context(const Context& context, Op op, const Expr& first, std::size_t position);

/// Rebuilds an expression from its operands' images, each made in its own context.
Expr map_operands(const Context& context, const Expr& expr,
                  const std::function<Expr(const Context&, const Expr&)>& rule);

/// Where the next node stands: past `if c: continue`, c is false.
Context context_after(const Context& context, const Node& node);

// Facts.

/// The first and last index, if this is the `fact_of` a loop that may run.
std::optional<std::pair<Expr, Expr>> ends_of(const Fact& fact);

/// The facts of `context` that `shared`, which it extends, lacks.
std::vector<Fact> facts_beyond(const Context& shared, const Context& context);

/// The loop indices and Lets that the facts introduce.
std::vector<std::string> symbols_of(std::span<const Fact> facts);

/// Pure facts that say exactly when, and with what symbols, `uses` are reached. There are none if
/// that depends on data.
std::optional<std::vector<Fact>> certain_facts(std::span<const Fact> facts,
                                               std::span<const Expr> uses);

/// With each Checked replaced by its index, which is its value unless the call faults.
Expr without_checks(const Expr& expr);

// Formulas.

/// What the facts say of their symbols. Conditions on data may go either way.
affine::Formula assume(affine::Model& model, std::span<const Fact> facts);

/// The facts and requirements that bear on what the model has seen so far, or on `more` names.
affine::Formula assume_relevant(affine::Model& model, const Context& context, NameFilter more = 0);

/// The terms of a condition with positive and with negative coefficients, as `right <= left`.
struct Sides {
  Expr left;
  Expr right;
};
Sides sides_of(const Linear& form);

Expr to_expr(const affine::Piece& piece);
Expr to_expr(const affine::Shadow& shadow);

/// "N = 2, i = 0", for those of the names that have a value.
std::string describe_values(const Substitution& values, std::span<const std::string> names);

/// The sizes, then the scalar parameters.
std::vector<std::string> input_symbols(const Program& program);

} // namespace weir::ir
