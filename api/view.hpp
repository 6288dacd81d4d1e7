// The caller's views, as the driver takes them. It is inline, being much of a short call.
#pragma once

#include "driver/view.hpp"
#include "ir/diagnostic.hpp"
#include "ir/limits.hpp"
#include "weir/weir.h"

#include <fmt/format.h>

namespace weir::api {

static_assert(static_cast<int>(ir::Type::Bool) == WEIR_BOOL &&
              static_cast<int>(ir::Type::UInt8) == WEIR_UINT8 &&
              static_cast<int>(ir::Type::Complex128) == WEIR_COMPLEX128);

/// The bits that a later version may give a meaning.
inline constexpr unsigned unknown_flags = ~unsigned{WEIR_READ_ONLY | WEIR_WEAK | WEIR_ON_DEVICE};

[[noreturn, gnu::noinline]] inline void refuse_view(const weir_view& view, std::size_t position) {
  if ((view.flags & unknown_flags) != 0) {
    throw ir::InputError(fmt::format("argument {} has flags that Weir {} does not know: {:#x}",
                                     position, weir_version(), view.flags & unknown_flags));
  }
  if (view.type < WEIR_BOOL || view.type > WEIR_COMPLEX128) {
    throw ir::InputError(fmt::format("argument {} has no such type as {}", position, view.type));
  }
  throw ir::InputError(
      fmt::format("argument {} needs a rank from 0 to {}, and a shape of that length", position,
                  ir::limits::rank));
}

inline driver::View driver_view(const weir_view& view, std::size_t position) {
  const auto rank = static_cast<std::size_t>(view.rank);
  if (view.type < WEIR_BOOL || view.type > WEIR_COMPLEX128 || rank > ir::limits::rank ||
      (rank > 0 && view.shape == nullptr) || (view.flags & unknown_flags) != 0) {
    refuse_view(view, position);
  }
  return {.data = view.data,
          .type = static_cast<ir::Type>(view.type),
          .shape = {view.shape, rank},
          .strides = {view.strides, view.strides == nullptr ? 0 : rank},
          .writable = (view.flags & WEIR_READ_ONLY) == 0,
          .weak = (view.flags & WEIR_WEAK) != 0 && rank == 0,
          .on_device = (view.flags & WEIR_ON_DEVICE) != 0};
}

} // namespace weir::api
