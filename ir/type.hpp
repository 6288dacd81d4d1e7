// Element types, with NumPy's names and promotion.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace weir::ir {

enum class Type : std::uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  Complex64,
  Complex128,
};

constexpr bool is_signed(Type type) {
  return type >= Type::Int8 && type <= Type::Int64;
}
constexpr bool is_unsigned(Type type) {
  return type >= Type::UInt8 && type <= Type::UInt64;
}
constexpr bool is_integer(Type type) {
  return is_signed(type) || is_unsigned(type);
}
constexpr bool is_float(Type type) {
  return type == Type::Float32 || type == Type::Float64;
}
constexpr bool is_complex(Type type) {
  return type == Type::Complex64 || type == Type::Complex128;
}
constexpr bool is_inexact(Type type) {
  return is_float(type) || is_complex(type);
}

std::string_view name(Type type);
std::optional<Type> type_named(std::string_view name);
int bytes(Type type);

/// The type of a complex number's parts; any other type is its own.
Type real_type(Type type);
/// The complex type whose parts have this float type.
Type complex_type(Type type);
/// As `np.promote_types`.
Type promote(Type a, Type b);

} // namespace weir::ir
