// The element-wise work that turns one transform into another.
//
// A stage is a little graph over abstract arrays. Its lengths may be symbols, so one definition
// serves both the passes that are compiled with Weir and the programs derived for one size, where
// it joins a neighbouring pass if its form allows.
#pragma once

#include "transforms/dft/scope.hpp"

namespace weir::transforms::dft {

/// What a stage's formulas are made of.
struct Terms {
  ir::Type input;
  ir::Type output;
  /// The length of the rule's transform, and that of the one that it turns to.
  ir::Expr n;
  ir::Expr m;

  ir::Expr weight;
  ir::Expr k = ir::symbol(".k");

  ir::Expr in(const ir::Expr& j) const { return memlet(".in", input, {j}); }
  ir::Expr out(const ir::Expr& j) const { return memlet(".out", output, {j}); }
  /// From the stage's table.
  ir::Expr factor(const ir::Expr& j) const { return memlet(".factor", complex(), {j}); }
  /// The j-th power of the generator of a prime n.
  ir::Expr order(const ir::Expr& j) const;
  /// Two numbers that a line carries past its transforms.
  ir::Expr side(const ir::Expr& j) const { return memlet(".side", complex(), {j}); }

  ir::Type complex() const { return complex_type(real_type(input)); }
  /// A real as a complex number.
  ir::Expr widened(const ir::Expr& x) const { return cast(complex(), x); }
};

/// The writes for each k from `begin` up to `end`.
struct Piece {
  ir::Expr begin;
  ir::Expr end;
  std::vector<ir::Write> writes;
};
using Pieces = std::vector<Piece>;

struct Stage {
  enum Trait : std::uint8_t {
    ReadsReals = 1,
    WritesReals = 2,
    /// Its pieces write just `out(k)`, in order, or else no `out`. So it can join a first pass.
    Pulls = 4,
    /// Its pieces read just `in(k)`, or else no `in`. So it can join a last pass.
    Pushes = 8,
    /// It uses `order` and `side`.
    Permutes = 16,
    /// Its input may lie where its output does.
    Overwrites = 32,

  };

  std::string_view name;
  unsigned traits;
  Pieces (*define)(const Terms&);

  bool has(Trait trait) const { return (traits & trait) != 0; }
  Terms terms(ir::Type real, ir::Expr n, ir::Expr m, ir::Expr weight) const;
};

/// What stands for a stage's other arrays.
struct Tables {
  Read factor{};
  Read order{};
  Read side{};
  Sink to_side{};

  /// The formula at this k, reading through `in`.
  ir::Expr bind(const ir::Expr& formula, const ir::Expr& k, const Read& in) const;
};

/// As loops of their own: within a tile, or else with the lanes along the line.
ir::Block run_pieces(const Scope& scope, const Pieces& pieces, const Tables& tables,
                     const Source& in, const Sink& out);
ir::Block copy(const Scope& scope, ir::Type type, const ir::Expr& count, const Source& in,
               const Sink& out);

/// The stage's results as a source, or its input as a sink. The pieces that cannot join remain.
Source pulled(Pieces& pieces, const Tables& tables, const Source& in);
Sink pushed(Pieces& pieces, const Tables& tables, const Sink& out);

} // namespace weir::transforms::dft
