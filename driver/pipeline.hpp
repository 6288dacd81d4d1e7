// The one pipeline from a graph onwards: schedule, validate, generate, compile.
#pragma once

#include "codegen/codegen.hpp"
#include "driver/kernel.hpp"
#include "driver/target.hpp"
#include "runtime/machine.hpp"
#include "transforms/step.hpp"

namespace weir::driver {

struct Options {
  Target target = Target::Cpu;
  ir::Machine machine = machine_for(target);
  transforms::Schedule schedule{};
  /// Whether to keep the run-time checks.
  bool checked = true;
  /// Sizes that callers pass even if a dimension gives them.
  std::set<std::string> passed_sizes{};
  /// The files, besides the program's own, that its locations point into.
  std::vector<ir::SourceFile> other_sources{};
};

/// `Auto()`, which leaves everything to the optimiser.
transforms::Schedule automatic_schedule();

/// Applies the options' schedule, and validates what comes of it.
transforms::Scheduled schedule(const ir::Program& program, const Options& options);

/// Stand-alone code for the target's platform, exported under `name` if that is given. The
/// lengths of transforms must be constants.
codegen::Code generate(const ir::Program& program, const Options& options,
                       const std::string& name = {});

/// A kernel found in the disk cache is neither scheduled nor generated again. Where the lengths of
/// transforms are open, the first call with new ones does this work, and reports its errors.
Kernel compile(const ir::Program& program, const Options& options = {});

} // namespace weir::driver
