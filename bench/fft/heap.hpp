// Watches and steers the whole process's heap. It stands in for the C library's allocation
// functions.
#pragma once

#include <cstdint>
#include <functional>

namespace weir::bench {

/// The most bytes that were in use at once during the work, beyond those in use before it.
std::int64_t peak_heap_of(const std::function<void()>& work);

/// While it lives, freed memory stays mapped. Some peers take scratch memory in every call, and
/// would otherwise wait for fresh pages each time.
class WarmHeap {
public:
  WarmHeap();
  WarmHeap(const WarmHeap&) = delete;
  WarmHeap& operator=(const WarmHeap&) = delete;
  ~WarmHeap();
};

} // namespace weir::bench
