#include "driver/tune/reference.hpp"

#include "driver/pipeline.hpp"
#include "ir/analysis/races.hpp"
#include "ir/from_data.hpp"
#include "ir/traverse.hpp"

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

/// Errs in the last bits of each float that it writes, other than those that steer it.
ir::Block nudged(ir::Block block, const std::set<std::string>& steering) {
  for (ir::Node& node : block.nodes) {
    if (const auto* original = node.as<ir::Tasklet>(); original && !changes_any(node, steering)) {
      ir::Tasklet tasklet = *original;
      for (ir::Write& write : tasklet.writes) {
        if (const ir::Type type = write.value.type(); is_float(real_type(type))) {
          const double error = real_type(type) == ir::Type::Float32 ? 0x1p-22 : 0x1p-51;
          write.value = write.value * constant(1 - error, type);
        }
      }
      node = {std::move(tasklet), node.location()};
    } else if (node.as<ir::Library>() == nullptr) {
      node = map_blocks(
          node, [&](const ir::Block& inner, std::size_t) { return nudged(inner, steering); });
    }
  }
  return block;
}

Kernel nudged(ir::Program program, const Signature& signature) {
  Options options{.schedule = automatic_schedule(), .cached = false};
  for (const Slot& slot : signature.arguments) {
    if (slot.kind == Slot::Kind::Size) {
      options.passed_sizes.insert(slot.name);
    }
  }
  program.body = nudged(program.body, steering_containers(program));
  return compile(program, options);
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
  if (spreads_.empty()) {
    spreads_ = spreads_of(trusted_, nudged(*arguments_));
  }
  const Discrepancy& spread = spreads_[position];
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
      rests_on_a_promise(program_) || may_have_jumped(actual, expected) ||
      may_have_grown(error, position)) {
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

/// The arguments' last bits show nothing of a kernel that makes its own initial state.
bool Reference::may_have_grown(const Discrepancy& error, std::size_t position) {
  if (inner_spreads_.empty()) {
    inner_spreads_ = spreads_of(nudged(program_, trusted_.signature()), *arguments_);
  }
  const Discrepancy& spread = inner_spreads_[position];
  return spread.relative > beyond_rounding ||
         error.absolute <= reordering_margin * reordering_margin * spread.absolute;
}

/// How far each output of this call is from the trusted one. A fault is as far as can be.
std::vector<Discrepancy> Reference::spreads_of(const Kernel& kernel,
                                               const Arguments& arguments) const {
  std::vector<Discrepancy> spreads;
  try {
    for (const Output& moved : outputs_of(kernel, arguments)) {
      spreads.push_back(compare(moved.array, expected_[spreads.size()].array, noise_));
    }
  } catch (const ir::InputError&) {
    spreads.resize(expected_.size(), {.relative = HUGE_VAL});
  }
  return spreads;
}

} // namespace weir::driver::tuning
