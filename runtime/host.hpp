// This process: its environment, its libraries, and the binary that holds Weir.
#pragma once

#include <filesystem>
#include <string>

namespace weir::runtime {

/// Empty if the variable is not set.
std::string environment(const char* variable);

/// The loaded library that holds this address, or empty for the executable.
std::string library_of(const void* address);

/// Where a file of the folder lib/weir is, or empty.
std::filesystem::path plugin_path(const char* file);
/// Loads such a file for good. Throws InputError, naming the cause, if it or the symbol is missing.
void* plugin_symbol(const char* file, const char* symbol);

/// Changes whenever the code of the binary that holds Weir does.
const std::string& build_identity();

/// The size and age of a file, which change when it is replaced.
std::string file_identity(const std::filesystem::path& path);

/// Why the last `dlopen` on this thread failed.
std::string loader_error();

/// The address of a function that generated code may call, or null.
void* host_symbol(const std::string& name);

} // namespace weir::runtime
