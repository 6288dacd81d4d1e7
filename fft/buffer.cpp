#include "fft/buffer.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <sys/mman.h>

namespace weir::fft {
namespace {

constexpr std::int64_t huge_page_bytes = 2 << 20;

std::byte* aligned(void* address, std::int64_t alignment) {
  return static_cast<std::byte*>(address) + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

} // namespace

Buffer::Buffer(std::int64_t bytes) : memory_(std::calloc(bytes + alignment, 1)) {
  if (!memory_) {
    throw ir::InputError(fmt::format("cannot allocate {} bytes for a transform", bytes));
  }
  data_ = aligned(memory_.get(), alignment);
  if (bytes >= 2 * huge_page_bytes) {
    ::madvise(aligned(data_, huge_page_bytes), bytes - huge_page_bytes, MADV_HUGEPAGE);
  }
}

} // namespace weir::fft
