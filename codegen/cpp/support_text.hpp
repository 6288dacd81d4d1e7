// The fixed parts of generated C++.
#pragma once

#include <string_view>

namespace weir::codegen::cpp::support {

/// GCC 12 can turn loads of pairs under a branch into masked loads from the wrong addresses. Older
/// versions let this pragma undo their flags, and do not vectorise at -O2.
inline constexpr std::string_view keep_branches = R"cpp(#if __GNUC__ >= 12 && !defined(__clang__)
#pragma GCC optimize("no-tree-loop-if-convert")
#endif
)cpp";

inline constexpr std::string_view opening = R"cpp(#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __clang__
#define WEIR_SHORT _Pragma("clang loop unroll(disable) vectorize(disable)")
#define WEIR_STREAM(to, piece) __builtin_nontemporal_store(piece, to)
#else
#define WEIR_SHORT _Pragma("GCC unroll 1")
#define WEIR_STREAM(to, piece) __builtin_ia32_movntdq(to, piece)
#endif
// Inlining would lose what __restrict says. Clang aligns the vectors that it spills only if told to.
#if defined(__clang__) && defined(__AVX__)
#define WEIR_FUNCTION __attribute__((noinline, force_align_arg_pointer))
#else
#define WEIR_FUNCTION __attribute__((noinline))
#endif
#ifdef __SSE2__
#define WEIR_FENCE __builtin_ia32_sfence()
#else
#define WEIR_FENCE
#endif

namespace weir {
namespace {

typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef float f32;
typedef double f64;
)cpp";

inline constexpr std::string_view one_thread = R"(
static inline i64 available_threads() { return 1; }
)";

inline constexpr std::string_view pragma_threads = R"(
#ifdef _OPENMP
extern "C" int omp_get_max_threads() noexcept;
extern "C" int omp_in_parallel() noexcept;
static inline i64 available_threads() { return omp_in_parallel() ? 1 : omp_get_max_threads(); }
#else
static inline i64 available_threads() { return 1; }
#endif

template <class Body> static inline void parallel(i64 threads, Body body) {
  if (threads == 1) return body(0);
#pragma omp parallel for schedule(static, 1)
  for (i64 thread = 0; thread < threads; ++thread) body(thread);
}
)";

inline constexpr std::string_view gomp_threads = R"(
extern "C" int omp_get_max_threads();
extern "C" int omp_get_num_threads();
extern "C" int omp_get_thread_num();
extern "C" int omp_in_parallel();
extern "C" void GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
static inline i64 available_threads() { return omp_in_parallel() ? 1 : omp_get_max_threads(); }

template <class Body> static inline void parallel(i64 threads, Body body) {
  if (threads == 1) return body(0);
  struct Work { i64 threads; Body body; } work{threads, body};
  GOMP_parallel([](void* data) {
    Work& own = *static_cast<Work*>(data);
    for (i64 thread = omp_get_thread_num(); thread < own.threads; thread += omp_get_num_threads())
      own.body(thread);
  }, &work, 0, 0);
}
)";

/// Follows a definition of `slots_per_thread` and `no_memory_for_state`.
inline constexpr std::string_view workspace = R"(
// Memory for temporaries and tables. A slot grows on demand, and lasts until the state is destroyed.
struct Slot { void* memory; f64 bytes; };
struct Misfit { bool is_known; i64 value, size; };
struct Workspace { int fault; f64 wanted_bytes; Misfit misfit; i64 threads, rows; Slot* slots; };

static inline bool fail(Workspace& workspace, int fault) {
  int none = 0;
  return __atomic_compare_exchange_n(&workspace.fault, &none, fault, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static inline void fail(Workspace& workspace, int fault, i64 value, i64 size) {
  if (fail(workspace, fault)) workspace.misfit = {true, value, size < 0 ? 0 : size};
}

// It writes only what has changed, so that other cores keep the workspace in their caches.
static inline bool prepare(Workspace& workspace) {
  if (workspace.fault) {
    workspace.fault = 0;
    workspace.wanted_bytes = 0;
    workspace.misfit.is_known = false;
  }
  if (const i64 threads = available_threads(); threads != workspace.threads) workspace.threads = threads;
  if (slots_per_thread == 0 || workspace.threads <= workspace.rows) return true;
  const i64 old_count = workspace.rows * slots_per_thread, count = workspace.threads * slots_per_thread;
  Slot* slots = static_cast<Slot*>(__builtin_realloc(workspace.slots, count * sizeof(Slot)));
  if (!slots) return !fail(workspace, no_memory_for_state);
  for (i64 slot = old_count; slot < count; ++slot) slots[slot] = Slot{nullptr, -1};
  workspace.slots = slots;
  workspace.rows = workspace.threads;
  return true;
}

static inline int finish(Workspace& workspace) { return workspace.fault; }

static inline void release(Workspace& workspace) {
  for (i64 slot = 0; slot < workspace.rows * slots_per_thread; ++slot)
    __builtin_free(workspace.slots[slot].memory);
  __builtin_free(workspace.slots);
}
)";

inline constexpr std::string_view reserve = R"(
#ifdef __linux__
extern "C" int madvise(void*, __SIZE_TYPE__, int) noexcept;
#endif

// The advice covers the whole mapping, which could not be remapped if it were split.
static inline void prefer_huge_pages(const Slot& slot) {
#ifdef __linux__
  constexpr u64 page = 4 << 10, huge_page = 2 << 20, ask_for_huge_pages = 14;
  const u64 lead = (u64)slot.memory % page;
  if (slot.bytes >= 2 * huge_page) madvise((char*)slot.memory - lead, lead + (u64)slot.bytes + 64, ask_for_huge_pages);
#endif
}

__attribute__((noinline)) static bool grow(Workspace& workspace, Slot& slot, f64 bytes, int fault) {
  __builtin_free(slot.memory);
  // The padding of a tile buffer is computed on, and junk there could be slow subnormal numbers.
  slot.memory = bytes < 0x1p53 ? __builtin_calloc((u64)bytes + 64, 1) : nullptr;
  slot.bytes = slot.memory ? bytes : -1;
  if (!slot.memory) {
    if (fail(workspace, fault)) workspace.wanted_bytes = bytes;
    return false;
  }
  prefer_huge_pages(slot);
  return true;
}

template <class T>
static inline T* reserve(Workspace& workspace, i64 thread, int number, f64 count, int fault) {
  Slot& slot = workspace.slots[thread * slots_per_thread + number];
  if (slot.bytes < count * sizeof(T) && !grow(workspace, slot, count * sizeof(T), fault)) return nullptr;
  return reinterpret_cast<T*>(static_cast<char*>(slot.memory) + (-(u64)slot.memory & 63));
}
)";

inline constexpr std::string_view lock = R"(
// One of many spin locks, chosen by the address that it guards.
struct Lock {
  bool* flag;
  explicit Lock(const void* place) {
    alignas(64) static bool flags[256][64];
    flag = flags[(u64)place * 0x9E3779B97F4A7C15u >> 56];
    while (__atomic_test_and_set(flag, __ATOMIC_ACQUIRE))
      while (__atomic_load_n(flag, __ATOMIC_RELAXED)) {}
  }
  ~Lock() { __atomic_clear(flag, __ATOMIC_RELEASE); }
};
)";

/// As `codegen::Watcher`.
inline constexpr std::string_view watcher = R"(
struct Watcher {
  void* self;
  void (*enter)(void*, i64);
  void (*spawn)(void*, i64, i64);
} watcher;
)";

inline constexpr std::string_view watch = R"(
extern "C" void weir_watch(const void* watcher) {
  weir::watcher = *static_cast<const weir::Watcher*>(watcher);
}
)";

inline constexpr std::string_view closing = R"(
} // namespace
} // namespace weir
)";

} // namespace weir::codegen::cpp::support
