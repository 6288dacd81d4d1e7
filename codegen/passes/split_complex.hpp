// Complex arithmetic as real arithmetic.
#pragma once

#include "ir/expr.hpp"

namespace weir::codegen {

struct Parts {
  ir::Expr re;
  ir::Expr im;
};

/// The only complex expressions left are calls of the C library, such as `real(sqrt(complex(x,
/// y)))`. Small constant powers, of reals too, become products.
class ComplexSplitter {
public:
  /// Gives a real Memlet or Symbol, or part 0 or 1 of a complex one. Indices are already split.
  using Leaf = std::function<ir::Expr(const ir::Expr& leaf, int part)>;
  /// Gives a cheap stand-in for a value that is about to be used more than once.
  using Share = std::function<ir::Expr(const ir::Expr& value)>;

  ComplexSplitter(Leaf leaf, Share share) : leaf_(std::move(leaf)), share_(std::move(share)) {}

  /// For an expression whose own type is not complex.
  ir::Expr real(const ir::Expr& expr);
  Parts parts(const ir::Expr& expr);

private:
  ir::Expr with_real_operands(const ir::Expr& expr);
  ir::Expr from_complex(const ir::Expr& expr);
  Parts shared(const Parts& parts);
  Parts product(const Parts& a, const Parts& b);
  Parts quotient(const Parts& a, const Parts& b);
  Parts power(const Parts& base, const ir::Expr& exponent);
  Parts exponential(const Parts& z);
  Parts library_call(ir::Op op, const std::vector<Parts>& operands);

  Leaf leaf_;
  Share share_;
};

} // namespace weir::codegen
