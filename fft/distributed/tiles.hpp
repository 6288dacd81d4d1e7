// How a phase is cut into tiles, and how threads share those.
#pragma once

#include "fft/distributed/visit.hpp"

namespace weir::fft::distributed {

class Tiles {
public:
  /// For a phase in which this rank has the box. It may meet an array that lies in the user's
  /// order.
  Tiles(const Problem& problem, const Phase& phase, const Box& box, const Order& users_order,
        const fft::Options& options);

  /// The memory that all threads need together.
  std::int64_t bytes() const { return bytes_ * threads_; }

  /// Tiles are numbered in the order of memory. The first has the usual shape.
  Box tile_of(const Box& box, std::int64_t number) const;

  /// For a box of the data after the phase. It calls `meanwhile` between tiles, on this thread.
  void run(Processor& processor, const Job& job, const Box& box, std::byte* memory,
           const std::function<void()>& meanwhile) const;

private:
  /// Where the room of one type lies in a thread's memory.
  struct Shelf {
    Index shape{};
    std::int64_t offset = 0;
  };

  void choose_shape(const Box& box, const Order& users_order, std::int64_t budget_bytes);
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
