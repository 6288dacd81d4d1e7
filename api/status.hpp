// The boundary of the C interface, which no exception crosses.
#pragma once

#include "weir/weir.h"

#include <span>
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

template <class T>
std::span<const T> span_of(const T* values, std::size_t count, std::string_view name) {
  return {count == 0 ? values : required(values, name), count};
}

/// Refuses a struct from a later header, which asks for what this library does not know.
void refuse_extension(const void* extension);

/// The options that were given, or all zeros.
template <class Options>
Options options_or_defaults(const Options* options) {
  const Options given = options == nullptr ? Options{} : *options;
  refuse_extension(given.extension);
  return given;
}

inline const char* text_or(const char* text, const char* otherwise) {
  return text == nullptr ? otherwise : text;
}

/// A copy that the caller releases with `free`.
char* duplicate(const std::string& text);

template <class Work>
weir_status* attempt(const Work& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_status();
  }
}

/// Sets `*output` to what `make` returns, or to null if it throws.
template <class T, class Make>
weir_status* produce(T** output, const Make& make) noexcept {
  return attempt([&] {
    *required(output, "the output") = nullptr;
    *output = make();
  });
}

} // namespace weir::api
