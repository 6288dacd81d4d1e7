// A program before and after each step of a schedule, with all that the page shows of it.
#pragma once

#include "driver/pipeline.hpp"
#include "viewer/diagram.hpp"

namespace weir::viewer {

struct Stage {
  /// The step that led here; empty for the first stage.
  std::string step;
  ir::Program program;

  std::optional<Diagram> diagram{};
  /// The generated code, or why there can be none.
  std::variant<std::monostate, codegen::Code, std::string> code{};
  /// Steps that apply here.
  Lines next_steps{};
  bool has_all_next_steps = false;
};

/// The work grows with the size of the program times the number of steps, so each kind stops after
/// some seconds. The first and last stages always have their diagram, and the last its code.
std::vector<Stage> history(const ir::Program& unscheduled, const driver::Options& options);

} // namespace weir::viewer
