#include "ir/type.hpp"

#include <algorithm>
#include <array>

namespace weir::ir {
namespace {

struct TypeInfo {
  std::string_view name;
  int bytes;
};

constexpr std::array<TypeInfo, 13> types{{
    {"bool", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float32", 4},
    {"float64", 8},
    {"complex64", 8},
    {"complex128", 16},
}};

/// NumPy's "safe" casting, by which float64 holds every integer.
bool holds(Type wide, Type narrow) {
  if (wide == narrow || narrow == Type::Bool) {
    return true;
  }
  if (is_integer(wide)) {
    return is_integer(narrow) && bytes(narrow) < bytes(wide) &&
           (is_signed(wide) || is_unsigned(narrow));
  }
  if (wide == Type::Bool || (is_complex(narrow) && !is_complex(wide))) {
    return false;
  }
  return real_type(wide) == Type::Float64 || real_type(narrow) == Type::Float32 ||
         bytes(narrow) <= 2;
}

} // namespace

std::string_view name(Type type) {
  return types.at(static_cast<std::size_t>(type)).name;
}

std::optional<Type> type_named(std::string_view name) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types.at(i).name == name) {
      return static_cast<Type>(i);
    }
  }
  return std::nullopt;
}

int bytes(Type type) {
  return types.at(static_cast<std::size_t>(type)).bytes;
}

Type real_type(Type type) {
  if (!is_complex(type)) {
    return type;
  }
  return type == Type::Complex64 ? Type::Float32 : Type::Float64;
}

Type complex_type(Type type) {
  return real_type(type) == Type::Float32 ? Type::Complex64 : Type::Complex128;
}

Type promote(Type a, Type b) {
  // Types are numbered so that the first one that holds both is the narrowest.
  for (auto type = std::min(a, b);; type = static_cast<Type>(static_cast<int>(type) + 1)) {
    if (holds(type, a) && holds(type, b) && (!is_signed(type) || is_signed(a) || is_signed(b))) {
      return type;
    }
  }
}

} // namespace weir::ir
