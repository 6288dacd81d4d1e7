// Compares what runtime/gpu/entries.hpp declares with the vendor's own header.
#pragma once

#include "runtime/gpu/entries.hpp"
#include "tests/support/catch.hpp"

#include <type_traits>

namespace weir::test {

/// 0 for a handle, a struct or bytes.
template <class T>
constexpr std::size_t pointee_bytes() {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Pointee>) {
    return sizeof(Pointee);
  }
  return 0;
}

template <class Ours, class Theirs>
constexpr bool is_passed_alike =
    sizeof(Ours) == sizeof(Theirs) && pointee_bytes<Ours>() == pointee_bytes<Theirs>();

template <class Result, class... Ours, class TheirResult, class... Theirs>
bool is_called_alike(runtime::gpu::Entry<Result(Ours...)> /*ours*/,
                     std::type_identity<TheirResult (*)(Theirs...)> /*theirs*/) {
  return is_passed_alike<Result, TheirResult> && (is_passed_alike<Ours, Theirs> && ...);
}

#define WEIR_TEXT(name) #name

/// The header's macros apply to `function`, and give it its version.
#define CHECK_ENTRY(entry, function)                                                               \
  CHECK(std::string((entry).name) == WEIR_TEXT(function));                                         \
  CHECK(is_called_alike(entry, std::type_identity<decltype(&function)>{}))

} // namespace weir::test
