// Reads the lengths of a map's rows before it runs, to tell how much work it is and where.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// The trip counts that the iterations of a loop read from data. The code made here never faults,
/// whatever the data, and only guides choices that cannot change a result.
class RowLengths {
public:
  /// Nothing, if the loop reads none that can be known beforehand. `context` is the loop's.
  static std::optional<RowLengths> find(const ir::Loop& loop, const ir::Context& context,
                                        Names& names);

  /// Whether each row ends where the next starts, at an element of an array that the loop leaves
  /// alone. That array then holds the running sum of the lengths.
  bool have_offsets() const { return offsets_.has_value(); }

  /// The cycles of the whole loop, as a float64. Without offsets that takes a pass over the rows,
  /// so it is just `guess` unless `is_doubtful` holds.
  ir::Expr cycles(const ir::Expr& guess, const ir::Expr& is_doubtful, Prologue& prologue) const;

  /// With offsets: how many iterations hold `part` of so many `parts` of the work. That is none for
  /// 0 and all for `parts`, and never falls as `part` grows, even if the offsets do.
  ir::Expr cut(const ir::Expr& part, const ir::Expr& parts, Prologue& prologue) const;

private:
  struct Offsets {
    ir::Expr begin;
    ir::Expr end;
  };

  RowLengths(const ir::Loop& loop, ir::Context context, Names& names);

  ir::Expr count() const;
  /// The value in the iteration with this number, where an element that does not exist is 0.
  ir::Expr in_row(const ir::Expr& expr, const ir::Expr& number, Prologue& prologue) const;
  ir::Expr cycles_by_offsets(Prologue& prologue) const;

  const ir::Loop* loop_;
  ir::Context context_;
  Names* names_;
  ir::Expr row_cycles_;
  std::optional<Offsets> offsets_;
};

} // namespace weir::codegen
