// How far apart two runs' arrays are, and how much of that rounding explains.
#pragma once

#include "driver/workload.hpp"

namespace weir::driver {

/// A relative error this large is none of rounding's.
inline constexpr double beyond_rounding = 0.05;
/// One rounding error may be this many times another.
inline constexpr double reordering_margin = 8;

struct Precision {
  double epsilon;
  double tolerance; // relative
};

/// That of the narrowest float which the program computes with, whatever its outputs' types.
Precision precision_of(const ir::Program& program);

/// What may be left of numbers that should have cancelled exactly.
double cancellation_noise(const Arguments& arguments, const Precision& precision);

/// Whether it has a stream or an atomic operation, which hand out places in any order.
bool leaves_order_open(const ir::Program& program);

/// Whether it makes a jump where a float passes a threshold, which the last bit can decide.
bool decides_on_floats(const ir::Program& program);

struct Discrepancy {
  std::int64_t offset = 0;
  double absolute = 0; // the largest, which need not be at `offset`
  double relative = 0;
  double with_slack = 0; // the largest relative one, with nothing taken off
};

/// Finds the element that differs most, once `slack` is taken off every difference.
Discrepancy compare(const ir::Array& actual, const ir::Array& expected, double slack);

/// The same, whatever the order of the elements.
Discrepancy compare_as_bags(const ir::Array& actual, const ir::Array& expected, double slack);

/// The elements whose relative difference is above the tolerance.
std::int64_t count_differences(const ir::Array& actual, const ir::Array& expected,
                               double tolerance);

/// "Y[2, 5] is 1.5, but the interpreter gives 2.5", where the interpreter is the `authority`.
std::string difference_text(const ir::Array& actual, const Output& expected, std::int64_t offset,
                            std::string_view authority);

} // namespace weir::driver
