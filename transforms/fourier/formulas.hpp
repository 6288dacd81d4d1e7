// A Dft node on its way to being derived: its ends are formulas, which grow as work joins them.
#pragma once

#include "ir/dft.hpp"
#include "transforms/dft/lines.hpp"
#include "transforms/fourier/elementwise.hpp"

namespace weir::transforms::fourier {

/// What is left of one Dft node.
struct Stage {
  /// The node's `source_index`, which no other has.
  std::string name;
  ir::Dft::Kind kind;
  /// The element at the position. It may use the result of the stage before.
  ir::Expr input;
};

/// All are in terms of the batch's indices and of the position along a line.
struct Formulas {
  std::int64_t length = 1;
  ir::Type precision = ir::Type::Float64;
  std::vector<ir::Dft::Axis> batch{};
  std::string position{};
  std::vector<Stage> stages{};
  /// They may use the result of the last stage.
  Outputs outputs{};

  /// Stands for a stage's result at the position.
  ir::Expr result_of(const Stage& stage) const;
  std::int64_t inputs() const;
  std::int64_t results() const;
  /// Passes each input, guard, target and value through `rule`.
  Formulas map(const std::function<ir::Expr(const ir::Expr&)>& rule) const;
  std::size_t size() const;
};

/// For a node whose length is a positive constant. Axes of extent 1 are left out.
Formulas formulas_of(const ir::Dft& dft);

/// A nest that is never run, but has the accesses of the formulas, so the analyses can be asked
/// about them. Its outermost loop has the name of the first stage.
///
///     for name, b in map[0:1, 0:B]:
///         for k in map[0:N]: _ = X[b, k]
///         for k in map[0:N]: Y[b, k] = result * H[k]
ir::Node stand_in(const Formulas& formulas, const ir::Location& where);

// Each of these takes the place of the stand-in.

/// Where the last stage's results are written.
ir::Context output_context(const Formulas& formulas, const ir::Context& context);
/// Also drops the guards and choices that the ranges decide.
Formulas simplify(Formulas formulas, const ir::Context& context);
/// Whether each element is written once, and by no line or position but one that may read it.
bool has_independent_lines(const ir::Cursor& place);
/// All the outputs must have one guard.
dft::Lines lines_of(const Formulas& formulas, const ir::Cursor& place);

} // namespace weir::transforms::fourier
