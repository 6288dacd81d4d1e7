// Moves the array elements of a vector loop in rows of adjacent ones, wherever shuffling those is
// cheaper than going lane by lane.
//
// The memlets of one statement whose offsets differ by constants are the fields of a record, of
// which each lane has one. Records that lie side by side are moved in rows as long as a vector:
//
//     x[2*i], x[2*i + 1]          two rows, and one shuffle for each field
//
// Otherwise each lane's record is a row of its own, and the rows are transposed:
//
//     x[n*i], ..., x[n*i + 9]     rows of 8 and of 2, in vectors of 8
//
// No row reaches past the elements that its lanes use, but to complete a pair in an array of pairs.
#pragma once

#include "codegen/loop/values.hpp"

namespace weir::codegen::loop {

/// Loads the rows that these expressions read, and returns `values` with knowledge of them.
Values with_rows_loaded(Values values, std::span<const ir::Expr> reads, Body& out);

struct Store {
  ir::Expr target; // an element of an array
  Value vector;
};

/// Where two of a lane's targets are one element, the later store wins. If there are several
/// stores, no vector may read an array.
void store_vectors(const Values& values, std::vector<Store> stores, Body& out);

} // namespace weir::codegen::loop
