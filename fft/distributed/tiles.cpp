#include "fft/distributed/tiles.hpp"

#include "fft/team.hpp"
#include "transforms/dft/numbers.hpp"

#include <ranges>

namespace weir::fft::distributed {

using transforms::dft::ceil_div;
using transforms::dft::round_up;

namespace {

/// Enough neighbours to fill any vector, and whole cache lines.
constexpr std::int64_t usual_run = 16;
constexpr std::int64_t least_tile_bytes = 256 << 10;
constexpr std::int64_t gpu_tile_bytes = 16 << 20;
/// Long lines take fewer neighbours than they would like, rather than pass this.
constexpr std::int64_t largest_tile_bytes = 16 << 20;
/// Rows that are a multiple of this apart share a few sets of the second cache.
constexpr std::int64_t colliding_bytes = 32 << 10;

bool is_operator(const Task& task) {
  return std::holds_alternative<Operator>(task.work);
}

/// Rows are an odd number of cache lines apart, and planes an odd number of rows, so that the
/// points of no line fall in a few sets of the cache.
Index padded(Index shape, const Order& order, ir::Type type) {
  const std::int64_t line = Buffer::alignment / bytes(type);
  bool is_outermost = true;
  for (const std::size_t axis : order) {
    if (!is_outermost && shape[axis] >= usual_run) {
      shape[axis] =
          axis == order.back() ? (ceil_div(shape[axis], line) | 1) * line : shape[axis] | 1;
    }
    is_outermost = is_outermost && shape[axis] == 1;
  }
  return shape;
}

/// Part of a tile's data, and where it lies in the tile.
struct Part {
  Box box;
  Index place{};
};

} // namespace

/// The work on one tile.
class Tiles::Visit {
public:
  Visit(const Tiles& tiles, Processor& processor, const Job& job, const Box& region, int thread)
      : tiles_(&tiles), phase_(tiles.phase_), processor_(&processor), job_(&job), region_(region),
        memory_(job.memory + thread * tiles.bytes_) {}

  void run() const {
    const std::span<const Task> tasks = phase_->tasks;
    if (tasks.empty()) {
      forward();
      return;
    }
    for (auto first = tasks.begin();; ++first) {
      const auto last = std::find_if(first, tasks.end(), is_operator);
      const Field& field = first == tasks.end() ? phase_->after() : first->before;
      for (std::size_t variable = 0; variable < field.variables; ++variable) {
        sweep({first, last}, variable, first == tasks.begin(), last == tasks.end());
      }
      if (last == tasks.end()) {
        return;
      }
      apply(*(first = last));
    }
  }

private:
  Box box_of(const Field& field) const {
    Box box = region_;
    for (std::size_t axis = 0; axis < most_axes; ++axis) {
      box.end[axis] = phase_->transforms(axis) ? field.shape[axis] : box.end[axis];
    }
    return box;
  }

  /// In a tile, modes lie where the whole transform has them. So a pruned complex axis has a gap,
  /// and the data is in two parts along it, unless it is the one that is `swept`.
  std::vector<Part> parts_of(const Field& field, std::optional<std::size_t> swept = {}) const {
    std::vector<Part> parts{{box_of(field)}};
    for (std::size_t number = 0; number < most_axes; ++number) {
      const Axis& axis = tiles_->problem_->axes[number];
      if (!phase_->transforms(number) || number == swept || field.shape[number] == axis.length ||
          axis.first_negative() == axis.modes) {
        continue;
      }
      for (std::size_t i = 0, count = parts.size(); i < count; ++i) {
        Part& negative = parts.emplace_back(Part(parts[i]));
        negative.box.begin[number] = parts[i].box.end[number] = axis.first_negative();
        negative.place[number] = axis.length - (axis.modes - axis.first_negative());
      }
    }
    return parts;
  }

  Room room_of(ir::Type type) const {
    const Shelf& shelf = tiles_->shelves_.at(type);
    return {memory_ + shelf.offset, tiles_->slots_, shelf.shape};
  }

  Patch in_tile(const Part& part, ir::Type type, std::size_t variable) const {
    const Room room = room_of(type);
    const std::int64_t slot = static_cast<std::int64_t>(variable) % room.slots;
    const Patch whole{{},
                      room.data + slot * volume(room.shape) * ir::bytes(type),
                      dense_strides(room.shape, tiles_->problem_->input.order)};
    return {part.box, whole.part({part.place, part.place}, type).data, whole.strides};
  }

  void copy(const Patch& from, const Patch& to, const Box& within, ir::Type type) const {
    const Box box = intersection(within, intersection(from.box, to.box));
    if (box.volume() > 0) {
      processor_->copy(type, from.part(box, type), to.part(box, type));
    }
  }

  void forward() const {
    for (std::size_t variable = 0; variable < phase_->before.variables; ++variable) {
      for (const Patch& source : (*job_->sources)[variable]) {
        if (intersection(source.box, region_).volume() == 0) {
          continue;
        }
        for (const Patch& target : (*job_->targets)[variable]) {
          copy(source, target, region_, phase_->before.type);
        }
      }
    }
  }

  void gather(std::size_t variable) const {
    const Field& field = phase_->before;
    for (const Part& part : parts_of(field)) {
      const Patch tile = in_tile(part, field.type, variable);
      for (const Patch& source : (*job_->sources)[variable]) {
        copy(source, tile, part.box, field.type);
      }
    }
  }

  /// Whether the tile was read from there, and its rows have not pushed each other out since.
  bool is_still_cached(const Patch& target, std::size_t variable) const {
    const auto& sources = *job_->sources;
    const auto collides = [&](std::size_t axis) {
      return phase_->transforms(axis) &&
             target.strides[axis] * ir::bytes(phase_->before.type) % colliding_bytes == 0;
    };
    return variable < sources.size() && sources[variable].front().data == target.data &&
           std::ranges::none_of(tiles_->problem_->input.order, collides);
  }

  void scatter(std::size_t variable) const {
    const Field& field = phase_->after();
    for (const Part& part : parts_of(field)) {
      const Patch tile = in_tile(part, field.type, variable);
      for (Patch target : (*job_->targets)[variable]) {
        target.is_far = target.is_far && !is_still_cached(target, variable);
        copy(tile, target, part.box, field.type);
      }
    }
  }

  /// The points or the modes that a sweep reads or writes, with those that pruning drops.
  std::int64_t extent_of(const AxisSweep& sweep, bool is_its_input) const {
    const Axis& axis = tiles_->problem_->axes[sweep.axis];
    return is_its_input == sweep.is_backward ? axis.all_modes() : axis.length;
  }

  /// The patch that a sweep can read or write itself, with no copy, if there is one. On a CPU only
  /// contiguous lines are quicker that way.
  const Patch* direct(const std::vector<Patch>& patches, const Task& task, bool is_input) const {
    const auto& sweep = std::get<AxisSweep>(task.work);
    const Box box = box_of(is_input ? task.before : task.after);
    const auto found = std::ranges::find_if(
        patches, [&](const Patch& patch) { return intersection(patch.box, box) == box; });
    if (found == patches.end() || box.end[sweep.axis] != extent_of(sweep, is_input)) {
      return nullptr;
    }
    const bool pays = found->strides[sweep.axis] == 1;
    return pays || processor_->device() ? &*found : nullptr;
  }

  void transform(const Task& task, std::size_t variable, const Patch* source,
                 const Patch* target) const {
    const auto& sweep = std::get<AxisSweep>(task.work);
    const Axis& axis = tiles_->problem_->axes[sweep.axis];
    for (const Part& part : parts_of(task.before, sweep.axis)) {
      const auto lines = [&](const Patch* given, ir::Type type, std::int64_t begin,
                             std::int64_t end) {
        Box box = part.box;
        box.begin[sweep.axis] = begin;
        box.end[sweep.axis] = end;
        return (given != nullptr ? *given : in_tile(part, type, variable)).part(box, type);
      };
      if (const std::int64_t gap = axis.all_modes() - axis.modes; sweep.is_backward && gap > 0) {
        const std::int64_t first = axis.first_negative();
        processor_->clear(task.before.type, lines(nullptr, task.before.type, first, first + gap));
      }
      processor_->transform(
          sweep, task.before.type, lines(source, task.before.type, 0, extent_of(sweep, true)),
          lines(target, task.after.type, 0, extent_of(sweep, false)), job_->effort);
    }
  }

  /// Takes one variable through the sweeps between two operators.
  void sweep(std::span<const Task> tasks, std::size_t variable, bool is_first, bool is_last) const {
    const Patch* source = is_first && !tasks.empty()
                              ? direct((*job_->sources)[variable], tasks.front(), true)
                              : nullptr;
    const Patch* target = is_last && !tasks.empty()
                              ? direct((*job_->targets)[variable], tasks.back(), false)
                              : nullptr;
    if (is_first && source == nullptr) {
      gather(variable);
    }
    for (const Task& task : tasks) {
      transform(task, variable, &task == &tasks.front() ? source : nullptr,
                &task == &tasks.back() ? target : nullptr);
    }
    if (is_last && target == nullptr) {
      scatter(variable);
    }
  }

  void apply(const Task& task) const {
    const auto& work = std::get<Operator>(task.work);
    std::vector<double> scalars;
    for (const std::string& name : work.scalars()) {
      scalars.push_back(job_->scalars->at(name));
    }
    for (const Part& part : parts_of(task.before)) {
      work.apply(room_of(task.before.type), part.box, part.place, scalars);
    }
  }

  const Tiles* tiles_;
  const Phase* phase_;
  Processor* processor_;
  const Job* job_;
  /// Along the transformed axes, each field has its own range.
  Box region_;
  std::byte* memory_;
};

Tiles::Tiles(const Problem& problem, const Phase& phase, const Box& box,
             const fft::Options& options)
    : problem_(&problem), phase_(&phase) {
  if (box.volume() == 0) {
    return;
  }
  for (const Task& task : phase.tasks) {
    shelves_[task.before.type] = shelves_[task.after.type] = {};
    if (is_operator(task)) {
      slots_ = std::max<std::int64_t>(
          {slots_, std::int64_t(task.before.variables), std::int64_t(task.after.variables)});
    }
  }
  choose_shape(box, options.machine.gpu ? gpu_tile_bytes
                                        : std::max(options.machine.l2_bytes / 4, least_tile_bytes));
  if (!options.machine.gpu) {
    threads_ =
        static_cast<int>(std::clamp<std::int64_t>(options.threads, 1, volume(counts_in(box))));
  }
  for (auto& [type, shelf] : shelves_) {
    Index shape = shape_;
    if (const auto real = problem.real_axis();
        real && phase.transforms(*real) && is_complex(type)) {
      shape[*real] = problem.axes[*real].all_modes();
    }
    shelf = {options.machine.gpu ? shape : padded(shape, problem.input.order, type), bytes_};
    bytes_ += round_up(slots_ * volume(shelf.shape) * ir::bytes(type), Buffer::alignment);
  }
}

/// It first takes a short run along the innermost axes of the input and the output, and then grows
/// from the inside out.
void Tiles::choose_shape(const Box& box, std::int64_t budget_bytes) {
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
  for (const std::size_t axis : {problem_->input.order.back(), problem_->output.order.back()}) {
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

void Tiles::run(Processor& processor, const Job& job) const {
  if (job.box.volume() == 0) {
    return;
  }
  const std::int64_t count = volume(counts_in(job.box));
  // With a single tile, its transforms have the threads.
  const int threads = static_cast<int>(std::min<std::int64_t>(count, team_size(threads_)));
  std::vector<std::exception_ptr> failures(threads);
  share_out(count, threads, [&](int thread, std::int64_t begin, std::int64_t end) {
    try {
      for (std::int64_t tile = begin; tile < end; ++tile) {
        Visit(*this, processor, job, tile_of(job.box, tile), thread).run();
        if (thread == 0) {
          job.meanwhile();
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
