// The types and small functions that generated C++ defines for itself, since it includes no header.
#pragma once

#include "codegen/loop/loop_ir.hpp"

#include <set>

namespace weir::codegen::cpp {

/// Each member gives a name, and sees to it that `text()` defines the name.
class Helpers {
public:
  std::string type(loop::Type type);
  /// The function for an operation that no C++ operator does.
  std::string operation(ir::Op op, loop::Type type);
  std::string to_integer(loop::Type from, loop::Type to);
  std::string complex_part(ir::Op op, ir::Type type, int part);
  std::string load(loop::Type type);
  std::string store(loop::Type type);
  std::string stream(loop::Type type);
  std::string broadcast(loop::Type type);
  std::string any(loop::Type type);
  std::string atomic_update(ir::Type type);

  const std::string& text() const { return text_; }

private:
  /// In `pattern`, {name} is `stem` with the type's name, {T} the type, {E} that of its elements,
  /// {U} the unsigned type to compute in, and {n} the number of lanes.
  std::string define(std::string_view stem, loop::Type type, std::string_view pattern);
  std::string lane_by_lane(ir::Op op, loop::Type type);
  std::string vector_function(ir::Op op, loop::Type type);

  std::set<std::string> defined_;
  std::string text_;
};

} // namespace weir::codegen::cpp
