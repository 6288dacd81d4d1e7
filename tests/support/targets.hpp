// The GPUs that tests tagged [gpu] run on: both simulators, or the targets that WEIR_TEST_TARGETS
// names, as in "cuda" or "cuda-sim,hip".
#pragma once

#include "driver/target.hpp"
#include "tests/support/target_names.hpp"

namespace weir::test {

/// This host with each of those GPUs.
inline std::vector<ir::Machine> gpu_machines() {
  std::vector<ir::Machine> machines;
  for (const std::string& name : gpu_target_names()) {
    machines.push_back(driver::machine_for(driver::target_named(name)));
  }
  return machines;
}

/// Where a test runs the code for this machine. A platform that is not named is simulated.
inline driver::Target target_for(const ir::Machine& machine) {
  if (!machine.gpu) {
    return driver::Target::Cpu;
  }
  for (const std::string& name : gpu_target_names()) {
    if (driver::info_of(driver::target_named(name)).platform == machine.gpu->platform) {
      return driver::target_named(name);
    }
  }
  return machine.gpu->platform == ir::Gpu::Platform::Cuda ? driver::Target::CudaSimulator
                                                          : driver::Target::HipSimulator;
}

inline std::string_view target_name(const ir::Machine& machine) {
  return driver::info_of(target_for(machine)).name;
}

} // namespace weir::test
