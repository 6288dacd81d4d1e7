// What passes for a CPU tell the translator, and the graph has no node for.
//
// A mark is an ordinary node or local with a name that no program can have, so that the passes in
// between carry it along.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// A store to the scalar of this name prefetches the element stored.
inline constexpr std::string_view prefetch_sink = "(prefetch)";
/// In a Let of this name, vector stores bypass the caches if it is 1.
inline constexpr std::string_view bypass_flag = "(streaming)";
/// A Let whose name begins so has the address of the element that it reads, which need not exist.
inline constexpr std::string_view address_prefix = "(address)";
/// A branch that is seldom taken has an unused local whose name begins so.
inline constexpr std::string_view rare_prefix = "(rare)";

/// What one prefetch brings.
inline constexpr std::int64_t line_bytes = 64;

/// Appends a hint for an element, which need not exist.
void add_prefetch(const ir::Expr& element, const ir::Container& container, ir::Block& out);

/// For the `then` of an If. Both the cost model and the C++ compiler take notice.
ir::Block as_rare(ir::Block branch, Names& names);
bool is_rare(const ir::Block& branch);

} // namespace weir::codegen
