// Settings that last as long as one test.
#pragma once

#include "runtime/files.hpp"
#include "tests/support/catch.hpp"

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weir::test {

class ScopedVariable {
public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) {
      old_ = old;
    }
    ::setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

private:
  const char* name_;
  std::optional<std::string> old_;
};

/// Runs the rest of a test once with the JIT, if there is one, and once without.
inline ScopedVariable each_compiler() {
  return {"WEIR_JIT", GENERATE("1", "0")};
}

/// An empty cache, which does not exist until something is stored.
struct ScopedCache {
  runtime::TemporaryFolder parent;
  std::filesystem::path path = parent.path() / "deep" / "cache";
  ScopedVariable variable{"WEIR_CACHE_DIR", path};
};

inline std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  return {std::filesystem::directory_iterator(folder), {}};
}

} // namespace weir::test
