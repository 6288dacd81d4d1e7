// One kernel's results in the interpreter, and checks of whatever is made from it against those.
#pragma once

#include "ir/interpreter.hpp"
#include "ir/machine.hpp"
#include "tests/random/kernels.hpp"

namespace weir::test {

/// Each check throws if it fails. The first line of the exception names the kind of failure.
class Trial {
public:
  /// The seed decides the sizes and the data.
  Trial(RandomKernel kernel, std::uint64_t seed);

  const ir::Program& original() const { return original_; }

  /// It is valid and safe, survives saving and loading, and gives the original's results with its
  /// maps run forwards and backwards.
  void check_graph(const ir::Program& program) const;

  /// Its machine code gives the original's results, also at sizes that fill several tiles,
  /// and reports the faults that the interpreter finds. Some seeds also check its profile.
  void check_compiled(const ir::Program& program, const ir::Machine& machine) const;

  /// How many of the sets of sizes have results to compare.
  std::size_t comparable_samples() const;

private:
  struct Sample {
    ir::Environment inputs;
    /// Empty if the kernel faults.
    std::optional<ir::Environment> outputs;
  };

  /// Adds nothing if rounding would make the results depend on the order of evaluation.
  void add_sample(const std::vector<std::int64_t>& sizes, std::vector<Sample>& samples) const;
  /// The code gives the same results with a stopwatch, and a profile counts the operations that the
  /// interpreter performs.
  void check_profiled(const ir::Program& program, const ir::Machine& machine) const;
  void compare(const std::optional<ir::Environment>& actual, const Sample& sample,
               std::string_view runner) const;

  RandomKernel kernel_;
  std::uint64_t seed_;
  ir::Program original_;
  std::vector<Sample> samples_;
};

} // namespace weir::test
