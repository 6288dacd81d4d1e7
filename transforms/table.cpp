// The one table of steps. Each is defined in steps/, as `extern const Step its_name;`.
#include "transforms/step.hpp"

namespace weir::transforms {

std::span<const Step> steps() {
  static const std::vector<Step> table{
      // Fusion and clean-ups.

      // Loops.

      // Storage.
  };
  return table;
}

} // namespace weir::transforms
