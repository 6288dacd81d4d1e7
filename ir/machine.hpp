// What the optimiser and the back end know of a CPU.
#pragma once

#include <cstdint>
#include <string>

namespace weir::ir {

struct Machine {
  std::string arch = "x86-64"; // as for -march, and never "native"
  int vector_bytes = 16;
  int vector_registers = 16;
  bool has_fma = false;
  std::int64_t l1_bytes = std::int64_t{32} << 10;  // data, per core
  std::int64_t l2_bytes = std::int64_t{512} << 10; // per core
  std::int64_t l3_bytes = std::int64_t{16} << 20;  // shared
  /// Work shorter than this many cycles stays on one thread.
  double threading_cycles = 20'000;
};

} // namespace weir::ir
