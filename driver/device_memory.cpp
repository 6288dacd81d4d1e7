#include "driver/device_memory.hpp"

#include "driver/overlap.hpp"
#include "ir/diagnostic.hpp"

#include <fmt/format.h>

namespace weir::driver {
namespace {

std::uint64_t dense_bytes(const View& view) {
  return static_cast<std::uint64_t>(element_count(view.shape) * ir::bytes(view.type));
}

ir::Array dense_like(const View& view) {
  return ir::Array::zeros(view.type, {view.shape.begin(), view.shape.end()}, "a dense copy");
}

} // namespace

DeviceArray::DeviceArray(std::shared_ptr<Device> device, ir::Type type, Extents shape,
                         std::string_view name)
    : memory_(nullptr, Release{std::move(device)}), type_(type),
      shape_(shape.begin(), shape.end()) {
  const std::optional<Reach> reach = reach_of(view());
  if (!reach) {
    throw ir::InputError(
        fmt::format("{} is {}, a shape that no array can have", name, describe(type, shape)));
  }
  if (reach->end == 0) {
    return;
  }
  memory_.reset(this->device().allocate(dense_bytes(view())));
  if (!memory_) {
    throw ir::InputError(fmt::format("not enough device memory for {}, a {} of {} bytes", name,
                                     describe(type, shape), reach->end));
  }
}

void check_residence(Device& device, const View& view, std::string_view name) {
  const Reach reach = reach_of(view).value_or(Reach{});
  if (reach.end == 0) {
    return;
  }
  const auto* data = static_cast<const std::byte*>(view.data);
  if (!view.on_device) {
    if (device.holds(data)) {
      throw ir::InputError(
          fmt::format("{} is in the device's memory; pass it as a device view", name));
    }
  } else if (!device.holds(data)) {
    throw ir::InputError(
        fmt::format("{} is a device view, but is not in the memory of {}", name, device.name()));
  } else if (!device.holds(data + reach.begin) || !device.holds(data + reach.end - 1)) {
    throw ir::InputError(fmt::format("{} is {}, which reaches outside the memory of {}", name,
                                     describe(view.type, view.shape), device.name()));
  }
}

void upload(Device& device, const View& from, const View& to, Stream stream) {
  if (!is_dense(from)) {
    ir::Array dense = dense_like(from);
    copy(from, view_of(dense));
    upload(device, view_of(dense), to, stream);
  } else if (const std::uint64_t bytes = dense_bytes(from); bytes > 0) {
    device.copy_in(to.data, from.data, bytes, stream);
  }
}

void download(Device& device, const View& from, const View& to, Stream stream) {
  if (!is_dense(to)) {
    ir::Array dense = dense_like(to);
    download(device, from, view_of(dense), stream);
    copy(view_of(dense), to);
  } else if (const std::uint64_t bytes = dense_bytes(to); bytes > 0) {
    device.copy_out(to.data, from.data, bytes, stream);
  }
}

} // namespace weir::driver
