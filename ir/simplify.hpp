// Index arithmetic in a normal form, found without any knowledge of the symbols.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

/// An int64 expression as `offset + sum of coefficient * term`. No term is a sum or a constant.
struct Linear {
  std::map<Expr, std::int64_t> terms;
  std::int64_t offset = 0;
};

Linear linear(const Expr& expr);
Expr to_expr(const Linear& form);

/// The pure `stride` for which `expr` is `rest + stride * name`, where neither mentions `name`.
std::optional<Expr> stride_of(const Expr& expr, std::string_view name);

/// Collects terms, cancels, and decides what constant differences decide:
/// `min(t + 4, N) - t` becomes `min(N - t, 4)`. Arithmetic on data and on floats keeps its shape.
Expr simplify(const Expr& expr);
Block simplify(const Block& block);

/// A constant that the form of a simplified expression shows it never exceeds: 4 for the above.
std::optional<std::int64_t> evident_maximum(const Expr& expr);

/// The loop's number of iterations, simplified. Zero or negative if there are none.
Expr trip_count(const Loop& loop);
/// The evident maximum of that.
std::optional<std::int64_t> most_trips(const Loop& loop);

} // namespace weir::ir
