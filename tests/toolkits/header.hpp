// Compares what runtime/gpu/entries.hpp declares with the vendor's own header.
#pragma once

#include "runtime/gpu/entries.hpp"
#include "tests/support/catch.hpp"

#include <type_traits>

namespace weir::test {

/// The size of a value, and for a pointer to a number or a handle, the size of that.
template <class T>
std::pair<std::size_t, std::size_t> sizes_of() {
  if constexpr (!std::is_pointer_v<T>) {
    return {sizeof(T), 0};
  } else if constexpr (std::is_scalar_v<std::remove_pointer_t<T>>) {
    return {sizeof(void*), sizes_of<std::remove_pointer_t<T>>().first};
  } else {
    return {sizeof(void*), 0};
  }
}

template <class Result, class... Ours, class TheirResult, class... Theirs>
bool is_called_alike(runtime::gpu::Entry<Result(Ours...)> /*ours*/,
                     std::type_identity<TheirResult(Theirs...)> /*theirs*/) {
  return std::vector{sizes_of<Result>(), sizes_of<Ours>()...} ==
         std::vector{sizes_of<TheirResult>(), sizes_of<Theirs>()...};
}

#define WEIR_TEXT(name) #name

/// The header's macros apply to `function`, and give it its version.
#define CHECK_ENTRY(entry, function)                                                               \
  CHECK(std::string((entry).name) == WEIR_TEXT(function));                                         \
  CHECK(is_called_alike(entry, std::type_identity<decltype(function)>{}))

} // namespace weir::test
