// An odd length as a product with the matrix of roots, in loops: for primes too long for a codelet.
#pragma once

#include "transforms/dft/scope.hpp"

namespace weir::transforms::dft {

/// Past this, a convolution is so much faster as to be worth the accuracy that it loses.
inline constexpr std::int64_t longest_dense = 89;

constexpr bool is_dense(std::int64_t radix) {
  return radix % 2 == 1 && radix > 31 && radix <= longest_dense;
}

/// Element (k, j) of the matrix, which is square and of order n / 2. It serves both directions.
ir::Expr dense_root(const ir::Expr& k, const ir::Expr& j, const ir::Expr& n);

/// In a tile. The buffer `work` has room for n numbers. The length may be a symbol.
ir::Block dense(const Scope& scope, const ir::Expr& n, int sign, const Formula& matrix,
                const Source& work, const Sink& to_work, const Source& in, const Sink& out);

} // namespace weir::transforms::dft
