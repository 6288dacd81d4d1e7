// How long a call takes.
#pragma once

#include "driver/workload.hpp"

namespace weir::driver {

struct Timing {
  double median_seconds = 0; // per call
  double best_seconds = 0;
  std::int64_t rounds = 0;
  std::int64_t calls_per_round = 0;
};

/// Warms up, then times rounds of calls for about `seconds`.
///
/// Each round starts from the given arguments, and is kept so short that a kernel which updates
/// them does not drive them to zero, denormals or NaN, which run at other speeds than real data.
/// If they steer the kernel, as those of a solver that stops at convergence do, a round is one
/// call. For a GPU, the arrays are on the device before the clock starts.
Timing time_kernel(const ir::Program& program, const Kernel& kernel, Arguments arguments,
                   double seconds = 1.0);

/// The arrays of one call, on which kernels of one signature and one device can take turns.
class Bench {
public:
  struct Output {
    std::string name;
    /// The next run changes it.
    const ir::Array* array;
  };

  /// Calls the kernel, which is the program's, once.
  Bench(const ir::Program& program, const Kernel& kernel, Arguments arguments);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  /// Restores the arguments, and gives the seconds that so many calls then take.
  double run(const Kernel& kernel, std::int64_t calls);
  /// Enough to last `seconds`, unless the arguments degenerate sooner or steer the next call. This
  /// is also a warm-up.
  std::int64_t calls_per_round(const Kernel& kernel, double seconds);

  /// So that no kernel passes off another's results as its own.
  void clear_results();
  /// Those of the last run, in the order of `outputs_of`.
  std::vector<Output> outputs();

private:
  class Resident;

  std::int64_t abnormal_values();
  void wait() const;

  Signature signature_;
  std::shared_ptr<Device> device_;
  CallOptions options_;
  std::vector<Resident> arguments_;
  std::vector<View> views_;
  std::vector<std::pair<std::size_t, ir::Array>> originals_;
  std::vector<Resident> results_;
  bool steers_next_call_ = false;
};

} // namespace weir::driver
