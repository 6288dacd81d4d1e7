// Watches the whole process's heap, by standing in for the C library's allocation functions.
#pragma once

#include <cstdint>
#include <functional>

namespace weir::bench {

/// The most bytes that were in use at once during the work, beyond those in use before it.
std::int64_t peak_heap_of(const std::function<void()>& work);

} // namespace weir::bench
