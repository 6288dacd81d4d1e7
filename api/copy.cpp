// Copies between the host and a device.
#include "api/result.hpp"
#include "api/status.hpp"
#include "api/view.hpp"
#include "driver/overlap.hpp"
#include "driver/target.hpp"

namespace weir::api {
namespace {

weir_result* to_device(const driver::View& view, driver::Target target) {
  const std::optional<ir::Gpu> gpu = driver::machine_for(target).gpu;
  if (!gpu) {
    throw ir::InputError(fmt::format("the target {} has no device", driver::info_of(target).name));
  }
  if (view.on_device) {
    throw ir::InputError("the view to copy is already on a device");
  }
  if (!driver::reach_of(view)) {
    throw ir::InputError("the view to copy has a shape or strides that no array can have");
  }
  if (driver::element_count(view.shape) > 0) {
    required(view.data, "the data to copy");
  }
  const std::shared_ptr<driver::Device> device = driver::open_device(target, *gpu);
  OwnedResult copy = new_result(view.type, view.shape, "copy", device);
  driver::upload(*device, view, driver_view(copy->view, 0), nullptr);
  device->wait(nullptr); // the copy may be used on any stream
  return copy.release();
}

weir_result* to_host(const weir_result& result) {
  const driver::View view = driver_view(result.view, 0);
  OwnedResult copy = new_result(view.type, view.shape, "copy");
  if (driver::Device* device = device_of(result)) {
    device->wait_for_all();
    driver::download(*device, view, driver_view(copy->view, 0), nullptr);
  } else {
    driver::copy(view, driver_view(copy->view, 0));
  }
  return copy.release();
}

} // namespace
} // namespace weir::api

using namespace weir;
using api::produce;
using api::required;

weir_status* weir_copy_to_device(const weir_view* view, const char* target, weir_result** copy) {
  return produce(copy, [&] {
    return api::to_device(api::driver_view(*required(view, "the view"), 0),
                          driver::target_named(required(target, "the target")));
  });
}

weir_status* weir_copy_to_host(const weir_result* result, weir_result** copy) {
  return produce(copy, [&] { return api::to_host(*required(result, "the result")); });
}
