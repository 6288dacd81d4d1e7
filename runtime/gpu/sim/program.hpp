// Kernel text compiled for this CPU, so that it tells the simulator of every load and store.
#pragma once

#include "ir/machine.hpp"
#include "runtime/gpu/sim/interface.hpp"
#include "runtime/gpu/sim/range.hpp"
#include "runtime/module.hpp"

#include <string>
#include <vector>

namespace weir::runtime::gpu::sim {

struct SharedArray {
  std::string name;
  Range range;
};

struct Kernel {
  std::string name;
  Entry entry;
  Hooks* hooks;
  std::vector<SharedArray> shared;
  /// Covers the constants of the kernel text, and some of what lies around them.
  Range constants;
  /// Enough for any one thread.
  std::uint64_t stack_bytes;
  Module module;
};

/// Tells apart all that `compile_program` depends on besides its arguments.
std::string program_compiler();

std::string compile_program(const std::string& text, ir::Gpu::Platform platform);

std::vector<Kernel> load_program(const std::string& binary);

} // namespace weir::runtime::gpu::sim
