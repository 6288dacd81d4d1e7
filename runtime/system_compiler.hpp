// The compiler installed on this host, run as a child process with no shell.
#pragma once

#include "runtime/module.hpp"

#include <string>
#include <vector>

namespace weir::runtime::system_compiler {

/// A program's path and its first arguments: $CXX, or else the first of c++, g++ and clang++ on
/// the PATH. Throws InputError if there is none.
std::vector<std::string> command();

/// Changes whenever the compiler does.
std::string identity();

/// Returns a shared library. `flags` follow the source, so they may name libraries.
std::string compile(const std::string& source, const std::vector<std::string>& flags);

/// Another compiler that takes the same options for linking, as nvcc and hipcc do.
struct Compiler {
  std::vector<std::string> command;
  std::string extension; // of its source files
  std::string remedy;    // for when it does not work
};

std::string compile(const Compiler& compiler, const std::string& source,
                    const std::vector<std::string>& flags);

Module load(const std::string& library);

} // namespace weir::runtime::system_compiler
