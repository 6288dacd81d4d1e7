// The cases whose work depends on their data: a query, a histogram and sparse products.
#pragma once

#include <weir/weir.hpp>

#include <functional>

namespace weir::bench {

/// A kernel with its arrays on a device, whose result has been checked.
struct Trial {
  /// Enqueues one call.
  std::function<void()> call;
  /// The least that it must read and write.
  double bytes;
};

struct Venue {
  std::string target;
  void* stream;
  /// What the sizes are divided by.
  std::int64_t shrink;
};

struct IrregularCase {
  std::string title;
  /// Throws if the result is wrong.
  Trial (*prepare)(const Venue& venue);
};

std::vector<IrregularCase> irregular_cases();

} // namespace weir::bench
