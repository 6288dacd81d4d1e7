// Numbers the blocks of a kernel. A grid has one dimension, so no shape can pass its limits.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// A nest of Parallel loops as one Block loop around one Thread loop. Loops that together walk
/// through whole rows become one, which needs no division and keeps every vector aligned.
ir::Node as_blocks_of_threads(const ir::Node& nest, const ir::Context& context, Names& names);

/// A trip count that the last loop of a nest never exceeds, if one can be found. Where its own
/// varies, as in a triangle, every row is numbered as if it had this one, and the surplus idles.
std::optional<ir::Expr> most_trips(std::span<const ir::Loop> loops);

/// The number of iterations of a nest whose loops all have `most_trips`, idle ones included.
ir::Expr iteration_count(std::span<const ir::Loop> loops);

/// More than any count.
inline constexpr double unbounded = 0x1p64;

/// A bound on the sum of `cost` over the nodes without blocks, as often as the block runs each.
double most_in_a_run(const ir::Block& block, const std::function<double(const ir::Node&)>& cost);

/// The body, with the indices that the nest has in its iteration of this number.
ir::Block in_iteration(const ir::Expr& number, std::span<const ir::Loop> loops, ir::Block body,
                       Names& names);

/// Copies of the loops of `parallel_group`.
std::vector<ir::Loop> group_of(const ir::Node& nest);

} // namespace weir::codegen::gpu
