// Other programs of this host, run as child processes with no shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weir::runtime {

/// Looks on the PATH, unless the name has a slash. Empty if there is no such program.
std::string find_program(const std::string& name);

/// Runs a program, given by its path and arguments, to its end, and tells whether it succeeded.
/// What it prints is added to `output`, and its errors to `log`, which may be the same file.
bool run_program(std::vector<std::string> words, const std::filesystem::path& output,
                 const std::filesystem::path& log);

} // namespace weir::runtime
