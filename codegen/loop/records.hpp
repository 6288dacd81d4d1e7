// Finds the records of a flattened vector loop: elements whose offsets differ by constants.
#pragma once

#include "codegen/passes/varying.hpp"

namespace weir::codegen::loop {

/// A memlet as one whose offset has no constant term, and that term.
struct Field {
  ir::Expr base;
  std::int64_t offset;
};

Field field_of(const ir::Expr& memlet);

/// Joins neighbouring tasklets that use one record, where the second needs nothing from the first,
/// so that its fields can be moved together:
///
///     p[3*i] = a            p[3*i], p[3*i + 1] = a, b
///     p[3*i + 1] = b
ir::Block join_records(const ir::Block& block, const Varying& varying);

} // namespace weir::codegen::loop
