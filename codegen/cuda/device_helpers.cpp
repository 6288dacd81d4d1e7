#include "codegen/cuda/device_helpers.hpp"

#include "codegen/cuda/complex_functions.hpp"

#include <fmt/format.h>

#include <cmath>

namespace weir::codegen::cuda {

using cpp::Helpers;
using ir::Op;
using ir::Type;

namespace {

/// NVRTC has none of GCC's builtins.
std::string non_finite_from_bits(double value, Type type) {
  const bool is_nan = std::isnan(value);
  return type == Type::Float32
             ? fmt::format("__uint_as_float({})", is_nan ? "0x7fc00000" : "0x7f800000")
             : fmt::format("__longlong_as_double({}LL << 48)", is_nan ? "0x7ff8" : "0x7ff0");
}

/// An element is changed through the word that holds it. It is first read as what it is, so that
/// the compiler keeps that after this thread's own stores to it.
constexpr std::string_view update_within_word =
    R"(template <class Update> {inline} {T} {name}({T}* place, Update update) {{
  u32* const word = (u32*)((char*)place - (u64)place % 4);
  const u32 shift = (u64)place % 4 * 8, mask = ((1u << {bits}) - 1) << shift;
  u32 seen = (*(volatile u32*)word & ~mask) | ((u32)*(volatile {S}*)place << shift & mask);
  for (;;) {{
    const {T} old = ({T})((seen & mask) >> shift);
    const u32 expected = seen, next = (seen & ~mask) | ((u32)update(old) << shift & mask);
    if (next == expected || (seen = atomicCAS(word, expected, next)) == expected) return old;
  }}
}}
)";

/// It compares bits, since a NaN is unequal to itself.
std::string update_of_word(Type type) {
  const auto [to_bits, from_bits] =
      type == Type::Float32   ? std::pair{"__float_as_uint", "__uint_as_float"}
      : type == Type::Float64 ? std::pair{"__double_as_longlong", "__longlong_as_double"}
                              : std::pair{"(u{bits})", "({T})"};
  return fmt::format(
      R"(template <class Update> {{inline}} {{T}} {{name}}({{T}}* place, Update update) {{{{
  for (u{{bits}} seen = {0}(*(volatile {{T}}*)place);;) {{{{
    const u{{bits}} expected = seen, next = {0}(update({1}(seen)));
    if (next == expected || (seen = atomicCAS((u{{bits}}*)place, expected, next)) == expected) return {1}(seen);
  }}}}
}}}}
)",
      to_bits, from_bits);
}

/// From 2^-100 on, a subnormal number is too small to change the sum, and no sum is subnormal.
std::string float32_sum(Helpers& helpers) {
  return fmt::format("// The instruction takes subnormal numbers for zero.\n"
                     "  if (fabsf(value) >= 0x1p-100f) return atomicAdd(place, value);\n"
                     "  return {}(place, [=](f32 old) {{{{ return old + value; }}}});",
                     atomic_update(helpers, Type::Float32));
}

/// The end of the name of the function, as in `atomicAdd`.
std::optional<std::string_view> instruction_for(Op op) {
  switch (op) {
  case Op::Add:
    return "Add";
  case Op::Min:
    return "Min";
  case Op::Max:
    return "Max";
  case Op::BitAnd:
    return "And";
  case Op::BitOr:
    return "Or";
  case Op::BitXor:
    return "Xor";
  default:
    return std::nullopt;
  }
}

constexpr std::string_view piece =
    "template <class T, int n> struct alignas(n * sizeof(T)) Piece { T elements[n]; };\n";

constexpr std::string_view wide_load = R"(template <class T, int n>
{inline} void {name}(T (&to)[n], const T* array, i64 at) {{
  Piece<T, n> piece;
  if ({aligned}) {{
    piece = *(const Piece<T, n>*)(array + at);
  }} else {{
    #pragma unroll
    for (int i = 0; i < n; ++i) piece.elements[i] = array[at + i];
  }}
  #pragma unroll
  for (int i = 0; i < n; ++i) to[i] = piece.elements[i];
}}
)";

constexpr std::string_view wide_store = R"(template <class T, int n>
{inline} void {name}(const T (&from)[n], T* array, i64 at) {{
  Piece<T, n> piece;
  #pragma unroll
  for (int i = 0; i < n; ++i) piece.elements[i] = from[i];
  if ({aligned}) {{
    *(Piece<T, n>*)(array + at) = piece;
  }} else {{
    #pragma unroll
    for (int i = 0; i < n; ++i) array[at + i] = from[i];
  }}
}}
)";

constexpr std::string_view claim =
    R"(// The first of the lanes that push together takes positions for all of them.
{inline} u64 claim(const Inlet& stream, u64 lanes) {{
  const int rank = __popcll(lanes & ((1ull << threadIdx.x % warpSize) - 1));
  const u64 first = rank == 0 ? atomicAdd(stream.count, (u64)__popcll(lanes)) : 0;
  return {broadcast}first, __ffsll((i64)lanes) - 1) + rank;
}}
)";

constexpr std::string_view push_value =
    R"({inline} void {name}(const Inlet& stream, u64 lanes, {T} value) {{
  const u64 at = claim(stream, lanes);
  if (at < stream.capacity) (({T}*)stream.values)[at] = value;
}}
)";

constexpr std::string_view push_pair =
    R"({inline} void {name}(const Inlet& stream, u64 lanes, {T} re, {T} im) {{
  const u64 at = claim(stream, lanes);
  if (at < stream.capacity) ((Piece<{T}, 2>*)stream.values)[at] = {{{{re, im}}}};
}}
)";

constexpr std::string_view outboxes =
    R"({inline} Inlet open_outbox(void* values, u64* counts, u64 capacity) {{
  if (threadIdx.x == 0) counts[0] = 0;
  return {{values, counts, capacity}};
}}

// The second count brings the threads the block's first position in the stream.
template <class T, int parts> {inline} void close_outbox(const Inlet& outbox, const Inlet& stream) {{
  const u64 count = outbox.count[0];
  if (threadIdx.x == 0) outbox.count[1] = count == 0 ? 0 : atomicAdd(stream.count, count);
  __syncthreads();
  const u64 first = outbox.count[1];
  if (first + count > stream.capacity) return;
  for (u32 i = threadIdx.x; i < (u32)count * parts; i += blockDim.x)
    ((T*)stream.values)[first * parts + i] = ((const T*)outbox.values)[i];
}}
)";

/// The second branch serves a file that is built for an older GPU, and the simulator.
constexpr std::string_view product_in_warp =
    R"(// Lane 4 * i + k brings the left factors of step k for rows i and i + 8, and the right one for
// column i. Its sums are those of the same rows, and of columns 2 * k and 2 * k + 1.
{inline} void {name}(f64& s00, f64& s01, f64& s10, f64& s11, f64 upper, f64 lower, f64 right) {{
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {{%0, %1, %2, %3}}, {{%4, %5}}, {{%6}}, {{%0, %1, %2, %3}};"
      : "+d"(s00), "+d"(s01), "+d"(s10), "+d"(s11) : "d"(upper), "d"(lower), "d"(right));
#else
  const int lane = threadIdx.x % 32;
  const auto from = [=](int source, f64 value) {{ return __shfl_xor_sync(0xffffffff, value, lane ^ source); }};
  for (int k = 0; k < 4; ++k) {{
    const f64 a0 = from(lane / 4 * 4 + k, upper), a1 = from(lane / 4 * 4 + k, lower);
    const f64 b0 = from(lane % 4 * 8 + k, right), b1 = from(lane % 4 * 8 + 4 + k, right);
    s00 += a0 * b0; s01 += a0 * b1; s10 += a1 * b0; s11 += a1 * b1;
  }}
#endif
}}
)";

} // namespace

constexpr cpp::Dialect device_dialect{"static __device__ __forceinline__", "", "status",
                                      non_finite_from_bits, complex_part};

std::string atomic_update(Helpers& helpers, Type type) {
  return helpers.define("atomically", {type},
                        ir::bytes(type) < 4 ? std::string(update_within_word)
                                            : update_of_word(type));
}

std::optional<std::string> native_atomic(Helpers& helpers, const Spellings& spellings, Op op,
                                         Type type) {
  const std::optional<std::string_view> instruction = instruction_for(op);
  const bool exists = op == Op::Add || (ir::is_integer(type) && spellings.has_all_integer_atomics);
  if (!instruction || !exists || ir::bytes(type) < 4) {
    return std::nullopt;
  }
  // Of those on 64 bits, only the ones that compare have a signed form.
  const bool needs_unsigned = type == Type::Int64 && !is_extremum(op);
  const std::string body =
      type == Type::Float32
          ? float32_sum(helpers)
          : fmt::format("return atomic{}({});", *instruction,
                        needs_unsigned ? "(u64*)place, (u64)value" : "place, value");
  return helpers.define(
      fmt::format("atomic_{}", ir::info(op).name), {type},
      fmt::format("{{inline}} {{T}} {{name}}({{T}}* place, {{T}} value) {{{{\n  {}\n}}}}\n", body));
}

std::optional<std::string> native_compare_and_swap(Helpers& helpers, Type type) {
  if (!ir::is_integer(type) || ir::bytes(type) < 4) { // it compares bits, of whole words
    return std::nullopt;
  }
  return helpers.define("atomic_cas", {type},
                        R"({inline} {T} {name}({T}* place, {T} expected, {T} value) {{
  return atomicCAS((u{bits}*)place, (u{bits})expected, (u{bits})value);
}}
)");
}

std::string atomic_load(Helpers& helpers, Type type) {
  return helpers.define("atomic_load", {type},
                        "{inline} {T} {name}({T}* place) {{ return *(volatile {S}*)place; }}\n");
}

std::string push(Helpers& helpers, const Spellings& spellings, Type type, bool is_pair) {
  helpers.include("is_here", spellings.active_lanes_support);
  helpers.include("claim", fmt::format(claim, fmt::arg("inline", device_dialect.specifiers),
                                       fmt::arg("broadcast", spellings.broadcast)));
  if (!is_pair) {
    return helpers.define("push", {type}, push_value);
  }
  helpers.include("Piece", piece);
  return helpers.define("push_pair", {type}, push_pair);
}

std::string locked_call(Helpers& helpers, const Spellings& spellings) {
  helpers.include("locked", fmt::format(R"(template <class Body>
{} void locked(Status* status, const void* place, Body body) {{
  int* const lock = &status->locks[((u64)place * 0x9E3779B97F4A7C15u >> 32) % lock_count];
  bool waits = true;
  while ({}) {{
    if (waits && atomicCAS(lock, 0, 1) == 0) {{
      __threadfence(); // forgets what the cache holds of the last holder's writes
      body();
      __threadfence();
      atomicExch(lock, 0);
      waits = false;
    }}
  }}
}}
)",
                                        device_dialect.specifiers, spellings.keeps_trying));
  return "locked";
}

std::string exchange(Helpers& helpers, const Spellings& spellings, Type type) {
  const std::string call = fmt::format(
      fmt::runtime(ir::bytes(type) < 4 ? "({{T}}){}(int)value, distance)" : "{}value, distance)"),
      spellings.shuffle);
  return helpers.define(
      "exchange", {type},
      fmt::format("{{inline}} {{T}} {{name}}({{T}} value, int distance) {{{{\n  return {};\n}}}}\n",
                  call));
}

std::string wide_move(Helpers& helpers, bool loads, bool is_aligned) {
  std::string name = fmt::format("{}_{}", loads ? "load" : "store", is_aligned ? "shared" : "wide");
  helpers.include("Piece", piece);
  helpers.include(
      name,
      fmt::format(
          fmt::runtime(loads ? wide_load : wide_store), fmt::arg("name", name),
          fmt::arg("inline", device_dialect.specifiers),
          fmt::arg("aligned",
                   is_aligned
                       ? "(u32)at % n == 0"
                       : "((u32)(u64)array + (u32)at * (u32)sizeof(T)) % sizeof piece == 0")));
  return name;
}

std::string warp_product(Helpers& helpers) {
  return helpers.define("add_warp_product", {Type::Float64}, product_in_warp);
}

void include_outboxes(Helpers& helpers) {
  helpers.include("outboxes", fmt::format(outboxes, fmt::arg("inline", device_dialect.specifiers)));
}

} // namespace weir::codegen::cuda
