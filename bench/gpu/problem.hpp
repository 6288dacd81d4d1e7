// One case's arrays on a device, and the result that they should give.
#pragma once

#include "bench/gpu/cases.hpp"
#include "bench/gpu/data.hpp"

#include <functional>

namespace weir::bench {

using Operands = std::vector<Array>;
/// Enqueues the case's work on these arrays.
using Solver = std::function<void(const Operands&)>;

Program program_of(const Case& tested, weir_type type);
Solver solver_of(const Kernel& kernel);

/// How many random reals the case's arrays need.
std::size_t reals_needed(const Case& tested);

class Problem {
public:
  /// The reference is the same source in double precision, on the CPU.
  Problem(Case tested, RandomReals& random, std::string target);

  /// Calls take turns among so many copies of the arrays that none finds its data in the cache.
  const Operands& operands(std::size_t call) const { return copies_[call % copies_.size()]; }

  /// Throws unless the solver gives the right result, in an output that begins as noise.
  void check(const Solver& solver, const std::string& name);

  /// How far the result that was checked last is from that of the same source on the CPU, in the
  /// same precision: the largest difference, relative to the root mean square.
  double difference_from_cpu() const;

  /// Each array read or written once.
  double bytes() const;
  /// Of a product, with 8 for a complex multiply-add, or of transforms, with 5 N log2 N for each.
  double operations() const;

private:
  View original(std::size_t array, weir_type type) const;
  /// The case's result on the CPU, in the precision of Real and of `type`.
  template <class Real>
  std::vector<Real> solve_on_cpu(weir_type type) const;

  Case case_;
  std::vector<Shape> shapes_;
  RandomReals* random_;
  std::string target_;
  std::vector<double> expected_;
  std::vector<Operands> copies_;
};

} // namespace weir::bench
