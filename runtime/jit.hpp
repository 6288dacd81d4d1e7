// The compiler and the linker that run in this process, each loaded from its plugin on first use.
#pragma once

#include "runtime/module.hpp"

#include <optional>
#include <string>
#include <vector>

namespace weir::runtime::jit {

/// Why there is no JIT, as far as one can tell without loading Clang.
std::optional<std::string> why_absent();

/// Why there is no JIT, after trying to load Clang.
std::optional<std::string> why_unusable();

/// As "Clang 19.1.7".
std::string name();

/// Changes whenever the compiler does.
std::string identity();

/// Returns an object file.
std::string compile(const std::string& source, std::vector<std::string> flags);

Module load(const std::string& object);

} // namespace weir::runtime::jit
