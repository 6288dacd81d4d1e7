// The boundary of the C interface, which no exception crosses.
#pragma once

#include "weir/weir.h"

#include <string>
#include <string_view>

namespace weir::api {

/// Describes the exception that is being handled.
weir_status* current_status() noexcept;

[[noreturn]] void refuse_null(std::string_view name);

template <class T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) {
    refuse_null(name);
  }
  return pointer;
}

/// A copy that the caller releases with `free`.
char* duplicate(const std::string& text);

/// Sets `*output` to what `make` returns, or to null if it throws.
template <class T, class Make>
weir_status* produce(T** output, const Make& make) noexcept {
  try {
    *required(output, "the output") = nullptr;
    *output = make();
    return nullptr;
  } catch (...) {
    return current_status();
  }
}

} // namespace weir::api
