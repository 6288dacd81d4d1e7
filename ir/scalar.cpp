#include "ir/scalar.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace weir::ir {
namespace {

std::int64_t wrap(std::int64_t value, Type type) {
  if (type == Type::Bool) {
    return value != 0 ? 1 : 0;
  }
  const int unused = 64 - 8 * bytes(type);
  const std::uint64_t high = static_cast<std::uint64_t>(value) << unused;
  return is_signed(type) ? static_cast<std::int64_t>(high) >> unused
                         : static_cast<std::int64_t>(high >> unused);
}

std::int64_t truncate(double value, Type type) {
  if (value >= -0x1p63 && value < 0x1p63) {
    return static_cast<std::int64_t>(value);
  }
  if (type == Type::UInt64 && value >= 0 && value < 0x1p64) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(value));
  }
  return std::numeric_limits<std::int64_t>::min();
}

/// Rounds once, which going through double would not.
template <class Integer>
double to_float(Integer value, Type type) {
  return real_type(type) == Type::Float32 ? static_cast<float>(value) : static_cast<double>(value);
}

double round_to(double value, Type type) {
  return real_type(type) == Type::Float32 ? static_cast<float>(value) : value;
}

bool identical(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

template <class T>
T read(const void* address) {
  T value{};
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

} // namespace

Scalar Scalar::of_integer(std::int64_t value, Type type) {
  if (is_inexact(type)) {
    return of_real(to_float(value, type), type);
  }
  Scalar scalar;
  scalar.type_ = type;
  scalar.integer_ = type == Type::Int64 ? value : wrap(value, type);
  return scalar;
}

Scalar Scalar::of_real(double value, Type type) {
  return of_complex(value, type);
}

Scalar Scalar::of_complex(std::complex<double> value, Type type) {
  if (type == Type::Bool) {
    return of_bool(value != 0.0);
  }
  if (is_integer(type)) {
    return of_integer(truncate(value.real(), type), type);
  }
  Scalar scalar;
  scalar.type_ = type;
  scalar.number_ = {round_to(value.real(), type),
                    is_complex(type) ? round_to(value.imag(), type) : 0};
  return scalar;
}

Scalar Scalar::of_bool(bool value) {
  return of_integer(value ? 1 : 0, Type::Bool);
}

Scalar Scalar::load(Type type, const void* address) {
  switch (type) {
  case Type::Float32:
    return of_real(read<float>(address), type);
  case Type::Float64:
    return of_real(read<double>(address), type);
  case Type::Complex64:
    return of_complex(read<std::complex<float>>(address), type);
  case Type::Complex128:
    return of_complex(read<std::complex<double>>(address), type);
  default:
    static_assert(std::endian::native == std::endian::little);
    std::int64_t bits = 0;
    std::memcpy(&bits, address, bytes(type));
    return of_integer(bits, type);
  }
}

void Scalar::store(void* address) const {
  switch (type_) {
  case Type::Float32:
    write(address, static_cast<float>(number_.real()));
    break;
  case Type::Float64:
    write(address, number_.real());
    break;
  case Type::Complex64:
    write(address, std::complex<float>(number_));
    break;
  case Type::Complex128:
    write(address, number_);
    break;
  default:
    std::memcpy(address, &integer_, bytes(type_));
  }
}

double Scalar::real() const {
  if (is_inexact(type_)) {
    return number_.real();
  }
  return type_ == Type::UInt64 ? static_cast<double>(static_cast<std::uint64_t>(integer_))
                               : static_cast<double>(integer_);
}

std::complex<double> Scalar::complex() const {
  return {real(), number_.imag()};
}

bool Scalar::truth() const {
  return integer_ != 0 || number_ != 0.0;
}

bool Scalar::operator==(const Scalar& other) const {
  return type_ == other.type_ && integer_ == other.integer_ &&
         identical(number_.real(), other.number_.real()) &&
         identical(number_.imag(), other.number_.imag());
}

Scalar convert(const Scalar& value, Type type) {
  if (is_inexact(value.type())) {
    return Scalar::of_complex(value.complex(), type);
  }
  if (value.type() == Type::UInt64 && is_inexact(type)) {
    return Scalar::of_real(to_float(static_cast<std::uint64_t>(value.integer()), type), type);
  }
  return Scalar::of_integer(value.integer(), type);
}

} // namespace weir::ir
