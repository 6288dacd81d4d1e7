// The one pipeline from a graph onwards: schedule, validate, generate, compile.
#pragma once

#include "codegen/codegen.hpp"
#include "driver/kernel.hpp"
#include "driver/target.hpp"
#include "runtime/compile.hpp"
#include "runtime/machine.hpp"
#include "transforms/step.hpp"

namespace weir::driver {

struct Options {
  Target target = Target::Cpu;
  ir::Machine machine = machine_for(target);
  transforms::Schedule schedule{};
  /// Whether to keep the run-time checks.
  bool checked = true;
  /// Whether the code goes through the disk cache.
  bool cached = true;
  /// Sizes that callers pass even if a dimension gives them.
  std::set<std::string> passed_sizes{};
  /// The files, besides the program's own, that its locations point into.
  std::vector<ir::SourceFile> other_sources{};
};

/// `Auto()`, which leaves everything to the optimiser.
transforms::Schedule automatic_schedule();
bool is_automatic(const transforms::Schedule& schedule);

/// Applies the options' schedule, and validates what comes of it.
transforms::Scheduled schedule(const ir::Program& program, const Options& options);

/// Scheduled, and with fast transforms in place of the Dft nodes that the schedule has left.
transforms::Scheduled ready_to_lower(const ir::Program& program, const Options& options);

/// The program that `compile` schedules for a call with these arguments. It has their values in
/// place of the lengths of transforms, and of short sides where that pays.
ir::Program as_called(const ir::Program& program, const Options& options,
                      std::span<const View> arguments);

/// Stand-alone code for the target's platform, exported under `name` if that is given. The
/// lengths of transforms must be constants.
codegen::Code generate(const ir::Program& program, const Options& options,
                       const std::string& name = {});

/// A kernel found in the disk cache is neither scheduled nor generated again. Where the lengths of
/// transforms are open, the first call with new ones does this work, and reports its errors.
Kernel compile(const ir::Program& program, const Options& options = {});

/// From hosted code that the caller has generated for the program, with its host's part compiled.
/// The device's part is compiled here, if there is a device.
Kernel kernel_of(const ir::Program& program, const Options& options, const runtime::Module& host,
                 const std::shared_ptr<Device>& device, const std::string& device_source);

} // namespace weir::driver
