#include "api/fft_call.hpp"

#include "api/view.hpp"
#include "fft/refuse.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::api {

using fft::Placement;
using fft::refuse;

FftCall::Expected::Expected(fft::Operand planned, std::string_view side, unsigned forbidden)
    : operand(std::move(planned)), name(side), forbidden_flags(forbidden),
      view_count(operand.layout == fft::Layout::Split ? 2 : 1),
      real_bytes(ir::bytes(ir::real_type(operand.type))),
      is_dense(driver::is_dense(view_of(operand))),
      is_empty(driver::element_count(operand.shape) == 0) {}

[[gnu::always_inline]] inline bool FftCall::Expected::fits(const weir_view& view) const {
  const std::size_t rank = operand.shape.size();
  if (view.type != static_cast<int>(operand.type) || view.rank != static_cast<int>(rank) ||
      view.shape == nullptr || (view.flags & unknown_flags) != 0) {
    return false;
  }
  const bool has_strides = view.strides != nullptr && !is_empty;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (view.shape[axis] != operand.shape[axis] ||
        (has_strides && view.shape[axis] > 1 && view.strides[axis] != operand.strides[axis])) {
      return false;
    }
  }
  return has_strides || is_dense;
}

void FftCall::Expected::refuse_misfit(const weir_view& view) const {
  const driver::View given = driver_view(view, name == "input" ? 0 : 1);
  if (given.type != operand.type || !std::ranges::equal(given.shape, operand.shape)) {
    refuse("the {} is {}, but the plan is for {}", name, driver::describe(given.type, given.shape),
           driver::describe(operand.type, operand.shape));
  }
  refuse("the {} has the strides ({}), but the plan is for ({})", name,
         fmt::join(driver::strides_of(given), ", "), fmt::join(operand.strides, ", "));
}

[[gnu::always_inline]] inline void FftCall::Expected::check(const weir_view& view,
                                                            bool on_device) const {
  if (!fits(view)) {
    refuse_misfit(view);
  }
  if ((view.flags & forbidden_flags) != 0) {
    refuse("the {} is read-only", name);
  }
  if (((view.flags & WEIR_ON_DEVICE) != 0) != on_device) {
    refuse("the views of one transform must all be on the host, or all on the device");
  }
  if (view.data == nullptr && !is_empty) {
    refuse("the {} is a null pointer", name);
  }
  if ((reinterpret_cast<std::intptr_t>(view.data) & (real_bytes - 1)) != 0) {
    refuse("the {} is not aligned to {} bytes", name, real_bytes);
  }
}

[[gnu::always_inline]] inline std::pair<void*, void*>
FftCall::Expected::parts_of(const weir_view* views, bool on_device) const {
  check(views[0], on_device);
  if (operand.layout == fft::Layout::Interleaved) {
    return {views[0].data, nullptr};
  }
  if (operand.layout == fft::Layout::Planar) {
    return {views[0].data,
            static_cast<std::byte*>(views[0].data) + operand.strides[0] * real_bytes};
  }
  check(views[1], on_device);
  return {views[0].data, views[1].data};
}

FftCall::FftCall(const fft::Translation& translation, driver::Target target)
    : input_(translation.input, "input", 0), output_(translation.output, "output", WEIR_READ_ONLY),
      output_view_{.data = nullptr,
                   .type = static_cast<int>(output_.operand.type),
                   .rank = static_cast<int>(output_.operand.shape.size()),
                   .shape = output_.operand.shape.data(),
                   .strides = output_.operand.strides.data(),
                   .flags = 0},
      footprints_(translation.problem), target_(driver::info_of(target)),
      in_place_(translation.problem.in_place),
      may_omit_output_(in_place_ && translation.input == translation.output) {}

inline void FftCall::check_placement(const fft::Arrays& arrays) const {
  const Placement placement = footprints_.placement_of(arrays);
  if (placement == (in_place_ ? Placement::InPlace : Placement::Apart) || output_.is_empty) {
    return;
  }
  if (placement == Placement::PartsOverlap) {
    refuse("the real and the imaginary parts of the output overlap");
  }
  if (in_place_) {
    refuse("the plan is in place, so each part of the output must start where the input's does");
  }
  refuse("the output overlaps the input{}",
         placement == Placement::InPlace ? ", and the plan was not made with in_place" : "");
}

fft::Arrays FftCall::arrays_of(std::span<const weir_view> views, driver::Stream stream) const {
  const bool omits_output = may_omit_output_ && views.size() == input_.view_count;
  if (views.size() != input_.view_count + output_.view_count && !omits_output) {
    refuse("the plan takes {} views, {} for the input and {} for the output, but got {}",
           input_.view_count + output_.view_count, input_.view_count, output_.view_count,
           views.size());
  }
  const bool on_device = (views[0].flags & WEIR_ON_DEVICE) != 0;
  if (on_device && !target_.platform) {
    refuse("the input is on a device, but the plan's target is {}", target_.name);
  }
  const auto [input, input_imag] = input_.parts_of(views.data(), on_device);
  const auto [output, output_imag] =
      output_.parts_of(&views[omits_output ? 0 : input_.view_count], on_device);
  const fft::Arrays arrays{input, input_imag, output, output_imag, on_device, stream};
  check_placement(arrays);
  return arrays;
}

} // namespace weir::api
