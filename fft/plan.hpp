// A problem, ready to be run from any number of threads at once.
#pragma once

#include "driver/device_memory.hpp"
#include "driver/target.hpp"
#include "fft/problem.hpp"
#include "transforms/step.hpp"

namespace weir::fft {

enum class Effort : std::uint8_t {
  Estimate, // chooses by rule and, on the CPU, chains passes that were compiled with Weir
  Measure,  // compiles and times candidates, unless it recalls the winner
};

struct Options {
  Effort effort = Effort::Estimate;
  driver::Target target = driver::Target::Cpu;
  ir::Machine machine = driver::machine_for(target);
  /// The most that a run uses. With 0, as many as OpenMP would.
  int threads = 0;
  /// For a plan that goes over large arrays part by part, and so had best prefetch them.
  bool reads_far = false;
  bool writes_far = false;
  /// Told of each candidate that a search has timed, and of how many there may be.
  std::function<void(int done, int total)> progress{};
};

/// The addresses of the elements whose indices are all 0. Only a split side has `imag`.
struct Arrays {
  const void* input = nullptr;
  const void* input_imag = nullptr;
  void* output = nullptr;
  void* output_imag = nullptr;
  /// For a GPU target. Arrays on the host are copied there and back.
  bool on_device = false;
  driver::Stream stream = nullptr;
};

/// Copies share everything. Faults throw InputError.
class Plan {
public:
  /// Never touches the caller's arrays.
  Plan(const Problem& problem, const Options& options);
  /// Follows a schedule that `schedule()` gave, or refuses it.
  Plan(const Problem& problem, const Options& options, const transforms::Schedule& schedule);

  const Problem& problem() const;
  /// One `Dft` step for each transformed dimension.
  const transforms::Schedule& schedule() const;

  /// The arrays need only the alignment of a real. Out of place, the input never changes.
  void run(const Arrays& arrays) const;

private:
  struct Shared;
  std::shared_ptr<const Shared> shared_;
};

} // namespace weir::fft
