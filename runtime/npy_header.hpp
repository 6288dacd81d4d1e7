// The header of a .npy file: a Python dictionary that describes the elements after it.
#pragma once

#include "ir/type.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weir::runtime {

struct NpyHeader {
  ir::Type type = ir::Type::Float64;
  std::vector<std::int64_t> shape;
  bool swapped = false; // the byte order is not this host's
  bool fortran_order = false;
};

/// Throws InputError, with a message that does not name the file.
NpyHeader parse_npy_header(std::string_view text);

/// The dictionary for elements in C order and this host's byte order, as NumPy spells it.
std::string format_npy_header(ir::Type type, const std::vector<std::int64_t>& shape);

} // namespace weir::runtime
