// The small functions that kernels call for atomics, pushes, shuffles, locks and wide accesses.
#pragma once

#include "codegen/cpp/helpers.hpp"
#include "codegen/cuda/spellings.hpp"

namespace weir::codegen::cuda {

extern const cpp::Dialect device_dialect;

// Each gives a function's name, and has `helpers` define it. The atomics return the old value.

/// `(place, update)`, where `update` maps the old value to the new.
std::string atomic_update(cpp::Helpers& helpers, ir::Type type);
/// `(place, operand)`, if the hardware can combine the two by `op`.
std::optional<std::string> native_atomic(cpp::Helpers& helpers, const Spellings& spellings,
                                         ir::Op op, ir::Type type);
/// `(place, expected, value)`, if the hardware compares as the type does.
std::optional<std::string> native_compare_and_swap(cpp::Helpers& helpers, ir::Type type);
/// `(place)`
std::string atomic_load(cpp::Helpers& helpers, ir::Type type);
/// `(inlet, active lanes, value)`, where a pair of reals may stand for the value.
std::string push(cpp::Helpers& helpers, const Spellings& spellings, ir::Type type, bool is_pair);
/// `(status, place, body)`
std::string locked_call(cpp::Helpers& helpers, const Spellings& spellings);
/// `(value, distance)`
std::string exchange(cpp::Helpers& helpers, const Spellings& spellings, ir::Type type);
/// `(thread's array, array, offset)`. An array that is known to be aligned needs less checking.
std::string wide_move(cpp::Helpers& helpers, bool loads, bool is_aligned);
/// `(4 sums, 2 left factors, right factor)`, as in `loop::WarpProduct`.
std::string warp_product(cpp::Helpers& helpers);

/// Defines `open_outbox` and `close_outbox`.
void include_outboxes(cpp::Helpers& helpers);

} // namespace weir::codegen::cuda
