// Throws InputError with a formatted message.
#pragma once

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

namespace weir::fft {

template <class... Arguments>
[[noreturn, gnu::noinline, gnu::cold]] void refuse(fmt::format_string<Arguments...> message,
                                                   Arguments&&... arguments) {
  throw ir::InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

} // namespace weir::fft
