#include "api/fftw/plan.hpp"

#include "api/fftw/planner.hpp"
#include "fft/refuse.hpp"

#include <algorithm>

namespace weir::api::fftw {
namespace {

using fft::Kind;
using fft::Placement;

/// Strides too intricate to settle are taken to overlap, which costs only a copy.
Placement placement_of(const fft::Footprints& footprints, const fft::Arrays& arrays) {
  try {
    return footprints.placement_of(arrays);
  } catch (const ir::InputError&) {
    return Placement::Overlapping;
  }
}

Placement checked(Placement placement) {
  if (placement == Placement::PartsOverlap) {
    fft::refuse("the real and the imaginary parts of the output overlap");
  }
  return placement;
}

/// One array of the input, with its strides, in fresh memory.
class Copy {
public:
  Copy(const fft::Footprints::Footprint& footprint, const void* original) {
    if (original != nullptr) {
      const auto [begin, end] = footprint.reach;
      memory_ = std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(end - begin));
      data_ = memory_.get() - begin;
      driver::copy(view_of(footprint.side, original), view_of(footprint.side, data_));
    }
  }

  const void* data() const { return data_; }

private:
  std::unique_ptr<std::byte[]> memory_;
  void* data_ = nullptr;
};

} // namespace

Plan::Plan(fft::Problem problem, const fft::Arrays& arrays, unsigned flags)
    : problem_(std::move(problem)), threads_(Planner::of(problem_.precision).threads()),
      given_(arrays), first_(make_variant(arrange(arranged_), flags)),
      placement_(checked(placement_of(first_.footprints, arranged_))) {}

Plan::Arrangement Plan::arrange(fft::Arrays& arrays) const {
  Arrangement arrangement;
  if (problem_.split_input || problem_.split_output) {
    const auto follows = [width = ir::bytes(problem_.precision)](const void* a, const void* b) {
      return reinterpret_cast<std::intptr_t>(b) - reinterpret_cast<std::intptr_t>(a) == width;
    };
    if (problem_.split_input && problem_.split_output && follows(arrays.input_imag, arrays.input) &&
        follows(arrays.output_imag, arrays.output)) {
      arrangement.exchanges_parts = true;
      std::swap(arrays.input, arrays.input_imag);
      std::swap(arrays.output, arrays.output_imag);
    }
    arrangement.split_input = problem_.split_input && !follows(arrays.input, arrays.input_imag);
    arrangement.split_output = problem_.split_output && !follows(arrays.output, arrays.output_imag);
  }
  arrays.input_imag = arrangement.split_input ? arrays.input_imag : nullptr;
  arrays.output_imag = arrangement.split_output ? arrays.output_imag : nullptr;
  arrangement.in_place = arrays.input == arrays.output;
  return arrangement;
}

Plan::Variant Plan::make_variant(const Arrangement& arrangement, unsigned flags) const {
  fft::Problem problem = problem_;
  problem.split_input = arrangement.split_input;
  problem.split_output = arrangement.split_output;
  problem.in_place = arrangement.in_place;
  for (fft::Dimension& dimension : problem.dimensions) {
    if (dimension.kind && arrangement.exchanges_parts) {
      dimension.kind = Kind::Backward;
    }
  }
  return {arrangement, Planner::of(problem.precision).plan(problem, flags, threads_)};
}

const Plan::Variant& Plan::variant_for(const Arrangement& arrangement) const {
  if (arrangement == first_.arrangement) {
    return first_;
  }
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(others_, arrangement, &Variant::arrangement);
  return known != others_.end() ? *known
                                : others_.emplace_front(make_variant(arrangement, estimate_flag));
}

void Plan::execute() const {
  if (placement_ == Placement::Overlapping) {
    execute(given_);
  } else {
    first_.plan.run(arranged_);
  }
}

void Plan::execute(const fft::Arrays& arrays) const {
  fft::Arrays arranged = arrays;
  Arrangement arrangement = arrange(arranged);
  const Variant& variant = variant_for(arrangement);
  if (checked(placement_of(variant.footprints, arranged)) != Placement::Overlapping) {
    variant.plan.run(arranged);
    return;
  }
  const Copy real(variant.footprints.input(), arranged.input);
  const Copy imag(variant.footprints.input(), arranged.input_imag);
  arrangement.in_place = false;
  variant_for(arrangement)
      .plan.run({real.data(), imag.data(), arranged.output, arranged.output_imag});
}

} // namespace weir::api::fftw
