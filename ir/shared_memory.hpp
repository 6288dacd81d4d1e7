// What a container takes of a GPU block's shared memory.
#pragma once

#include "ir/graph.hpp"

namespace weir::ir {

constexpr bool is_shared(Storage storage) {
  return storage == Storage::Shared || storage == Storage::DoubleShared;
}

/// With its padding and its second copy; 0 if it lies elsewhere. Its shape must be constant. A size
/// far past Gpu::shared_bytes may be understated.
std::int64_t shared_bytes(const Container& container);

} // namespace weir::ir
