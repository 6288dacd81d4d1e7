// An array that Weir owns on a GPU, and lends through DLPack.
#pragma once

#include "api/python/python.hpp"
#include "api/result.hpp"
#include "driver/target.hpp"

namespace weir::python {

/// The kind of device that has the target's arrays, as DLPack counts them.
int dlpack_device(driver::Target target);

/// The same view, for the C interface.
weir_view c_view(const driver::View& view);

class DeviceArray {
public:
  DeviceArray(api::OwnedResult result, int device_type)
      : result_(std::move(result)), device_type_(device_type) {}

  const weir_result& result() const { return *result_; }
  driver::View view() const;
  int device_type() const { return device_type_; }

private:
  api::OwnedResult result_;
  int device_type_;
};

} // namespace weir::python
