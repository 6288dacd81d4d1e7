#include "fft/distributed/distribution.hpp"

#include "fft/refuse.hpp"

#include <fmt/ranges.h>

namespace weir::fft::distributed {

Distribution::Distribution(std::span<const int> grid, std::span<const std::size_t> axes) {
  for (std::size_t d = 0; d < grid.size(); ++d) {
    if (grid[d] > 1) {
      grid_.push_back(grid[d]);
      axes_.push_back(axes[d]);
      is_whole_[axes[d]] = false;
    }
  }
}

Distribution::Distribution(std::vector<Box> boxes, const Index& shape)
    : boxes_(std::make_shared<const std::vector<Box>>(std::move(boxes))), given_shape_(shape) {
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    is_whole_[axis] = std::ranges::all_of(*boxes_, [&](const Box& box) {
      return box.volume() == 0 || box.shape()[axis] == shape[axis];
    });
  }
  for (int rank = 0; rank < std::ssize(*boxes_); ++rank) {
    largest_section_ = std::max(largest_section_, box(rank, {1, 1, 1, 1}).volume());
  }
}

Box Distribution::box(int rank, const Index& shape) const {
  if (has_boxes()) {
    Box given = (*boxes_)[rank];
    for (std::size_t axis = 0; axis < most_axes; ++axis) {
      if (is_whole_[axis]) { // though an empty box may have any range along it
        const bool spans = given.shape()[axis] == given_shape_[axis];
        given.begin[axis] = std::min(given.begin[axis], shape[axis]);
        given.end[axis] = spans ? shape[axis] : std::min(given.end[axis], shape[axis]);
      }
    }
    return given;
  }
  Box own{{}, shape};
  const Index place = place_of(rank);
  for (std::size_t d = 0; d < grid_.size(); ++d) {
    own = slice_of(own, axes_[d], place[d], grid_[d]);
  }
  return own;
}

std::int64_t Distribution::largest_share(const Index& shape) const {
  if (!has_boxes()) {
    return box(0, shape).volume();
  }
  std::int64_t share = largest_section_;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    share *= is_whole_[axis] ? shape[axis] : 1;
  }
  return share;
}

int Distribution::group_size(const Distribution& there, int ranks) const {
  if (!shares_grid(there)) {
    return *this == there ? 1 : ranks;
  }
  int size = 1;
  for (std::size_t d = 0; d < grid_.size(); ++d) {
    size *= axes_[d] == there.axes_[d] ? 1 : grid_[d];
  }
  return size;
}

std::vector<int> Distribution::group(const Distribution& there, int rank, int ranks) const {
  if (*this == there) {
    return {rank};
  }
  const std::size_t dimensions = shares_grid(there) ? grid_.size() : 0;
  const Index own = place_of(rank);
  std::vector<int> members;
  for (int other = 0; other < ranks; ++other) {
    const Index place = place_of(other);
    bool is_member = true;
    for (std::size_t d = 0; d < dimensions; ++d) {
      is_member = is_member && (axes_[d] != there.axes_[d] || place[d] == own[d]);
    }
    if (is_member) {
      members.push_back(other);
    }
  }
  return members;
}

bool Distribution::covers(const Distribution& there, std::size_t axis) const {
  const auto dimension = std::ranges::find(axes_, axis) - axes_.begin();
  return is_whole_[axis] || (shares_grid(there) && there.axes_[dimension] == axis);
}

bool Distribution::operator==(const Distribution& other) const {
  if (has_boxes() && other.has_boxes()) {
    return boxes_ == other.boxes_ || *boxes_ == *other.boxes_;
  }
  return shares_grid(other) && axes_ == other.axes_;
}

bool Distribution::shares_grid(const Distribution& other) const {
  return !has_boxes() && !other.has_boxes() && grid_ == other.grid_;
}

Index Distribution::place_of(int rank) const {
  Index place{};
  for (std::size_t d = grid_.size(); d-- > 0; rank /= grid_[d]) {
    place[d] = rank % grid_[d];
  }
  return place;
}

void refuse_overlap(std::span<const Box> boxes, int rank, std::size_t axes, std::string_view side) {
  for (std::size_t other = rank + 1; other < boxes.size(); ++other) {
    if (const Box both = intersection(boxes[rank], boxes[other]); both.volume() > 0) {
      refuse("the {}'s boxes overlap: ranks {} and {} both hold {}", side, rank, other,
             to_string(both, axes));
    }
  }
}

/// Halves the array until one element is left, always keeping a half that the boxes do not fill.
void refuse_gaps(std::span<const Box> boxes, const Index& shape, std::size_t axes,
                 std::string_view side) {
  const auto missing = [&](const Box& part) {
    std::int64_t count = part.volume();
    for (const Box& box : boxes) {
      count -= intersection(box, part).volume();
    }
    return count;
  };
  const Box whole{{}, shape};
  if (missing(whole) == 0) {
    return;
  }
  Box gap = whole;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    while (gap.shape()[axis] > 1) {
      gap = slice_of(gap, axis, missing(slice_of(gap, axis, 0, 2)) > 0 ? 0 : 1, 2);
    }
  }
  refuse("the {}'s boxes leave gaps: no rank holds {} of the {} elements, such as [{}]", side,
         missing(whole), whole.volume(), fmt::join(std::span(gap.begin).first(axes), ", "));
}

std::string to_string(const Distribution& distribution) {
  if (distribution.grid().empty()) {
    return distribution.has_boxes() ? "the given boxes" : "one rank";
  }
  return fmt::format("({}) ranks on the axes ({})", fmt::join(distribution.grid(), ", "),
                     fmt::join(distribution.axes(), ", "));
}

} // namespace weir::fft::distributed
