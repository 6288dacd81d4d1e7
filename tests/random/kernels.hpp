// Random kernels, as source text, which the front end must accept.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace weir::test {

struct RandomKernel {
  std::string source;
  /// The parameters that take rounded results. All other floats are whole numbers.
  std::set<std::string> approximate;
};

RandomKernel random_kernel(std::uint64_t seed);

} // namespace weir::test
