// A compiled program, ready to be called from any number of threads at once.
#pragma once

#include "driver/runner.hpp"

namespace weir::driver {

/// Gives dense memory for the result at this position.
using Allocate = std::function<void*(std::size_t result, const Slot& slot, Extents shape)>;

/// Copies share the code and its states. Wrong arguments, and faults at run time, throw InputError
/// and leave the kernel usable.
class Kernel {
public:
  Kernel(const ir::Program& program, Engine engine);

  const Signature& signature() const;

  /// Takes one view, of any strides, for each of the signature's arguments. A call like an earlier
  /// one of this thread's allocates nothing and waits for nothing.
  void call(std::span<const View> arguments, const Allocate& allocate) const;

  /// The same, with fresh arrays for results.
  std::vector<ir::Array> call(std::span<const View> arguments) const;

  /// Does to the environment what `ir::interpret` would. Sizes that its arrays give may be missing.
  void run(ir::Environment& environment) const;

private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

} // namespace weir::driver
