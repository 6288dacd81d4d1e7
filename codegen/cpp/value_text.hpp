// Values of the loop IR as C++ expressions.
#pragma once

#include "codegen/cpp/helpers.hpp"

namespace weir::codegen::cpp {

std::string value_text(const loop::Value& value, Helpers& helpers);
/// What can be assigned to: a Variable, or the first element of a Load.
std::string place_text(const loop::Value& place, Helpers& helpers);

} // namespace weir::codegen::cpp
