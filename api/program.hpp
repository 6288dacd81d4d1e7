// What a program's handle holds.
#pragma once

#include "driver/source.hpp"
#include "transforms/step.hpp"

struct weir_program {
  weir::driver::Source source;
  /// Built from the source, unless that has to wait for the types of a call.
  std::optional<weir::ir::Program> graph;
  /// The steps that wait with it.
  weir::transforms::Schedule pending;

  struct Replay {
    weir::driver::Source source;
    weir::transforms::Schedule steps;
  };
  /// An `Auto()` in the graph chose for this CPU. For a GPU, it and the steps since are replayed.
  std::optional<Replay> before_auto{};
};
