// Compiles candidates, on any number of threads at once.
#pragma once

#include "driver/pipeline.hpp"

#include <atomic>
#include <mutex>
#include <unordered_set>

namespace weir::driver::tuning {

/// It takes the pipeline's stages one by one, to see the code before the compiler spends time on
/// it. Nothing goes to the disk cache. It must outlive its kernels.
class Builder {
public:
  /// Its kernels have the signature of `program`, and run on the device, if there is one.
  /// `yardstick` is the program under a schedule whose code is of a reasonable size.
  Builder(ir::Program program, Options options, std::shared_ptr<Device> device,
          const ir::Program& yardstick);

  /// None if an earlier one had the same code. Throws if the program is not valid, does not
  /// compile, or has so much code that it would take very long to.
  std::optional<Kernel> build(const ir::Program& scheduled);

  /// Does some work with the kernels, and tells whether it ended in time. On a CPU they are stopped
  /// once the time is up. A GPU's cannot be.
  bool within(double seconds, const std::function<void()>& work);

private:
  codegen::HostedGpuCode generate(const ir::Program& scheduled) const;
  bool is_new(const codegen::HostedGpuCode& code);

  ir::Program program_;
  Options options_;
  std::shared_ptr<Device> device_;
  std::atomic<bool> is_stopped_ = false;
  std::size_t most_bytes_;
  std::mutex seeing_;
  std::unordered_set<std::size_t> seen_;
};

} // namespace weir::driver::tuning
