// The names of the targets in targets.hpp, for tests that see only the public interface.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace weir::test {

inline std::vector<std::string> gpu_target_names() {
  const char* chosen = std::getenv("WEIR_TEST_TARGETS"); // NOLINT(concurrency-mt-unsafe)
  std::istringstream list(chosen == nullptr || *chosen == '\0' ? "cuda-sim,hip-sim" : chosen);
  std::vector<std::string> names;
  for (std::string name; std::getline(list, name, ',');) {
    names.push_back(name);
  }
  return names;
}

} // namespace weir::test
