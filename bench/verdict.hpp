// A measured ratio beside its target.
#pragma once

#include <fmt/format.h>

#include <string>

namespace weir::bench {

/// "1.07", and a mark if that is under the target.
inline std::string verdict(double ratio, double target) {
  return ratio >= target ? fmt::format("{:.2f}", ratio)
                         : fmt::format("{:.2f}, under {:.2f}", ratio, target);
}

} // namespace weir::bench
