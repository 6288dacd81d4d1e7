#include "fft/distributed/tiles.hpp"

#include "fft/team.hpp"
#include "transforms/dft/numbers.hpp"

#include <numeric>
#include <ranges>

namespace weir::fft::distributed {

using transforms::dft::ceil_div;
using transforms::dft::round_up;

namespace {

constexpr std::int64_t least_tile_bytes = 256 << 10;
constexpr std::int64_t gpu_tile_bytes = 16 << 20;

/// Keeps the points of a line out of each other's sets of the cache: rows become an odd number of
/// cache lines long, and planes an odd number of rows. But rows that only the lanes run along are
/// left to join up, if they would not fill their last vectors.
Index padded(Index shape, const Order& order, const Phase& phase, ir::Type type) {
  const std::int64_t line = Buffer::alignment / bytes(type);
  const std::size_t inner = order[most_axes - 1];
  const std::size_t next = order[most_axes - 2];
  if (!phase.transforms(inner) && !phase.transforms(next) && shape[next] > 1 &&
      shape[inner] % usual_run != 0) {
    const std::int64_t rows = line / std::gcd(line, shape[inner]);
    shape[next] = (ceil_div(shape[next], rows) | 1) * rows;
    return shape;
  }
  bool is_outermost = true;
  for (const std::size_t axis : order) {
    if (!is_outermost && shape[axis] >= usual_run) {
      shape[axis] = axis == inner ? (ceil_div(shape[axis], line) | 1) * line : shape[axis] | 1;
    }
    is_outermost = is_outermost && shape[axis] == 1;
  }
  return shape;
}

} // namespace

Tiles::Tiles(const Problem& problem, const Phase& phase, const Box& box, const Order& users_order,
             const fft::Options& options)
    : problem_(&problem), phase_(&phase) {
  if (box.volume() == 0) {
    return;
  }
  for (const Task& task : phase.tasks) {
    shelves_[task.before.type] = shelves_[task.after.type] = {};
    if (task.is_operator()) {
      slots_ = std::max<std::int64_t>(
          {slots_, std::int64_t(task.before.variables), std::int64_t(task.after.variables)});
    }
  }
  choose_shape(box, users_order,
               options.machine.gpu ? gpu_tile_bytes
                                   : std::max(options.machine.l2_bytes / 4, least_tile_bytes));
  // With too few tiles to go round, their transforms have the threads.
  if (const std::int64_t count = volume(counts_in(box));
      !options.machine.gpu && 2 * count > options.threads) {
    threads_ = static_cast<int>(std::clamp<std::int64_t>(options.threads, 1, count));
  }
  for (auto& [type, shelf] : shelves_) {
    Index shape = shape_;
    if (const auto real = problem.real_axis();
        real && phase.transforms(*real) && is_complex(type)) {
      shape[*real] = problem.axes[*real].all_modes();
    }
    shelf = {options.machine.gpu ? shape : padded(shape, problem.input.order, phase, type), bytes_};
    bytes_ += round_up(slots_ * volume(shelf.shape) * ir::bytes(type), Buffer::alignment);
  }
}

/// It first takes a short run along the innermost axes of the workspace and of the user's array,
/// and then grows from the inside out.
void Tiles::choose_shape(const Box& box, const Order& users_order, std::int64_t budget_bytes) {
  const Index whole = box.shape();
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    shape_[axis] = phase_->transforms(axis) ? problem_->axes[axis].length : 1;
  }
  const auto grow = [&](std::size_t axis, std::int64_t most, std::int64_t room) {
    const std::int64_t slice =
        volume(shape_) / shape_[axis] * slots_ * ir::bytes(phase_->before.type);
    if (!phase_->transforms(axis)) {
      shape_[axis] = std::clamp(room / slice, shape_[axis], std::max(most, shape_[axis]));
    }
  };
  for (const std::size_t axis : {problem_->input.order.back(), users_order.back()}) {
    grow(axis, std::min(usual_run, whole[axis]), largest_tile_bytes);
  }
  for (const std::size_t axis : std::views::reverse(problem_->input.order)) {
    grow(axis, whole[axis], budget_bytes);
    if (!phase_->transforms(axis) && shape_[axis] < whole[axis]) {
      const std::int64_t even = ceil_div(whole[axis], ceil_div(whole[axis], shape_[axis]));
      const bool has_lanes = axis == problem_->input.order.back() && even > usual_run / 2;
      shape_[axis] = has_lanes ? std::min(round_up(even, usual_run), whole[axis]) : even;
    }
  }
}

Index Tiles::counts_in(const Box& box) const {
  Index counts{};
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    counts[axis] = phase_->transforms(axis) ? 1 : ceil_div(box.shape()[axis], shape_[axis]);
  }
  return counts;
}

Box Tiles::tile_of(const Box& box, std::int64_t number) const {
  const Index counts = counts_in(box);
  const Index weights = dense_strides(counts, problem_->input.order);
  Box tile = box;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    tile.begin[axis] += number / weights[axis] % counts[axis] * shape_[axis];
    tile.end[axis] = std::min(tile.end[axis], tile.begin[axis] + shape_[axis]);
  }
  return tile;
}

void Tiles::run(Processor& processor, const Job& job, const Box& box, std::byte* memory,
                const std::function<void()>& meanwhile) const {
  if (box.volume() == 0) {
    return;
  }
  const std::int64_t count = volume(counts_in(box));
  const int threads = static_cast<int>(std::min<std::int64_t>(count, team_size(threads_)));
  std::vector<std::exception_ptr> failures(threads);
  share_out(count, threads, [&](int thread, std::int64_t begin, std::int64_t end) {
    try {
      Rooms rooms;
      for (const auto& [type, shelf] : shelves_) {
        rooms[type] = {memory + thread * bytes_ + shelf.offset, slots_, shelf.shape};
      }
      for (std::int64_t tile = begin; tile < end; ++tile) {
        visit(processor, job, tile_of(box, tile), rooms);
        if (thread == 0) {
          meanwhile();
        }
      }
    } catch (...) {
      failures[thread] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

} // namespace weir::fft::distributed
