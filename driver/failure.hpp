// How every face reports an exception.
#pragma once

#include <string>

namespace weir::driver {

struct Failure {
  /// A bug in Weir, rather than a fault in the input or a lack of memory.
  bool is_bug = false;
  std::string text; // ready to print
};

/// Describes the exception that is being handled.
Failure current_failure();

/// Throws what `current_failure` describes in just these words.
[[noreturn]] void raise(const Failure& failure);

} // namespace weir::driver
