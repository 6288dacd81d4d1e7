// How the arrays of one run lie to each other. Arrays that are far apart, or in place, are settled
// in a few comparisons.
#pragma once

#include "driver/overlap.hpp"
#include "fft/plan.hpp"
#include "fft/sides.hpp"

namespace weir::fft {

enum class Placement : std::uint8_t {
  Apart,
  InPlace,
  /// The output shares elements with the input, but not as a problem in place has it.
  Overlapping,
  /// The two parts of a split output share elements.
  PartsOverlap,
};

class Footprints {
public:
  /// The problem must be valid.
  explicit Footprints(const Problem& problem)
      : input_(input_side(problem)), output_(output_side(problem)) {}

  /// A side that is not split has a null `imag`. Throws InputError for strides too intricate.
  Placement placement_of(const Arrays& arrays) const {
    if (arrays.input_imag != nullptr || arrays.output_imag != nullptr) {
      return placement_of_parts(arrays);
    }
    if (arrays.input == arrays.output) {
      return Placement::InPlace;
    }
    return meet(input_, arrays.input, output_, arrays.output) ? Placement::Overlapping
                                                              : Placement::Apart;
  }

  struct Footprint {
    explicit Footprint(Side all) : side(std::move(all)), reach(*driver::reach_of(view_of(side))) {}

    Side side;
    driver::Reach reach;
  };

  const Footprint& input() const { return input_; }

private:
  [[gnu::noinline]] Placement placement_of_parts(const Arrays& arrays) const {
    const auto meets_input = [&](const void* output) {
      return meet(input_, arrays.input, output_, output) ||
             meet(input_, arrays.input_imag, output_, output);
    };
    if (meet(output_, arrays.output, output_, arrays.output_imag)) {
      return Placement::PartsOverlap;
    }
    if (arrays.input != arrays.output) {
      return meets_input(arrays.output) || meets_input(arrays.output_imag) ? Placement::Overlapping
                                                                           : Placement::Apart;
    }
    const bool both_split = arrays.input_imag != nullptr && arrays.output_imag != nullptr;
    const bool parts_clash = arrays.input_imag != arrays.output_imag &&
                             (both_split || meets_input(arrays.output_imag) ||
                              meet(input_, arrays.input_imag, output_, arrays.output));
    return parts_clash ? Placement::Overlapping : Placement::InPlace;
  }

  static bool meet(const Footprint& a, const void* a_data, const Footprint& b, const void* b_data) {
    const std::intptr_t gap =
        reinterpret_cast<std::intptr_t>(b_data) - reinterpret_cast<std::intptr_t>(a_data);
    return a_data != nullptr && b_data != nullptr && gap + b.reach.begin < a.reach.end &&
           a.reach.begin < gap + b.reach.end && share(a, a_data, b, b_data);
  }

  [[gnu::noinline]] static bool share(const Footprint& a, const void* a_data, const Footprint& b,
                                      const void* b_data) {
    return driver::share_memory(view_of(a.side, a_data), view_of(b.side, b_data));
  }

  Footprint input_;
  Footprint output_;
};

} // namespace weir::fft
