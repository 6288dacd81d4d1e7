// The OpenMP runtime whose threads kernels use.
#pragma once

#include <filesystem>

namespace weir::runtime {

struct OpenMp {
  void* handle = nullptr;
  /// Empty if the runtime is part of the executable.
  std::filesystem::path library;
};

/// The OpenMP runtime that the process already has, so that kernels share its threads and its
/// settings, or else one loaded for good. Throws InputError if there is none. The child of a fork
/// gets one thread, if its parent had several.
const OpenMp& openmp();

/// Whether this process is the child of one that had threads, and so can start no team.
bool is_forked();

/// The threads that a kernel called from this thread would use.
int thread_count();

} // namespace weir::runtime
