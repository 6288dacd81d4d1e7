// One case's arrays, which all contenders share, and the result that they should give.
#pragma once

#include "bench/fft/library.hpp"

#include <cstdlib>
#include <memory>

namespace weir::bench {

class Trial {
public:
  /// The input is uniform in (-1, 1), or for a c2r the spectrum of such reals.
  explicit Trial(Case tested);

  Job job(int threads) const;
  /// Undoes whatever a peer did to the input.
  void restore_input() const;

  /// The relative L2 error against long double, of one run into an output that begins as NaN.
  /// Throws if that is more than rounding explains, or if any run but a peer's c2r changes the
  /// input.
  double error_of(const Solver& solver, int threads) const;

private:
  using Pages = std::unique_ptr<void, decltype(&std::free)>;

  Case case_;
  Pages original_;
  Pages input_;
  Pages output_;
  Pages filter_;
  std::vector<long double> expected_;
};

} // namespace weir::bench
