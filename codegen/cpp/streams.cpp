#include "codegen/cpp/streams.hpp"

#include "codegen/loop/values.hpp"

#include <fmt/format.h>

namespace weir::codegen::cpp {
namespace {

constexpr int register_bytes = 32;

constexpr std::string_view streams = R"(
// One array that grows. A thread books its place under the lock, and copies its values outside it.
template <class T> struct alignas(64) Stream { Slot *filling, *taken; int fault, writers; bool is_locked; i64 count, turn; };

template <class T>
static inline Stream<T> open_stream(Workspace& workspace, i64 thread, int first, int second, int fault) {
  Slot* const slots = workspace.slots + thread * slots_per_thread;
  return {slots + first, slots + second, fault, 0, false, 0, 0};
}

// A large block moves by remapping its pages, so growing needs no second copy.
static bool extend(Workspace& workspace, Slot& slot, f64 bytes, int fault) {
  void* const memory = __builtin_realloc(slot.memory, (u64)bytes + 64);
  if (!memory) {
    if (fail(workspace, fault)) workspace.wanted_bytes = bytes;
    return false;
  }
  slot = {memory, bytes};
  prefer_huge_pages(slot);
  return true;
}

template <class T>
__attribute__((noinline)) static bool append(Workspace& workspace, Stream<T>& stream, const T* values, i64 count) {
  if (count == 0) return true;
  while (__atomic_test_and_set(&stream.is_locked, __ATOMIC_ACQUIRE))
    while (__atomic_load_n(&stream.is_locked, __ATOMIC_RELAXED)) {}
  Slot& slot = *stream.filling;
  const f64 bytes = (f64)(stream.count + count) * sizeof(T);
  if (slot.bytes < bytes) {
    while (__atomic_load_n(&stream.writers, __ATOMIC_ACQUIRE) != 0) {}
    if (!extend(workspace, slot, bytes < 0x1p14 ? 0x1p15 : 1.5 * bytes, stream.fault)) {
      __atomic_clear(&stream.is_locked, __ATOMIC_RELEASE);
      return false;
    }
  }
  T* const place = static_cast<T*>(slot.memory) + stream.count;
  stream.count += count;
  __atomic_fetch_add(&stream.writers, 1, __ATOMIC_RELAXED);
  __atomic_clear(&stream.is_locked, __ATOMIC_RELEASE);
  __builtin_memcpy(place, values, count * sizeof(T));
  __atomic_fetch_sub(&stream.writers, 1, __ATOMIC_RELEASE);
  return true;
}

extern "C" int sched_yield() noexcept;

// The threads of a team append their last values in order. Each then finds its own in its share
// of the next loop, and the data that they lead to in its cache.
template <class T>
static void append_in_turn(Workspace& workspace, Stream<T>& stream, const T* values, i64 count, i64 thread, i64 threads) {
  for (u32 spins = 1; __atomic_load_n(&stream.turn, __ATOMIC_ACQUIRE) != thread; ++spins) {
    if (__atomic_load_n(&workspace.fault, __ATOMIC_RELAXED)) return;
    if (spins % 4096 == 0) sched_yield();
  }
  append(workspace, stream, values, count);
  __atomic_store_n(&stream.turn, (thread + 1) % threads, __ATOMIC_RELEASE);
}

template <class T> static inline const T* take(Stream<T>& stream) {
  Slot* const full = stream.filling;
  stream.filling = stream.taken;
  stream.taken = full;
  stream.count = 0;
  return static_cast<const T*>(full->memory);
}

)";

constexpr std::string_view compress_words = R"(#ifdef __AVX2__
// For each mask of eight words, the numbers of those that it has set, four bits to each.
static constexpr struct Packings {
  int of[256] = {};
  constexpr Packings() {
    for (int mask = 1; mask < 256; ++mask) of[mask] = of[mask & (mask - 1)] << 4 | __builtin_ctz(mask);
  }
} packings;

// Packs the words of up to 32 bytes that a mask of that size has set, and returns their bytes.
static inline i64 compress_words(void* to, const void* values, const void* mask, u64 bytes) {
  typedef int Words __attribute__((vector_size(32)));
  typedef float Signs __attribute__((vector_size(32)));
  Words words{};
  Signs signs{};
  __builtin_memcpy(&words, values, bytes);
  __builtin_memcpy(&signs, mask, bytes);
  const unsigned on = __builtin_ia32_movmskps256(signs);
  words = __builtin_ia32_permvarsi256(words, (packings.of[on] + Words{}) >> Words{0, 4, 8, 12, 16, 20, 24, 28});
  __builtin_memcpy(to, &words, sizeof words);
  return 4 * __builtin_popcount(on);
}
#endif
)";

/// For a vector of 64 bytes. Packing straight into memory is slow on AMD's processors.
constexpr std::string_view by_instruction =
    R"(  typedef {0} Bits __attribute__((vector_size(64)));
  const auto on = __builtin_ia32_cmp{1}512_mask((Bits)mask, Bits{{{{}}}}, 1, -1);
  const Bits packed = __builtin_ia32_compress{2}i512_mask((Bits)values, (Bits)values, on);
  __builtin_memcpy(to, &packed, sizeof packed);
  count = __builtin_popcount(on);
)";

constexpr std::string_view lane_by_lane = R"(  for (int lane = 0; lane < {n}; ++lane) {{
    static_cast<{E}*>(to)[count] = values[lane];
    count -= mask[lane];
  }}
)";

/// One call for each register that the vector takes.
std::string by_permutation(loop::Type type) {
  std::string calls;
  for (int offset = 0; offset < type.bytes(); offset += register_bytes) {
    calls += fmt::format("  count += (u64)compress_words(({{E}}*)to + count, (char*)&values + {0}, "
                         "(char*)&mask + {0}, {1}) / sizeof({{E}});\n",
                         offset, std::min(type.bytes(), register_bytes));
  }
  return calls;
}

} // namespace

void include_streams(Helpers& helpers) {
  helpers.include("Stream", streams);
}

std::string compress(Helpers& helpers, loop::Type type) {
  std::string body(lane_by_lane);
  if (ir::bytes(type.element) >= 4) {
    helpers.include("compress_words", compress_words);
    body = fmt::format("#ifdef __AVX2__\n{}#else\n{}#endif\n", by_permutation(type), body);
  }
  if (ir::bytes(type.element) >= 4 && type.bytes() == 2 * register_bytes) {
    const std::string packing = ir::bytes(type.element) == 4
                                    ? fmt::format(by_instruction, "int", 'd', 's')
                                    : fmt::format(by_instruction, "long long", 'q', 'd');
    body = fmt::format("#ifdef __AVX512F__\n{}#else\n{}#endif\n", packing, body);
  }
  const std::string mask = helpers.type({loop::mask_element(ir::bytes(type.element)), type.lanes});
  return helpers.define(
      "compress", type,
      fmt::format("static inline i64 {{name}}(void* to, {{T}} values, {} mask) {{{{\n"
                  "  i64 count = 0;\n{}  return count;\n}}}}\n",
                  mask, body));
}

} // namespace weir::codegen::cpp
