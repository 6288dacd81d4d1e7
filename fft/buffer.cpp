#include "fft/buffer.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <sys/mman.h>

namespace weir::fft {
namespace {

constexpr std::int64_t page_bytes = 4096;
constexpr std::int64_t huge_page_bytes = 2 << 20;
/// Arrays that reach further are mostly gaps.
constexpr std::int64_t vast_bytes = std::int64_t{2} << 30;

std::byte* aligned(void* address, std::int64_t alignment) {
  return static_cast<std::byte*>(address) + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

} // namespace

Buffer::Buffer(std::int64_t bytes) : memory_(std::calloc(bytes + alignment, 1)), bytes_(bytes) {
  if (!memory_) {
    throw ir::InputError(fmt::format("cannot allocate {} bytes for a transform", bytes));
  }
  data_ = aligned(memory_.get(), alignment);
  if (bytes >= 2 * huge_page_bytes && bytes < vast_bytes) {
    ::madvise(aligned(data_, huge_page_bytes), bytes - huge_page_bytes, MADV_HUGEPAGE);
  }
}

void Buffer::touch_unless_vast() {
  for (std::int64_t offset = 0; bytes_ < vast_bytes && offset < bytes_; offset += page_bytes) {
    static_cast<volatile std::byte*>(data_)[offset] = {};
  }
}

} // namespace weir::fft
