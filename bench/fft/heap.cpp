#include "bench/fft/heap.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <limits>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

// malloc takes no context. While nobody watches, a call costs one more load.
constinit std::atomic<bool> is_watched = false;
constinit std::atomic<std::int64_t> in_use = 0;
constinit std::atomic<std::int64_t> peak = 0;

void* count(void* memory, std::int64_t sign = 1) {
  if (is_watched.load(std::memory_order_relaxed)) {
    const std::int64_t now = in_use += sign * static_cast<std::int64_t>(malloc_usable_size(memory));
    std::int64_t known = peak;
    while (known < now && !peak.compare_exchange_weak(known, now)) {
    }
  }
  return memory;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" {

void* malloc(std::size_t size) noexcept {
  return count(__libc_malloc(size));
}

void* calloc(std::size_t elements, std::size_t size) noexcept {
  return count(__libc_calloc(elements, size));
}

void* realloc(void* memory, std::size_t size) noexcept {
  return count(__libc_realloc(count(memory, -1), size));
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return count(__libc_memalign(alignment, size));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = memalign(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}

void free(void* memory) noexcept {
  __libc_free(count(memory, -1));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace weir::bench {

std::int64_t peak_heap_of(const std::function<void()>& work) {
  in_use = 0;
  peak = 0;
  is_watched = true;
  try {
    work();
  } catch (...) {
    is_watched = false;
    throw;
  }
  is_watched = false;
  return peak;
}

WarmHeap::WarmHeap() {
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

// Later plans get fresh mappings for their large blocks again, which can then have huge pages.
WarmHeap::~WarmHeap() {
  constexpr int usual_most_mappings = 65536;
  constexpr int large_bytes = 2 << 20;
  ::mallopt(M_MMAP_MAX, usual_most_mappings);
  ::mallopt(M_MMAP_THRESHOLD, large_bytes);
  ::mallopt(M_TRIM_THRESHOLD, 2 * large_bytes);
  ::malloc_trim(0);
}

} // namespace weir::bench
