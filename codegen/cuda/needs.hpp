// What a function's statements ask of the text around them.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cuda {

struct Needs {
  bool fails = false;
  bool reads_fault = false;
  bool locks = false;
  bool has_barrier = false;
  bool launches = false;
  int farthest_exchange = 0;

  /// Whether a kernel takes the `Status*`.
  bool status() const { return fails || reads_fault || locks; }
};

Needs needs_of(const loop::Function& function);
/// Of all the kernels together.
Needs needs_of(const std::vector<loop::Kernel>& kernels);

/// Whether the value reads a variable or an array of this name.
bool mentions(const loop::Value& value, std::string_view name);

} // namespace weir::codegen::cuda
