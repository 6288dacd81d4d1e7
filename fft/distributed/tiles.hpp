// A phase's work, one tile at a time. A tile is whole along the axes that the phase transforms, and
// stays in the cache from when it is read until it is written. So unpacking, padding, transforms,
// operators, pruning, reordering and packing together take one pass over memory.
#pragma once

#include "fft/distributed/processor.hpp"

namespace weir::fft::distributed {

/// For each variable, the patches that hold it.
using Patches = std::vector<std::vector<Patch>>;

using Scalars = std::map<std::string, double>;

class Tiles {
public:
  /// For a phase in which this rank has the box.
  Tiles(const Problem& problem, const Phase& phase, const Box& box, const fft::Options& options);

  /// The memory that all threads need together.
  std::int64_t bytes() const { return bytes_ * threads_; }

  /// Tiles are numbered in the order of memory. The first has the usual shape.
  Box tile_of(const Box& box, std::int64_t number) const;

  struct Job {
    /// Of the data after the phase.
    Box box;
    const Patches* sources;
    const Patches* targets;
    const Scalars* scalars;
    std::byte* memory;
    /// Called between tiles, on the caller's thread.
    std::function<void()> meanwhile;
    Effort effort = Effort::Estimate;
  };
  void run(Processor& processor, const Job& job) const;

private:
  class Visit;

  /// For the data of one type.
  struct Shelf {
    Index shape{};
    std::int64_t offset = 0;
  };

  void choose_shape(const Box& box, std::int64_t budget_bytes);
  /// How many tiles a box has along each axis.
  Index counts_in(const Box& box) const;

  const Problem* problem_;
  const Phase* phase_;
  /// With all the points of each transformed axis.
  Index shape_{1, 1, 1, 1};
  /// Variables go through one by one, unless an operator needs them together.
  std::int64_t slots_ = 1;
  std::map<ir::Type, Shelf> shelves_;
  std::int64_t bytes_ = 0;
  int threads_ = 1;
};

} // namespace weir::fft::distributed
