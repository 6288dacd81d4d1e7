// How generated host code reaches a GPU. The generator prints the same struct.
#pragma once

#include <cstdint>

namespace weir::runtime::gpu {

/// All work goes to one stream, which is the caller's business. No function throws: one that
/// returns false leaves its reason with `self`, and the generated code then gives up.
struct Calls {
  void* self;
  /// Sets `memory` to null, and still returns true, if the device has too little.
  bool (*allocate)(void* self, void** memory, std::uint64_t bytes);
  /// Work that is already enqueued may still use the memory. It may be null.
  void (*release)(void* self, void* memory);
  /// Enqueues a fill with zeros.
  bool (*clear)(void* self, void* memory, std::uint64_t bytes);
  /// Waits for the enqueued work, and copies to the host.
  bool (*fetch)(void* self, void* to, const void* from, std::uint64_t bytes);
  /// `kernel` is a small number that always comes with the same `name`, to save looking it up.
  /// `arguments` holds the address of each.
  bool (*launch)(void* self, int kernel, const char* name, std::uint32_t blocks,
                 std::uint32_t threads, void** arguments);
};

} // namespace weir::runtime::gpu
