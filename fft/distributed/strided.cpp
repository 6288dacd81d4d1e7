#include "fft/distributed/strided.hpp"

#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace weir::fft::distributed {
namespace {

/// Shorter rows would leave too many cache lines partly written.
constexpr std::int64_t shortest_streamed_bytes = 256;

void for_each_row(const Strided& from, const Strided& to, std::int64_t element_bytes,
                  const auto& work) {
  for (std::int64_t a = 0; a < to.shape[0]; ++a) {
    for (std::int64_t b = 0; b < to.shape[1]; ++b) {
      for (std::int64_t c = 0; c < to.shape[2]; ++c) {
        const auto row = [&](const Strided& array) {
          return array.data + (a * array.strides[0] + b * array.strides[1] + c * array.strides[2]) *
                                  element_bytes;
        };
        work(row(to), row(from), to.shape[3] * element_bytes);
      }
    }
  }
}

#ifdef __SSE2__
void stream(std::byte* to, const std::byte* from, std::int64_t bytes) {
  constexpr std::int64_t unit = sizeof(__m128i);
  auto done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % unit);
  std::memcpy(to, from, done);
  for (; done + unit <= bytes; done += unit) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  std::memcpy(to + done, from + done, bytes - done);
}
#endif

} // namespace

std::pair<Strided, Strided> in_long_runs(const Strided& from, const Strided& to) {
  Order nearest{0, 1, 2, 3};
  std::ranges::sort(nearest, {}, [&](std::size_t axis) { return std::abs(to.strides[axis]); });
  Strided source{from.data, {1, 1, 1, 1}, {}, from.is_far};
  Strided target{to.data, {1, 1, 1, 1}, {}, to.is_far};
  std::size_t place = most_axes;
  for (const std::size_t axis : nearest) {
    const auto continues = [&](const Strided& given, const Strided& merged) {
      return given.strides[axis] == merged.strides[place] * merged.shape[place];
    };
    if (to.shape[axis] == 1) {
      continue;
    }
    if (place == most_axes || !continues(from, source) || !continues(to, target)) {
      --place;
      source.strides[place] = from.strides[axis];
      target.strides[place] = to.strides[axis];
    }
    source.shape[place] = target.shape[place] *= to.shape[axis];
  }
  return {source, target};
}

void copy_rows(const Strided& from, const Strided& to, std::int64_t element_bytes) {
#ifdef __SSE2__
  if (to.is_far && to.shape.back() * element_bytes >= shortest_streamed_bytes) {
    for_each_row(from, to, element_bytes, stream);
    _mm_sfence();
    return;
  }
#endif
  for_each_row(from, to, element_bytes,
               [](std::byte* target, const std::byte* source, std::int64_t bytes) {
                 std::memcpy(target, source, bytes);
               });
}

void clear_rows(const Strided& to, std::int64_t element_bytes) {
  for_each_row(to, to, element_bytes, [](std::byte* row, const std::byte*, std::int64_t bytes) {
    std::memset(row, 0, bytes);
  });
}

} // namespace weir::fft::distributed
