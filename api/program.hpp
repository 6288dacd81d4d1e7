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
};
