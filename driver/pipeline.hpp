// The one pipeline from a graph onwards: schedule, validate, generate, compile.
#pragma once

#include "codegen/codegen.hpp"
#include "driver/kernel.hpp"
#include "runtime/machine.hpp"
#include "transforms/step.hpp"

namespace weir::driver {

enum class Target : std::uint8_t { Cpu, Interpreter };

struct TargetInfo {
  std::string_view name;
  std::optional<Target> target; // none for a target that is not built in
};

std::span<const TargetInfo> targets();
/// Throws InputError for a target that is unknown or not built in.
Target target_named(std::string_view name);

struct Options {
  Target target = Target::Cpu;
  ir::Machine machine = runtime::describe_machine();
  transforms::Schedule schedule{};
  /// Whether to keep the run-time checks.
  bool checked = true;
};

/// `Auto()`, which leaves everything to the optimiser.
transforms::Schedule automatic_schedule();

/// Applies the options' schedule, and validates what comes of it.
transforms::Scheduled schedule(const ir::Program& program, const Options& options);

/// Stand-alone code, exported under `name` if that is given.
codegen::Code generate(const ir::Program& program, const Options& options,
                       const std::string& name = {});

/// A kernel found in the disk cache is neither scheduled nor generated again.
Kernel compile(const ir::Program& program, const Options& options = {});

} // namespace weir::driver
