#include "driver/tune/reference.hpp"

#include "ir/analysis/races.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

namespace weir::driver::tuning {
namespace {

/// Whether some map is free of races only if the data is as its author says.
bool rests_on_a_promise(const ir::Program& program) {
  return !ir::refuse_races(program).empty();
}

/// Whole numbers stay, since they may be counts, flags or the zeros of a structure.
template <class Float>
void nudge(ir::Array& array, std::minstd_rand& random) {
  constexpr int most_ulps = 16;
  for (std::size_t offset = 0; offset < array.data.size(); offset += sizeof(Float)) {
    Float value = 0;
    std::memcpy(&value, &array.data[offset], sizeof value);
    const auto ulps = static_cast<Float>(1 + random() % most_ulps);
    value *= value == std::trunc(value) ? 1 : 1 - ulps * std::numeric_limits<Float>::epsilon();
    std::memcpy(&array.data[offset], &value, sizeof value);
  }
}

Arguments nudged(Arguments arguments) {
  std::minstd_rand random;
  for (ir::Array& argument : arguments) {
    if (real_type(argument.type) == ir::Type::Float32) {
      nudge<float>(argument, random);
    } else if (real_type(argument.type) == ir::Type::Float64) {
      nudge<double>(argument, random);
    }
  }
  return arguments;
}

} // namespace

Reference::Reference(ir::Program program, Kernel trusted, const Arguments& arguments,
                     std::span<const Bench::Output> outputs, double longest_sum)
    : program_(std::move(program)), trusted_(std::move(trusted)), arguments_(&arguments),
      longest_sum_(longest_sum), precision_(precision_of(program_)),
      noise_(cancellation_noise(arguments, precision_)) {
  for (const auto& [name, array] : outputs) {
    expected_.push_back({name, *array});
  }
}

Verdict Reference::judge(std::span<const Bench::Output> outputs) {
  Verdict worst;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    worst = std::ranges::max(worst, judge(*outputs[i].array, i), {}, &Verdict::kind);
  }
  return worst;
}

Verdict Reference::judge_fault(const std::string& message) const {
  if (leaves_order_open(program_) || rests_on_a_promise(program_)) {
    return {Verdict::Kind::Unverified};
  }
  return {Verdict::Kind::Wrong, "the call fails, but that of Auto() does not: " + message};
}

Verdict Reference::judge(const ir::Array& actual, std::size_t position) {
  const ir::Array& expected = expected_[position].array;
  const double tolerance = precision_.tolerance;
  if (compare(actual, expected, noise_).relative <= tolerance) {
    return {};
  }
  if (leaves_order_open(program_)) {
    const bool agrees = compare_as_bags(actual, expected, noise_).relative <= tolerance;
    return {agrees ? Verdict::Kind::Agrees : Verdict::Kind::Unverified};
  }
  const Discrepancy spread = spread_of(position);
  if (spread.relative > beyond_rounding) {
    return {Verdict::Kind::Unverified};
  }
  const double slack = noise_ + reordering_margin * spread.absolute;
  if (compare(actual, expected, slack).relative <= tolerance) {
    return {};
  }
  // To blame Weir takes more than to turn a schedule down.
  const Discrepancy error = compare(actual, expected, reordering_margin * slack);
  if (error.relative <= tolerance + longest_sum_ * precision_.epsilon ||
      rests_on_a_promise(program_) || may_have_jumped(actual, expected)) {
    return {Verdict::Kind::Unverified};
  }
  return {Verdict::Kind::Wrong,
          difference_text(actual, expected_[position], error.offset, "Auto()")};
}

/// Few elements can lie right at a threshold.
bool Reference::may_have_jumped(const ir::Array& actual, const ir::Array& expected) const {
  const std::int64_t few = std::max<std::int64_t>(expected.size() / 100, 1);
  return decides_on_floats(program_) &&
         count_differences(actual, expected, precision_.tolerance) <= few;
}

/// How far an output moves with the last bits of the arguments. A fault is as far as can be.
const Discrepancy& Reference::spread_of(std::size_t position) {
  if (spreads_.empty()) {
    try {
      for (const Output& moved : outputs_of(trusted_, nudged(*arguments_))) {
        spreads_.push_back(compare(moved.array, expected_[spreads_.size()].array, noise_));
      }
    } catch (const ir::InputError&) {
      spreads_.resize(expected_.size(), {.relative = HUGE_VAL});
    }
  }
  return spreads_[position];
}

} // namespace weir::driver::tuning
