// The loops around a rule, and how they run. This is all that differs between a CPU and a GPU.
//
// A *tile* is a few lines that go through their passes together, one to a lane, with buffers of
// their own: a vector or several on a CPU, and a block on a GPU. Its loops over lanes are
// *pending*: every nest in the tile has them innermost, and every buffer has them as dimensions.
#pragma once

#include "transforms/dft/numbers.hpp"
#include "transforms/dft/recipe.hpp"
#include "transforms/dft/statements.hpp"

namespace weir::transforms::dft {

/// How lines are dealt to lanes.
struct Tiling {
  std::int64_t lanes = 1;
  std::int64_t vectors = 1;
  /// For 128-bit blocks of this many reals, which part interleaved numbers most cheaply if the
  /// lanes are out of order. With 0 they are in order.
  std::int64_t block = 0;

  /// Which of a vector's lines a lane takes, and which lane takes a line.
  template <class Index>
  Index line_of(const Index& lane) const {
    const std::int64_t half = block / 2;
    return block == 0 ? lane
                      : floor_div(lane, block) * half + mod(lane, half) +
                            mod(floor_div(lane, half), 2) * (lanes / 2);
  }
  ir::Expr lane_of(const ir::Expr& line) const;
};

Tiling tiling_of(const Recipe& recipe, ir::Type precision, bool is_interleaved);

/// Where a lane stands.
struct Lane {
  ir::Expr vector;
  ir::Expr lane;
  ir::Expr line;
  ir::Expr exists;
};

class Scope {
public:
  template <class... Arguments>
  using Body = std::function<ir::Block(const Scope&, const Arguments&...)>;

  Scope(Builder& builder, const Recipe& recipe, ir::Type precision, std::vector<Span> pending,
        bool may_thread);

  Builder& builder() const { return *builder_; }
  const Recipe& recipe() const { return *recipe_; }
  ir::Type real() const { return real_; }
  ir::Type complex() const { return complex_type(real_); }
  ir::Type input_type(Kind kind) const { return reads_reals(kind) ? real() : complex(); }
  ir::Type output_type(Kind kind) const { return writes_reals(kind) ? real() : complex(); }
  bool in_tile() const { return lane_.has_value(); }
  /// The run for an end whose elements are adjacent.
  std::int64_t run_of(ir::Type element) const;
  /// Of one element of a buffer, with all its lanes.
  std::int64_t point_bytes() const;

  /// The same loops, for a transform within the one at hand.
  Scope following(const Recipe& recipe) const;

  /// On a CPU, opens the pending loops, which take the threads if `threaded`.
  ir::Block open(bool threaded, const Body<>& body) const;
  /// Opens the pending loops, and one over tiles of `count` lines.
  ir::Block tiles(const ir::Expr& count, const Tiling& tiling, const Body<Lane>& body) const;
  /// A loop within a tile. On a GPU it stays pending, and neighbouring threads differ in the latest
  /// one that `is_adjacent`, or else in the earliest.
  ir::Block repeat(std::string_view hint, const ir::Expr& count, bool is_adjacent,
                   const Body<ir::Expr>& body) const;
  /// Opens all that is pending around code that moves data between these ends.
  ir::Block innermost(const Source& in, const Sink& out,
                      const std::function<void(Statements&)>& write) const;

  /// Declares in the block a buffer for each pending iteration, and gives its elements.
  Read buffer(ir::Block& block, std::string_view hint, ir::Type type, std::int64_t count) const;
  /// The same outside a tile, with this shape and layout.
  Formula array(ir::Block& block, std::string_view hint, ir::Type type, const Indices& shape,
                const ir::Layout& layout) const;

private:
  ir::Block around(const std::vector<Span>& spans, ir::Block body, ir::Placement placement) const;
  ir::Block on_threads(const std::vector<Span>& spans, const ir::Block& body) const;
  Formula declare(ir::Block& block, ir::Container array, std::vector<Span> before,
                  std::vector<Span> after) const;

  Builder* builder_;
  const Recipe* recipe_;
  ir::Type real_;
  /// Outermost first, and without the lane.
  std::vector<Span> pending_;
  std::optional<Span> lane_;
  bool may_thread_;
};

} // namespace weir::transforms::dft
