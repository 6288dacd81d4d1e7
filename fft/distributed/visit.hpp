// A phase's work on one tile, which stays in the cache from when it is read until it is written. So
// unpacking, padding, transforms, operators, pruning, reordering and packing together take one pass
// over memory.
#pragma once

#include "fft/distributed/processor.hpp"

namespace weir::fft::distributed {

/// For each variable, the patches that hold it.
using Patches = std::vector<std::vector<Patch>>;
using Scalars = std::map<std::string, double>;
/// One for each type that the data takes in the phase.
using Rooms = std::map<ir::Type, Room>;

/// What the tiles of a chunk have in common.
struct Job {
  const Problem* problem;
  const Phase* phase;
  Patches sources;
  Patches targets;
  const Scalars* scalars;
  Effort effort;
};

/// The tile is whole along the axes that the phase transforms.
void visit(Processor& processor, const Job& job, const Box& tile, const Rooms& rooms);

} // namespace weir::fft::distributed
