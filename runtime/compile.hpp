// C++ text to machine code. Every function here may be called from many threads at once.
//
// Clang compiles in process where Weir was built with LLVM. Otherwise, or with WEIR_JIT=0 in the
// environment, the system's compiler does: $CXX, or the first of c++, g++ and clang++.
//
// A missing tool, or a machine whose code this host cannot run, is an InputError. The text is
// Weir's own, so an error in it is an InternalError.
#pragma once

#include "ir/machine.hpp"
#include "runtime/module.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace weir::runtime {

/// Compiles and loads text that includes no header, without the disk cache. The text may call
/// libc, libm, libmvec, `GOMP_parallel` and the `omp_` functions.
Module compile(const std::string& source, const ir::Machine& machine);

struct Generated {
  std::string source;
  /// Any bytes to keep beside the code, such as the GPU kernels that it launches.
  std::string note{};
};

struct Compiled {
  Module module;
  std::string note;
};

/// As `compile`, through the disk cache: `generate` is called only on a miss. `key` must hold all
/// that its result depends on, apart from the machine, the compiler and Weir's build.
Compiled compile_cached(std::string_view key, const ir::Machine& machine,
                        const std::function<Generated()>& generate);

/// The bytes of a shared library, built from stand-alone OpenMP C++ by the system's compiler.
/// This host need not be able to run it.
std::string build_shared_library(const std::string& source, const ir::Machine& machine);

} // namespace weir::runtime
