// The C header of a stand-alone file, and the spellings that its definitions must share with it.
#pragma once

#include "codegen/loop/loop_ir.hpp"

namespace weir::codegen::cpp {

enum class Processor : std::uint8_t { Cpu, Gpu };

std::string header_text(const loop::Module& module, const std::string& name, Processor processor);

/// Like `int32_t`, `double` or `weir_complex64`.
std::string c_type(ir::Type type);
/// The type itself, or a pointer to it.
std::string with_form(std::string_view type, loop::Parameter::Form form);
/// A list in which every item has a comma before it, without the first comma.
std::string_view whole_list(std::string_view list);

} // namespace weir::codegen::cpp
