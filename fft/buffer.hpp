// Zeroed memory for tables and workspace, aligned for any vector.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace weir::fft {

class Buffer {
public:
  static constexpr std::int64_t alignment = 64;

  Buffer() = default;
  /// Throws InputError if there is no room.
  explicit Buffer(std::int64_t bytes);

  std::byte* data() const { return data_; }

private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  std::byte* data_ = nullptr;
};

} // namespace weir::fft
