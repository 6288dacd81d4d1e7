// This process: its environment, its libraries, and the binary that holds Weir.
#pragma once

#include <filesystem>
#include <string>

namespace weir::runtime {

/// Empty if the variable is not set.
std::string environment(const char* variable);

/// The executable or shared library that this code was linked into.
const std::filesystem::path& own_binary();

/// Where a file of the folder lib/weir is, or empty.
std::filesystem::path plugin_path(const char* file);
/// Loads such a file for good. Throws InputError, naming the cause, if it or the symbol is missing.
void* plugin_symbol(const char* file, const char* symbol);

/// Changes whenever the code of `own_binary()` does.
const std::string& build_identity();

/// The size and age of a file, which change when it is replaced.
std::string file_identity(const std::filesystem::path& path);

/// Why the last `dlopen` on this thread failed.
std::string loader_error();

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

/// The address of a function that generated code may call, or null.
void* host_symbol(const std::string& name);

} // namespace weir::runtime
