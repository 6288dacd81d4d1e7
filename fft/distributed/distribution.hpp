// Which rank holds which box of a global array.
#pragma once

#include "fft/distributed/problem.hpp"

namespace weir::fft::distributed {

/// It serves for every shape that the array takes while the axes that it keeps whole are
/// transformed.
class Distribution {
public:
  /// Ranks fill the grid in C order, and each of its dimensions splits one axis evenly.
  Distribution(std::span<const int> grid, std::span<const std::size_t> axes);
  /// One box for each rank.
  Distribution(std::vector<Box> boxes, const Index& shape);

  Box box(int rank, const Index& shape) const;
  /// Whether each rank that holds anything holds all of the axis.
  bool keeps_whole(std::size_t axis) const { return is_whole_[axis]; }
  /// The most elements that a rank holds.
  std::int64_t largest_share(const Index& shape) const;

  bool has_boxes() const { return boxes_ != nullptr; }
  /// Without the dimensions of 1.
  const std::vector<int>& grid() const { return grid_; }
  const std::vector<std::size_t>& axes() const { return axes_; }

  /// How many ranks at most trade with each other when the data moves from here to there: those
  /// that differ only in the dimensions of the grid that go to another axis.
  int group_size(const Distribution& there, int ranks) const;
  /// Those around one rank, ascending.
  std::vector<int> group(const Distribution& there, int rank, int ranks) const;
  /// Whether it is plain that each message on the way there spans its receiver's box along the
  /// axis.
  bool covers(const Distribution& there, std::size_t axis) const;

  bool operator==(const Distribution& other) const;

private:
  bool shares_grid(const Distribution& other) const;
  Index place_of(int rank) const;

  std::vector<int> grid_;
  std::vector<std::size_t> axes_;
  std::shared_ptr<const std::vector<Box>> boxes_;
  Index given_shape_{};
  std::array<bool, most_axes> is_whole_{true, true, true, true};
  /// The most elements that a box has across the axes that are split.
  std::int64_t largest_section_ = 0;
};

/// Throws InputError if this rank's box meets another.
void refuse_overlap(std::span<const Box> boxes, int rank, std::size_t axes, std::string_view side);
/// For boxes that do not meet. Throws InputError, naming an element that none holds.
void refuse_gaps(std::span<const Box> boxes, const Index& shape, std::size_t axes,
                 std::string_view side);

/// "(4, 2) ranks on the axes (0, 1)"
std::string to_string(const Distribution& distribution);

} // namespace weir::fft::distributed
