// A compiled program, ready to be called from any number of threads at once.
#pragma once

#include "driver/runner.hpp"

namespace weir::driver {

/// Gives dense memory for the result at this position.
using Allocate = std::function<void*(std::size_t result, const Slot& slot, Extents shape)>;

/// What a call may ask of a GPU.
struct CallOptions {
  Stream stream = nullptr;
  /// Whether `Allocate` gives device memory for the results that are not scalars.
  bool results_on_device = false;

  bool is_on_device(const Slot& result) const { return results_on_device && !result.shape.empty(); }
};

/// Copies share the code and its states. Wrong arguments, and faults at run time, throw InputError
/// and leave the kernel usable.
class Kernel {
public:
  Kernel(const ir::Program& program, Engine engine, std::shared_ptr<Device> device = nullptr,
         const std::set<std::string>& passed_sizes = {});

  const Signature& signature() const;
  /// Null unless it runs on a GPU.
  const std::shared_ptr<Device>& device() const;

  /// Takes one view, of any strides, for each of the signature's arguments. A call like an earlier
  /// one of this thread's allocates nothing and waits for no other thread.
  ///
  /// A GPU's work may still be pending afterwards, if all that it writes is on the device.
  void call(std::span<const View> arguments, const Allocate& allocate,
            const CallOptions& options = {}) const;

  /// Whether such a call would start at once, with nothing to compile and no tables to fill.
  bool is_ready_for(std::span<const View> arguments) const;

  /// A call with fresh arrays on the host for results.
  std::vector<ir::Array> call(std::span<const View> arguments) const;

  /// Does to the environment what `ir::interpret` would. Sizes that its arrays give may be missing.
  void run(ir::Environment& environment) const;

private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

} // namespace weir::driver
