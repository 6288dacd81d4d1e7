// Judges other schedules of a program by one that is trusted, for calls too long to interpret.
#pragma once

#include "driver/compare.hpp"
#include "driver/timing.hpp"

namespace weir::driver::tuning {

struct Verdict {
  /// From best to worst. Outputs that are Unverified differ, but for all that is known rightly so.
  enum class Kind : std::uint8_t { Agrees, Unverified, Wrong };

  Kind kind = Kind::Agrees;
  /// Names an element that is wrong.
  std::string difference{};
};

/// Outputs agree if they differ by what rounding explains, and by as much as the trusted ones move
/// when the arguments change in their last bits.
class Reference {
public:
  /// The trusted kernel has given these outputs for the arguments, which must outlive the
  /// reference. `longest_sum` is the most updates of one element.
  Reference(ir::Program program, Kernel trusted, const Arguments& arguments,
            std::span<const Bench::Output> outputs, double longest_sum);

  Verdict judge(std::span<const Bench::Output> outputs);
  /// For a call that has thrown, where the trusted one did not.
  Verdict judge_fault(const std::string& message) const;

private:
  Verdict judge(const ir::Array& actual, std::size_t position);
  bool may_have_jumped(const ir::Array& actual, const ir::Array& expected) const;
  bool may_have_grown(const Discrepancy& error, std::size_t position);
  std::vector<Discrepancy> spreads_of(const Kernel& kernel, const Arguments& arguments) const;

  ir::Program program_;
  Kernel trusted_;
  const Arguments* arguments_;
  double longest_sum_;
  Precision precision_;
  double noise_;
  std::vector<Output> expected_;
  // How far the outputs move with the last bits of the arguments, and with those of the values that
  // are computed. Both are seldom needed.
  std::vector<Discrepancy> spreads_;
  std::vector<Discrepancy> inner_spreads_;
};

} // namespace weir::driver::tuning
