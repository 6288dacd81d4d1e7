#include "fft/distributed/visit.hpp"

namespace weir::fft::distributed {
namespace {

/// Rows that are a multiple of this apart share a few sets of the second cache.
constexpr std::int64_t colliding_bytes = 32 << 10;

/// Part of a tile's data, and where it lies in the tile.
struct Part {
  Box box;
  Index place{};
};

class Visit {
public:
  Visit(Processor& processor, const Job& job, const Box& tile, const Rooms& rooms)
      : problem_(job.problem), phase_(job.phase), processor_(&processor), job_(&job), tile_(tile),
        rooms_(&rooms) {}

  void run() const {
    if (phase_->tasks.empty()) {
      hand_on();
      return;
    }
    std::span<const Task> left = phase_->tasks;
    for (bool is_first = true;; is_first = false) {
      const auto work = std::ranges::find_if(left, &Task::is_operator);
      const bool is_last = work == left.end();
      const Field& field = is_last ? phase_->after() : work->before;
      for (std::size_t variable = 0; variable < field.variables; ++variable) {
        sweep({left.begin(), work}, variable, is_first, is_last);
      }
      if (is_last) {
        return;
      }
      apply(*work);
      left = {work + 1, left.end()};
    }
  }

private:
  Box box_of(const Field& field) const {
    Box box = tile_;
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
      const Axis& axis = problem_->axes[number];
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

  Patch in_tile(const Part& part, ir::Type type, std::size_t variable) const {
    const Room& room = rooms_->at(type);
    const std::int64_t slot = static_cast<std::int64_t>(variable) % room.slots;
    const Patch whole{{},
                      room.data + slot * volume(room.shape) * bytes(type),
                      dense_strides(room.shape, problem_->input.order)};
    return {part.box, whole.part({part.place, part.place}, type).data, whole.strides};
  }

  void copy(const Patch& from, const Patch& to, const Box& within, ir::Type type) const {
    const Box box = intersection(within, intersection(from.box, to.box));
    if (box.volume() > 0) {
      processor_->copy(type, from.part(box, type), to.part(box, type));
    }
  }

  /// For a phase that only copies.
  void hand_on() const {
    for (std::size_t variable = 0; variable < phase_->before.variables; ++variable) {
      for (const Patch& source : job_->sources[variable]) {
        if (intersection(source.box, tile_).volume() == 0) {
          continue;
        }
        for (const Patch& target : job_->targets[variable]) {
          copy(source, target, tile_, phase_->before.type);
        }
      }
    }
  }

  void gather(std::size_t variable) const {
    const Field& field = phase_->before;
    for (const Part& part : parts_of(field)) {
      const Patch held = in_tile(part, field.type, variable);
      for (const Patch& source : job_->sources[variable]) {
        copy(source, held, part.box, field.type);
      }
    }
  }

  /// Whether the tile was read from there, and its rows have not pushed each other out since.
  bool is_still_cached(const Patch& target, std::size_t variable) const {
    const auto& sources = job_->sources;
    const auto collides = [&](std::size_t axis) {
      return phase_->transforms(axis) &&
             target.strides[axis] * bytes(phase_->before.type) % colliding_bytes == 0;
    };
    return variable < sources.size() && sources[variable].front().data == target.data &&
           std::ranges::none_of(problem_->input.order, collides);
  }

  void scatter(std::size_t variable) const {
    const Field& field = phase_->after();
    for (const Part& part : parts_of(field)) {
      const Patch held = in_tile(part, field.type, variable);
      for (Patch target : job_->targets[variable]) {
        target.is_far = target.is_far && !is_still_cached(target, variable);
        copy(held, target, part.box, field.type);
      }
    }
  }

  /// The points or the modes that a sweep reads or writes, with those that pruning drops.
  std::int64_t extent_of(const AxisSweep& sweep, bool is_its_input) const {
    const Axis& axis = problem_->axes[sweep.axis];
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
    const Axis& axis = problem_->axes[sweep.axis];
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
    const Patch* source =
        is_first && !tasks.empty() ? direct(job_->sources[variable], tasks.front(), true) : nullptr;
    const Patch* target =
        is_last && !tasks.empty() ? direct(job_->targets[variable], tasks.back(), false) : nullptr;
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
      work.apply(rooms_->at(task.before.type), part.box, part.place, scalars);
    }
  }

  const Problem* problem_;
  const Phase* phase_;
  Processor* processor_;
  const Job* job_;
  /// Along the transformed axes, each field has its own range.
  Box tile_;
  const Rooms* rooms_;
};

} // namespace

void visit(Processor& processor, const Job& job, const Box& tile, const Rooms& rooms) {
  Visit(processor, job, tile, rooms).run();
}

} // namespace weir::fft::distributed
