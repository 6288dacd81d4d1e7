// What a GPU does that no graph can say. Lowering writes each as a Let with a name that no program
// can have, so that the later passes carry it along like any other node.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

enum class Intrinsic : std::uint8_t {
  /// All threads of the block meet. If the value is not 0 in any of them, they all leave.
  Barrier,
  /// The body's copies read in the lane whose number is this one's xor the value.
  Exchange,
  /// The body's copies from arrays bring device memory to the host.
  Fetch,
  /// The body copies the first element of a thread's array, and stands for a copy of all of it.
  WideLoad,
  WideStore,
  /// The body's checks record their fault, but do not leave.
  Record,
  /// The body adds products of scalars to a tile of 2 by 2, and stands for the tensor cores' sums
  /// of such products from across the warp.
  WarpProduct,
  /// The host fetches the counts of all streams, and grows those that have overflowed. The body's
  /// assignment stands for whether any has.
  Tally,
  /// The body starts and ends with a barrier. It pushes to shared memory, at most so many values to
  /// each stream, and the block then passes them on.
  Outboxes,
};

ir::Node intrinsic(Intrinsic kind, ir::Expr value, ir::Block body, const ir::Location& where);
std::optional<Intrinsic> intrinsic_of(const ir::Node& node);

ir::Node barrier(const ir::Expr& leave = ir::boolean(false));

/// The bool symbol that says whether any kernel of this call has failed.
inline constexpr std::string_view failure_flag = "(has failed)";

} // namespace weir::codegen::gpu
