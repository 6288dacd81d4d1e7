#include "api/result.hpp"

#include "driver/overlap.hpp"
#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace weir::api {
namespace {

/// One block holds this, the shape and, from the next cache line on, any elements on the host.
struct Result : weir_result {
  std::optional<driver::DeviceArray> on_device{};
};

} // namespace

OwnedResult new_result(ir::Type type, driver::Extents shape, std::string_view name,
                       const std::shared_ptr<driver::Device>& device) {
  constexpr std::size_t line = 64;
  const std::optional<driver::Reach> reach = driver::reach_of({.type = type, .shape = shape});
  const std::size_t bytes = reach && !device ? static_cast<std::size_t>(reach->end) : 0;
  std::size_t room = bytes + line;
  void* block = reach ? std::malloc(sizeof(Result) + shape.size_bytes() + room) : nullptr;
  if (block == nullptr) {
    throw ir::InputError(fmt::format("not enough memory for the result {}: {}", name,
                                     driver::describe(type, shape)));
  }
  auto* extents = reinterpret_cast<std::int64_t*>(static_cast<Result*>(block) + 1);
  void* elements = std::ranges::copy(shape, extents).out;
  auto* result =
      new (block) Result{{{std::align(line, bytes, elements, room), static_cast<int>(type),
                           static_cast<int>(shape.size()), extents, nullptr, 0},
                          nullptr}};
  OwnedResult owner(result);
  if (device) {
    result->view.data = result->on_device.emplace(device, type, shape, name).view().data;
    result->view.flags = WEIR_ON_DEVICE;
  }
  return owner;
}

driver::Device* device_of(const weir_result& result) {
  const std::optional<driver::DeviceArray>& array = static_cast<const Result&>(result).on_device;
  return array ? &array->device() : nullptr;
}

} // namespace weir::api

using namespace weir;

void weir_result_free(weir_result* result) {
  while (result != nullptr) {
    if (driver::Device* device = api::device_of(*result)) {
      driver::ignoring_failure([&] { device->wait_for_all(); }); // any stream may still use it
    }
    auto* block = static_cast<api::Result*>(std::exchange(result, result->next));
    std::destroy_at(block);
    std::free(block);
  }
}
