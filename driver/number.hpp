// Single numbers, as people write and read them.
#pragma once

#include "ir/array.hpp"

#include <string>

namespace weir::driver {

/// Reads what Python prints: `3`, `-2.5e3`, `nan`, `(1+2j)`, `True`. Gives a bool, an int64 (a
/// uint64 if only that holds it), a float64 or a complex128.
std::optional<ir::Scalar> parse_number(std::string_view text);

/// The shortest text that reads back as the same value of its type.
std::string number_text(const ir::Scalar& value);

/// "1.25 ms"
std::string duration_text(double seconds);

bool is_finite(const ir::Scalar& value);

/// The value as an array of rank 0.
ir::Array array_of(const ir::Scalar& value);

} // namespace weir::driver
