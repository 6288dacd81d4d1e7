// A case of the random test, and how a failing one is cut down to what matters.
#pragma once

#include "tests/random/kernels.hpp"
#include "transforms/step.hpp"

namespace weir::test {

struct Case {
  std::uint64_t seed = 0;
  RandomKernel kernel{};
  ir::Machine machine{};
  transforms::Schedule schedule{};
  bool is_compiled = false;
};

/// All that is needed to repeat it.
std::string to_string(const Case& tested);

/// Drops steps and statements for as long as it fails in the same way, and describes what is left.
std::string reduce_failure(Case failing);

} // namespace weir::test
