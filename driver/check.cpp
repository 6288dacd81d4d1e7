#include "driver/check.hpp"

#include "driver/compare.hpp"

#include <algorithm>

namespace weir::driver {

double check_outputs(const ir::Program& program, const Arguments& arguments,
                     const std::vector<Output>& outputs) {
  const auto interpret = [&](ir::MapOrder order) {
    return outputs_of(Kernel(program, interpreting_engine(program, order)), arguments);
  };
  const Precision precision = precision_of(program);
  const double noise = cancellation_noise(arguments, precision);
  const std::vector<Output> forward = interpret(ir::MapOrder::Forward);
  std::vector<Output> backward; // seldom needed
  double largest = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ir::Array& expected = forward[i].array;
    Discrepancy error = compare(outputs[i].array, expected, noise);
    if (error.relative <= precision.tolerance) {
      largest = std::max(largest, error.with_slack);
      continue;
    }
    if (backward.empty()) {
      backward = interpret(ir::MapOrder::Backward);
    }
    const Discrepancy spread = compare(backward[i].array, expected, noise);
    if (leaves_order_open(program) && spread.relative > precision.tolerance) {
      const Discrepancy as_bag = compare_as_bags(outputs[i].array, expected, noise);
      if (as_bag.relative <= precision.tolerance) {
        largest = std::max(largest, as_bag.with_slack);
        continue;
      }
    }
    largest = std::max(largest, error.with_slack);
    const auto failure = [&] {
      return "check failed: " +
             difference_text(outputs[i].array, forward[i], error.offset, "the interpreter");
    };
    if (spread.relative > beyond_rounding) {
      throw ir::InputError(failure() + "; the result depends on the order of a map's iterations");
    }
    error = compare(outputs[i].array, expected, noise + reordering_margin * spread.absolute);
    if (error.relative > precision.tolerance) {
      throw ir::InputError(failure());
    }
  }
  return largest;
}

} // namespace weir::driver
