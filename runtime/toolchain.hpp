// What this host offers for compiling and running kernels.
#pragma once

#include <string>

namespace weir::runtime {

struct Tool {
  bool found = false;
  /// Which one it is, or why there is none.
  std::string detail;
};

struct Toolchain {
  Tool jit;
  Tool system_compiler;
  Tool openmp;
  Tool mpi;
  int threads = 1;
};

/// Loads the JIT, the OpenMP runtime and MPI, to be sure of them.
Toolchain describe_toolchain();

} // namespace weir::runtime
