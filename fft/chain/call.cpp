#include "fft/chain/call.hpp"

#include "transforms/dft/numbers.hpp"

#include <bit>
#include <numbers>
#include <utility>

#define WEIR_DECLARE(arch)                                                                         \
  extern "C" const weir::fft::chain::Routine weir_routines_##arch##_float32[],                     \
      weir_routines_##arch##_float64[]
WEIR_DECLARE(x86_64);
WEIR_DECLARE(x86_64_v3);
WEIR_DECLARE(x86_64_v4);
WEIR_DECLARE(armv8_a);

namespace weir::fft::chain {
namespace {

const Routine* routines_for(int vector_bytes, bool is_single) {
  switch (vector_bytes) {
#if defined(WEIR_ROUTINES_X86_64)
  case 16:
    return is_single ? weir_routines_x86_64_float32 : weir_routines_x86_64_float64;
#elif defined(WEIR_ROUTINES_ARMV8_A)
  case 16:
    return is_single ? weir_routines_armv8_a_float32 : weir_routines_armv8_a_float64;
#endif
#ifdef WEIR_ROUTINES_X86_64_V3
  case 32:
    return is_single ? weir_routines_x86_64_v3_float32 : weir_routines_x86_64_v3_float64;
#endif
#ifdef WEIR_ROUTINES_X86_64_V4
  case 64:
    return is_single ? weir_routines_x86_64_v4_float32 : weir_routines_x86_64_v4_float64;
#endif
  default:
    return nullptr;
  }
}

/// Spelled out, since the library's product goes out of its way for infinities.
std::complex<long double> times(std::complex<long double> a, std::complex<long double> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Each is a product of at most one factor for each bit of its number, so errors hardly add up.
std::vector<std::complex<long double>> powers(std::int64_t count, std::int64_t step,
                                              std::int64_t n) {
  std::vector<std::complex<long double>> table{1};
  table.reserve(count);
  while (std::ssize(table) < count) {
    const std::int64_t known = std::ssize(table);
    const std::complex<long double> factor =
        std::polar(1.0L, -2 * std::numbers::pi_v<long double> *
                             static_cast<long double>(known * step) / static_cast<long double>(n));
    for (std::int64_t k = 0; k < std::min(known, count - known); ++k) {
      table.push_back(times(table[k], factor));
    }
  }
  return table;
}

} // namespace

std::optional<Kit> kit_for(const ir::Machine& machine, ir::Type precision) {
  const std::int64_t size = bytes(precision);
  Kit kit{routines_for(machine.vector_bytes, precision == ir::Type::Float32),
          precision,
          machine.vector_bytes / size,
          size,
          2 * machine.l2_bytes,
          {}};
  const dft::Tiling tiling =
      dft::tiling_of({.lanes = static_cast<int>(kit.lanes)}, precision, true);
  for (std::int64_t lane = 0; lane < kit.lanes; ++lane) {
    kit.lines.push_back(tiling.line_of(lane));
  }
  return kit.routines != nullptr ? std::optional(std::move(kit)) : std::nullopt;
}

Call::Call(const Kit& kit, Family family, std::size_t member, std::int64_t table_reals)
    : routine_(kit.routines[position(family, member)]), size_(kit.size), integers_(Fields),
      reals_((FirstTable + table_reals) * size_) {
  set_number(RealScale, 1, {1, 1});
}

void Call::set(std::initializer_list<std::pair<Field, std::int64_t>> fields) {
  for (const auto& [field, value] : fields) {
    integers_[field] = value;
  }
}

void Call::set_real(std::int64_t offset, double value) {
  if (size_ == sizeof(float)) {
    reinterpret_cast<float*>(reals_.data())[offset] = static_cast<float>(value);
  } else {
    reinterpret_cast<double*>(reals_.data())[offset] = value;
  }
}

void Call::set_number(std::int64_t offset, std::int64_t gap, std::complex<double> value) {
  set_real(offset, value.real());
  set_real(offset + gap, value.imag());
}

std::int64_t Room::take(std::int64_t bytes) {
  return std::exchange(bytes_, bytes_ + dft::round_up(bytes, Buffer::alignment));
}

Roots::Roots(std::int64_t n)
    : n_(n), shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) / 2),
      low_(powers(std::int64_t{1} << shift_, 1, n)),
      high_(powers((n >> shift_) + 1, std::int64_t{1} << shift_, n)) {}

std::complex<double> Roots::operator()(std::int64_t k) const {
  k = k < n_ ? k : k % n_;
  return std::complex<double>(
      times(high_[k >> shift_], low_[k & ((std::int64_t{1} << shift_) - 1)]));
}

} // namespace weir::fft::chain
