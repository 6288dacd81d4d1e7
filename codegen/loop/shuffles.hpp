// Networks of shuffles that rearrange the elements of some vectors into others.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::loop {

/// One element of a list of vectors.
struct Place {
  int vector;
  int lane;
};

/// The vector of the elements in those places. The sources may be used more than once.
Value assemble(std::span<const Value> sources, std::span<const Place> places);
/// How many shuffles that takes: one for up to two sources, and one for each further source.
int shuffles_to_assemble(std::span<const Place> places);

/// Gives a variable that holds the value.
using Keep = std::function<Value(Value)>;

// Transpositions, between one record for each lane and one vector for each field. A record is a
// vector too, of a power of two fields and no more than there are lanes. Each field takes
// log2(fields) shuffles.

std::vector<Value> to_fields(std::vector<Value> records, const Keep& keep);
std::vector<Value> to_records(std::vector<Value> fields, const Keep& keep);

} // namespace weir::codegen::loop
