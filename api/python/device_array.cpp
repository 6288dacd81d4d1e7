#include "api/python/device_array.hpp"

#include "api/python/bindings.hpp"
#include "api/python/elements.hpp"
#include "api/python/errors.hpp"
#include "api/python/lock.hpp"
#include "api/python/operand.hpp"
#include "api/view.hpp"

#include <nanobind/stl/string.h>

namespace weir::python {
namespace {

DeviceArray to_device(nb::handle array, const std::string& target) {
  Operand operand;
  const weir_view view = c_view(operand.read_array(array, "the array to copy"));
  weir_result* copy = nullptr;
  const Unlocked unlocked;
  check(weir_copy_to_device(&view, target.c_str(), &copy));
  return {api::OwnedResult(copy), dlpack_device(driver::target_named(target))};
}

nb::object to_host(const DeviceArray& array) {
  const driver::View from = array.view();
  nb::object copy = new_array(from.type, from.shape, "copy");
  const driver::View to{.data = data_of(copy), .type = from.type, .shape = from.shape};
  driver::Device& device = *api::device_of(array.result());
  const Unlocked unlocked;
  device.wait_for_all();
  driver::download(device, from, to, nullptr);
  return copy;
}

/// Weir works on the default stream. A borrower that names another gets the array when it is ready.
nb::object lend(nb::pointer_and_handle<DeviceArray> self, const nb::kwargs& options) {
  if (options.contains("stream") && !options["stream"].is_none()) {
    const Unlocked unlocked;
    api::device_of(self.p->result())->wait(nullptr);
  }
  const driver::View view = self.p->view();
  const std::vector<std::size_t> shape(view.shape.begin(), view.shape.end());
  nb::ndarray<nb::array_api> lent(view.data, shape.size(), shape.data(), self.h, nullptr,
                                  dlpack_type(view.type), self.p->device_type());
  return lent.cast().attr("__dlpack__")(**options);
}

} // namespace

int dlpack_device(driver::Target target) {
  return driver::info_of(target).platform == ir::Gpu::Platform::Hip ? nb::device::rocm::value
                                                                    : nb::device::cuda::value;
}

weir_view c_view(const driver::View& view) {
  return {.data = view.data,
          .type = static_cast<int>(view.type),
          .rank = static_cast<int>(view.shape.size()),
          .shape = view.shape.data(),
          .strides = view.strides.empty() ? nullptr : view.strides.data(),
          .flags = (view.writable ? 0U : unsigned{WEIR_READ_ONLY}) |
                   (view.on_device ? unsigned{WEIR_ON_DEVICE} : 0U)};
}

driver::View DeviceArray::view() const {
  return api::driver_view(result_->view, 0);
}

void define_device_array(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<DeviceArray>(module, "DeviceArray", "A dense array on a GPU, which DLPack can lend.")
      .def_prop_ro("shape", [](const DeviceArray& array) { return tuple_of(array.view().shape); })
      .def_prop_ro("dtype", [](const DeviceArray& array) { return dtype_of(array.view().type); })
      .def("to_host", to_host, "A copy in a NumPy array, made after all the device's work.")
      .def("__dlpack__", lend)
      .def("__dlpack_device__",
           [](const DeviceArray& array) { return nb::make_tuple(array.device_type(), 0); });
  module.def("to_device", to_device, "array"_a, "target"_a = "cuda",
             "Copies an array to the target's device.");
}

} // namespace weir::python
