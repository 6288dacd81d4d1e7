// Ways to deal the pieces of a parallel loop to its threads.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// The pieces are numbered in the order of their iterations, and there are as many for each thread.
class Dealer {
public:
  enum class Way : std::uint8_t {
    /// One piece each.
    Whole,
    /// Round the threads, one way and then back, which evens out a triangle.
    ToAndFro,
    /// Each thread works through a stretch of its own, and then helps with the others' from their
    /// far ends. So claims are cheap, and while the work is even, data stays in one cache from one
    /// nest to the next.
    Stealing,
  };

  /// `threads` and `thread` are symbols. Only stealing takes `pieces_each`, which must be pure.
  Dealer(Way way, ir::Expr threads, ir::Expr thread, const ir::Expr& pieces_each,
         ir::Location where, Names& names);

  ir::Expr pieces() const { return threads_ * pieces_each_; }
  /// The symbol for the piece in hand.
  const ir::Expr& piece() const { return piece_; }
  /// Where a piece starts, if `count` iterations are cut without regard to their work.
  ir::Expr start_of(const ir::Expr& piece, const ir::Expr& count) const;

  /// Runs before the threads start. Its locals must last until they end.
  ir::Block preparation() const;
  /// One thread's part: it runs the block for each of its pieces.
  ir::Block for_own_pieces(const ir::Block& work) const;

private:
  ir::Block stealing(const ir::Block& work) const;
  ir::Block with_piece(const ir::Expr& number, const ir::Block& work) const;
  /// How many pieces of this thread's stretch have been claimed from each end, as two digits.
  ir::Expr claimed(const ir::Expr& owner) const;

  Way way_;
  ir::Expr threads_;
  ir::Expr thread_;
  ir::Expr pieces_each_;
  ir::Location where_;
  Names* names_;
  ir::Expr piece_;
  std::string claimed_;
};

} // namespace weir::codegen
