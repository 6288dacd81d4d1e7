// Cuts an array's positions, taken in C order, into blocks of one length.
#pragma once

#include "frontend/arrays/store.hpp"

namespace weir::frontend {

Expr block_count(Builder& builder, const Shape& shape);
bool is_one_block(const Shape& shape);

/// As `emit_nest`, for the positions in one block. A block may begin and end within a row, so it
/// has the same elements however the axes are merged.
void emit_block(Builder& builder, const std::string& stem, const Shape& shape, const Expr& block,
                const NestBody& body, Order order);

} // namespace weir::frontend
