// Draws into a transform the work around it, so that its data pass through memory once.
#pragma once

#include "transforms/fourier/formulas.hpp"

namespace weir::transforms::fourier {

/// A program with a stand-in where a Dft node was, and without the work that its formulas do.
struct Fusion {
  ir::Program program;
  Formulas formulas;

  /// Of the stand-in.
  ir::Cursor place() const;
};

/// For a Dft node whose length is a positive constant. The formulas take in:
///
/// - the nests that fill a temporary which only they read;
/// - the nests that use each result at most once;
/// - the transforms along the same lines that only such work separates from this one;
/// - a map around them that holds nothing else, as one more axis of the batch.
///
/// If they read what another transform writes, they work in place where they can: a copy, which
/// that one will take in, then precedes them.
Fusion fuse_around(const ir::Cursor& node);

} // namespace weir::transforms::fourier
