#include "runtime/gpu/sim/prelude.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/gpu/sim/interface.hpp"

#include <fmt/format.h>

#include <sstream>

namespace weir::runtime::gpu::sim {
namespace {

constexpr std::string_view basics = R"(
#if __has_attribute(disable_sanitizer_instrumentation)
#define WEIR_UNSEEN __attribute__((disable_sanitizer_instrumentation))
#else
#define WEIR_UNSEEN __attribute__((no_sanitize("thread")))
#endif
#define WEIR_CALL(hook, ...) weir_sim_hooks.hook(weir_sim_hooks.self, __VA_ARGS__)
#define WEIR_SITE {__builtin_return_address(0), line}
#define WEIR_PASTE(a, b) a##b
#define WEIR_JOIN(a, b) WEIR_PASTE(a, b)

extern "C" { weir_sim::Hooks weir_sim_hooks; }
extern "C" const char weir_sim_constant = 1;

namespace weir_sim {
using Size = decltype(sizeof 0);
struct Index { unsigned x; };
WEIR_UNSEEN inline Index thread() { return {weir_sim_hooks.thread}; }
WEIR_UNSEEN inline Index block() { return {weir_sim_hooks.block}; }
WEIR_UNSEEN inline Index threads() { return {weir_sim_hooks.threads}; }
WEIR_UNSEEN inline Index blocks() { return {weir_sim_hooks.blocks}; }
WEIR_UNSEEN inline int warp() { return weir_sim_hooks.warp; }
template <class To, class From> WEIR_UNSEEN To bits(From from) {
  union { Word zero; From from; To to; } both{0};
  both.from = from;
  return both.to;
}
}
)";

// The compiler calls these before each load and store. They are hidden, so they never meet those
// of a sanitizer that the process itself runs under.
constexpr std::string_view callbacks = R"(
#define WEIR_CALLBACK extern "C" WEIR_UNSEEN __attribute__((used, visibility("hidden")))
#define WEIR_ACCESSES(kind, n) \
  WEIR_CALLBACK void __tsan_##kind##read##n(void* p) { WEIR_CALL(load, p, n); } \
  WEIR_CALLBACK void __tsan_##kind##write##n(void* p) { WEIR_CALL(store, p, n); }
WEIR_ACCESSES(, 1) WEIR_ACCESSES(, 2) WEIR_ACCESSES(, 4) WEIR_ACCESSES(, 8) WEIR_ACCESSES(, 16)
WEIR_ACCESSES(unaligned_, 2) WEIR_ACCESSES(unaligned_, 4)
WEIR_ACCESSES(unaligned_, 8) WEIR_ACCESSES(unaligned_, 16)
// Volatile accesses, as g++ and as Clang report them.
#define WEIR_VOLATILE(n, bits, T) \
  WEIR_CALLBACK void __tsan_volatile_read##n(void* p) { WEIR_CALL(peek, p, n); } \
  WEIR_CALLBACK void __tsan_volatile_write##n(void* p) { WEIR_CALL(store, p, n); } \
  WEIR_CALLBACK T __tsan_atomic##bits##_load(const volatile void* p, int) { \
    WEIR_CALL(peek, (T*)p, n); return *(T*)p; } \
  WEIR_CALLBACK void __tsan_atomic##bits##_store(volatile void* p, T value, int) { \
    WEIR_CALL(store, (T*)p, n); *(T*)p = value; }
WEIR_VOLATILE(1, 8, unsigned char) WEIR_VOLATILE(2, 16, unsigned short)
WEIR_VOLATILE(4, 32, unsigned) WEIR_VOLATILE(8, 64, unsigned long)
WEIR_CALLBACK void __tsan_read_range(void* p, long n) { WEIR_CALL(load, p, n); }
WEIR_CALLBACK void __tsan_write_range(void* p, long n) { WEIR_CALL(store, p, n); }
WEIR_CALLBACK void __tsan_init() {}
WEIR_CALLBACK void __tsan_func_entry(void*) {}
WEIR_CALLBACK void __tsan_func_exit() {}
WEIR_CALLBACK void* __tsan_memcpy(void* to, const void* from, weir_sim::Size n) {
  WEIR_CALL(load, from, n);
  WEIR_CALL(store, to, n);
  for (weir_sim::Size i = 0; i < n; ++i) ((char*)to)[i] = ((const char*)from)[i];
  return to;
}
WEIR_CALLBACK void* __tsan_memset(void* to, int byte, weir_sim::Size n) {
  WEIR_CALL(store, to, n);
  for (weir_sim::Size i = 0; i < n; ++i) ((char*)to)[i] = byte;
  return to;
}
// Some compilers leave these two for the sanitizer's library to intercept.
WEIR_CALLBACK void* memcpy(void* to, const void* from, weir_sim::Size n) {
  return __tsan_memcpy(to, from, n);
}
WEIR_CALLBACK void* memset(void* to, int byte, weir_sim::Size n) {
  return __tsan_memset(to, byte, n);
}
)";

// Blocks run one at a time, so a static array serves as a shared one.
constexpr std::string_view language = R"(
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define alignas(n) __attribute__((aligned(n))) // which may stand after `static` too
#define __shared__ \
  __attribute__((used)) static char WEIR_JOIN(weir_sim_gap_, __COUNTER__)[weir_sim::gap]; \
  __attribute__((aligned(16))) static
#define threadIdx (::weir_sim::thread())
#define blockIdx (::weir_sim::block())
#define blockDim (::weir_sim::threads())
#define gridDim (::weir_sim::blocks())
#define warpSize (::weir_sim::warp())

#pragma GCC poison vector_size // CUDA has no such vectors in kernels

struct alignas(8) int2 { int x, y; };
struct alignas(16) int4 { int x, y, z, w; };
struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) double2 { double x, y; };

WEIR_UNSEEN inline void __syncthreads(int line = __builtin_LINE()) {
  WEIR_CALL(barrier, WEIR_SITE, false);
}
WEIR_UNSEEN inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return WEIR_CALL(barrier, WEIR_SITE, vote != 0);
}
WEIR_UNSEEN inline void __threadfence() { weir_sim_hooks.fence(weir_sim_hooks.self); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __float_as_uint(float x) { return weir_sim::bits<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return weir_sim::bits<float>(x); }
inline long long __double_as_longlong(double x) { return weir_sim::bits<long long>(x); }
inline double __longlong_as_double(long long x) { return weir_sim::bits<double>(x); }
)";

constexpr std::string_view mathematics = R"(
#define WEIR_MATH1(name) extern "C" double name(double); extern "C" float name##f(float); \
  inline float name(float x) { return name##f(x); }
#define WEIR_MATH2(name) \
  extern "C" double name(double, double); extern "C" float name##f(float, float); \
  inline float name(float x, float y) { return name##f(x, y); }
WEIR_MATH1(sin) WEIR_MATH1(cos) WEIR_MATH1(tan) WEIR_MATH1(asin) WEIR_MATH1(acos) WEIR_MATH1(atan)
WEIR_MATH1(sinh) WEIR_MATH1(cosh) WEIR_MATH1(tanh) WEIR_MATH1(asinh) WEIR_MATH1(acosh)
WEIR_MATH1(atanh) WEIR_MATH1(exp) WEIR_MATH1(exp2) WEIR_MATH1(expm1) WEIR_MATH1(log)
WEIR_MATH1(log2) WEIR_MATH1(log10) WEIR_MATH1(log1p) WEIR_MATH1(sqrt) WEIR_MATH1(cbrt)
WEIR_MATH1(erf) WEIR_MATH1(erfc) WEIR_MATH1(tgamma) WEIR_MATH1(lgamma) WEIR_MATH1(fabs)
WEIR_MATH1(floor) WEIR_MATH1(ceil) WEIR_MATH1(trunc) WEIR_MATH1(round) WEIR_MATH1(rint)
WEIR_MATH1(nearbyint)
WEIR_MATH2(pow) WEIR_MATH2(atan2) WEIR_MATH2(hypot) WEIR_MATH2(fmod) WEIR_MATH2(remainder)
WEIR_MATH2(fmin) WEIR_MATH2(fmax) WEIR_MATH2(copysign) WEIR_MATH2(nextafter)
extern "C" double fma(double, double, double);
extern "C" float fmaf(float, float, float);
extern "C" double ldexp(double, int);
extern "C" float ldexpf(float, int);
)";

// Overloads and not templates, so that a type that the platform lacks is an error here too.
constexpr std::string_view atomics = R"(
#define WEIR_UPDATE(T, name, result) WEIR_UNSEEN inline T name(T* p, T v) { \
  WEIR_CALL(update, p, sizeof(T)); const T old = *p; *p = result; return old; }
#define WEIR_ADD(T) WEIR_UPDATE(T, atomicAdd, old + v)
#define WEIR_ORDERED(T) \
  WEIR_UPDATE(T, atomicMin, v < old ? v : old) WEIR_UPDATE(T, atomicMax, v > old ? v : old)
#define WEIR_EXCHANGE(T) WEIR_UNSEEN inline T atomicExch(T* p, T v) { \
  using namespace weir_sim; return bits<T>(WEIR_CALL(exchange, p, sizeof(T), bits<Word>(v))); }
#define WEIR_INTEGER(T) WEIR_ADD(T) WEIR_ORDERED(T) WEIR_EXCHANGE(T) \
  WEIR_UPDATE(T, atomicAnd, old & v) WEIR_UPDATE(T, atomicOr, old | v) \
  WEIR_UPDATE(T, atomicXor, old ^ v) \
  WEIR_UNSEEN inline T atomicCAS(T* p, T expected, T v) { using namespace weir_sim; \
    return WEIR_CALL(compare_and_swap, p, sizeof(T), bits<Word>(expected), bits<Word>(v)); }
WEIR_INTEGER(int) WEIR_INTEGER(unsigned) WEIR_INTEGER(unsigned long long)
WEIR_ADD(float) WEIR_ADD(double) WEIR_EXCHANGE(float)
)";

// A collective is a struct of one lane's operands and results, a function that combines those of
// a warp, and an intrinsic that hands both to `join_warp`.
constexpr std::string_view collectives = R"(
namespace weir_sim {
struct Shuffle {
  Word value;
  int source;
  Word result;
  WEIR_UNSEEN static bool combine(void* const* lanes, int count) {
    for (int lane = 0; lane < count; ++lane) {
      if (Shuffle* to = (Shuffle*)lanes[lane]) {
        if (to->source < 0 || to->source >= count || !lanes[to->source]) return false;
        to->result = ((Shuffle*)lanes[to->source])->value;
      }
    }
    return true;
  }
};
WEIR_UNSEEN inline int lane() { return weir_sim_hooks.thread % weir_sim_hooks.warp; }
template <class T> WEIR_UNSEEN T shuffle(Word needed, T value, int source, Site site) {
  Shuffle mine{bits<Word>(value), source, 0};
  WEIR_CALL(join_warp, site, {"shuffle", needed, Shuffle::combine}, &mine);
  return bits<T>(mine.result);
}
WEIR_UNSEEN inline bool count_votes(void* const* lanes, int count) {
  Word ayes = 0;
  for (int lane = 0; lane < count; ++lane) if (lanes[lane] && *(Word*)lanes[lane]) ayes |= 1ull << lane;
  for (int lane = 0; lane < count; ++lane) if (lanes[lane]) *(Word*)lanes[lane] = ayes;
  return true;
}
WEIR_UNSEEN inline Word ballot(Word vote, Site site) {
  WEIR_CALL(join_warp, site, {"vote", 0, count_votes}, &vote);
  return vote;
}
}
#define WEIR_SHUFFLES WEIR_SHUFFLE(int) WEIR_SHUFFLE(unsigned) WEIR_SHUFFLE(long long) \
  WEIR_SHUFFLE(unsigned long long) WEIR_SHUFFLE(float) WEIR_SHUFFLE(double)
)";

// A shuffle waits for the lanes of its mask.
constexpr std::string_view cuda_only = R"(
#define WEIR_SHUFFLE(T) \
  WEIR_UNSEEN inline T __shfl_sync(unsigned mask, T v, int source, int line = __builtin_LINE()) { \
    return weir_sim::shuffle(mask, v, source, WEIR_SITE); } \
  WEIR_UNSEEN inline T __shfl_xor_sync(unsigned mask, T v, int distance, int line = __builtin_LINE()) { \
    return weir_sim::shuffle(mask, v, weir_sim::lane() ^ distance, WEIR_SITE); }
WEIR_SHUFFLES
WEIR_UNSEEN inline unsigned __activemask(int line = __builtin_LINE()) {
  return weir_sim::ballot(1, WEIR_SITE);
}
WEIR_ORDERED(long long)
)";

// These are for the lanes that are active. Weir means all of them to be in a butterfly.
constexpr std::string_view hip_only = R"(
#define WEIR_SHUFFLE(T) \
  WEIR_UNSEEN inline T __shfl(T v, int source, int line = __builtin_LINE()) { \
    return weir_sim::shuffle(0, v, source, WEIR_SITE); } \
  WEIR_UNSEEN inline T __shfl_xor(T v, int distance, int line = __builtin_LINE()) { \
    return weir_sim::shuffle(~0ull, v, weir_sim::lane() ^ distance, WEIR_SITE); }
WEIR_SHUFFLES
WEIR_UNSEEN inline unsigned long long __ballot(int vote, int line = __builtin_LINE()) {
  return weir_sim::ballot(vote, WEIR_SITE);
}
WEIR_UNSEEN inline int __any(int vote, int line = __builtin_LINE()) {
  return weir_sim::ballot(vote, WEIR_SITE) != 0;
}
)";

// The namespace has no name, or g++ would have kernels of one name share their `parameters`
// throughout the process.
constexpr std::string_view entries = R"(
namespace weir_sim { namespace {
template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T*> = true;
template <int...> struct Numbers {};
template <int n, int... i> struct Below : Below<n - 1, n - 1, i...> {};
template <int... i> struct Below<0, i...> : Numbers<i...> {};
template <auto kernel> struct Caller;
template <class... P, void (*kernel)(P...)> struct Caller<kernel> {
  template <int... i> WEIR_UNSEEN static void call(void** arguments, Numbers<i...>*) {
    kernel(*(P*)arguments[i]...);
  }
  WEIR_UNSEEN static void run(void** arguments) { call(arguments, (Below<sizeof...(P)>*)nullptr); }
  static constexpr Parameter parameters[]{{sizeof(P), alignof(P), is_pointer<P>}..., {}};
  static constexpr Entry entry(unsigned bound, int = 0) {
    return {run, parameters, sizeof...(P), bound};
  }
};
} }
)";

/// The definition of a kernel's Entry, if the line declares a kernel.
std::string entry_for(std::string_view line) {
  constexpr std::string_view opening = "__global__ void __launch_bounds__(";
  const std::size_t found = line.find(opening);
  if (found == std::string_view::npos ||
      !line.substr(line.find_first_not_of(" \t")).starts_with("extern")) {
    return {};
  }
  const std::string_view rest = line.substr(found + opening.size());
  const std::size_t bounds_end = rest.find(')');
  const std::size_t name_end = rest.find('(', bounds_end);
  ir::ensure(name_end != std::string_view::npos,
             fmt::format("a kernel's name must be on the line that declares it: {}", line));
  const std::size_t name = rest.find_first_not_of(' ', bounds_end + 1);
  return fmt::format(
      "extern \"C\" constexpr ::weir_sim::Entry {0}{1} = ::weir_sim::Caller<{1}>::entry({2});\n",
      entry_prefix, rest.substr(name, name_end - name), rest.substr(0, bounds_end));
}

} // namespace

std::string with_prelude(const std::string& text, ir::Gpu::Platform platform) {
  std::string result = fmt::format("namespace weir_sim {{ {} constexpr int gap = {}; }}\n",
                                   interface_text, shared_gap);
  for (const std::string_view part :
       {basics, callbacks, language, mathematics, atomics, collectives,
        platform == ir::Gpu::Platform::Cuda ? cuda_only : hip_only, entries}) {
    result += part;
  }
  result += fmt::format("#line 1 \"kernels\"\n{}\nnamespace weir {{\n", text);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    result += entry_for(line);
  }
  return result + "}\n";
}

} // namespace weir::runtime::gpu::sim
