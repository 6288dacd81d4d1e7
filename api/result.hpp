// The arrays that Weir hands to its caller, on the host or on a device.
#pragma once

#include "driver/device_memory.hpp"
#include "weir/weir.h"

namespace weir::api {

struct FreeResult {
  void operator()(weir_result* result) const { weir_result_free(result); }
};
using OwnedResult = std::unique_ptr<weir_result, FreeResult>;

/// Dense, with any contents, and on the device if there is one. An error calls it `name`.
OwnedResult new_result(ir::Type type, driver::Extents shape, std::string_view name,
                       const std::shared_ptr<driver::Device>& device = nullptr);

/// Null for a result on the host.
driver::Device* device_of(const weir_result& result);

} // namespace weir::api
