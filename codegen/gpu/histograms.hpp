// Keeps the contended updates of small arrays, at indices from data, in shared memory.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// A block's own copy of an array that its kernel only updates, and in one way.
///
///                                   H_own[:] = 0
///     for i in threads[tile]:       for i in threads[tile]:
///         H[b[i]] += 1        ->        H_own[b[i]] += 1
///                                   H[:] += H_own
class Histogram {
public:
  /// `tile` is the code of one iteration of a Block loop. The copies share a fixed room.
  static std::vector<Histogram> find(const ir::Block& tile, const ir::Context& context,
                                     Names& names);

  /// Whether the array is small enough. For a symbolic shape, only the host can tell.
  ir::Expr fits() const { return ir::le(bins_, copy_.shape.front()); }
  /// How many tiles may update the copy before it must be merged.
  std::int64_t most_tiles() const { return most_tiles_; }

  const ir::Container& copy() const { return copy_; }
  ir::Block redirect(const ir::Block& block) const;
  /// Each is what one of a block's threads does.
  ir::Block clear(const ir::Expr& thread, int threads, Names& names) const;
  ir::Block merge(const ir::Expr& thread, int threads, Names& names) const;

private:
  ir::Wcr own_wcr() const;
  ir::Expr own_identity() const;
  ir::Block for_own_bins(const ir::Expr& bin, const ir::Expr& thread, int threads,
                         ir::Node::Kind node) const;

  ir::Container array_;
  ir::Op op_ = ir::Op::Add;
  ir::Expr bins_;
  ir::Container copy_;
  std::int64_t most_tiles_ = UINT32_MAX;
};

} // namespace weir::codegen::gpu
