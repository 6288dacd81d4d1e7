// The types and small functions that generated C++ defines for itself, since it includes no header.
#pragma once

#include "codegen/loop/loop_ir.hpp"

#include <set>

namespace weir::codegen::cpp {

class Helpers;

/// How code for the host differs from code for a GPU.
struct Dialect {
  /// What a helper's definition starts with.
  std::string_view specifiers;
  /// What goes before the name of a function of the C library.
  std::string_view library_prefix;
  /// The variable in which a function records its fault.
  std::string_view fault_keeper;
  /// A positive infinity or a NaN.
  std::string (*non_finite)(double value, ir::Type type);
  /// Defines the function for a ComplexPart, and gives its name.
  std::string (*complex_part)(Helpers& helpers, ir::Op op, ir::Type type, int part);
};

extern const Dialect host_dialect;

/// "i32" or "bool".
std::string element_name(ir::Type type);
/// "asin" for Asin.
std::string c_name(ir::Op op);

/// Each member gives a name, and sees to it that `text()` defines the name.
class Helpers {
public:
  explicit Helpers(const Dialect& dialect) : dialect_(&dialect) {}

  std::string type(loop::Type type);
  /// The function for an operation that no C++ operator does.
  std::string operation(ir::Op op, loop::Type type);
  std::string to_integer(loop::Type from, loop::Type to);
  std::string load(loop::Type type);
  std::string store(loop::Type type);
  std::string stream(loop::Type type);
  std::string broadcast(loop::Type type);
  std::string any(loop::Type type);
  std::string first_where(loop::Type type);
  std::string atomic_load(ir::Type type);
  std::string atomic_update(ir::Type type);

  /// In `pattern`, {name} is `stem` with the type's name, {T} the type, {E} that of its elements,
  /// {S} the type to read it from memory as, since a user's true may be any byte but 0, {U} the
  /// unsigned type to compute in, {n} the number of lanes, {inline} the dialect's specifiers, and
  /// {lib}sin{f} the C library's sine for the type.
  std::string define(std::string_view stem, loop::Type type, std::string_view pattern);
  /// Adds a definition as it is, unless the name has one.
  void include(const std::string& name, std::string_view definition);

  const Dialect& dialect() const { return *dialect_; }
  const std::string& text() const { return text_; }

private:
  std::string lane_by_lane(ir::Op op, loop::Type type);
  std::string vector_function(ir::Op op, loop::Type type);

  const Dialect* dialect_;
  std::set<std::string> defined_;
  std::string text_;
};

} // namespace weir::codegen::cpp
