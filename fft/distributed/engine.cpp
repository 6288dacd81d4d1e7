#include "fft/distributed/engine.hpp"

#include "fft/refuse.hpp"

#include <fmt/ranges.h>

#include <deque>

namespace weir::fft::distributed {
namespace {

/// As many as a script has places for.
constexpr std::size_t chunks_under_way = 2;

Scalars named(const Phases& phases, std::span<const double> values) {
  if (values.size() != phases.scalars.size()) {
    refuse("the call has {} scalars, but its kernels take {}: ({})", values.size(),
           phases.scalars.size(), fmt::join(phases.scalars, ", "));
  }
  Scalars scalars;
  for (std::size_t i = 0; i < values.size(); ++i) {
    scalars[phases.scalars[i]] = values[i];
  }
  return scalars;
}

} // namespace

class Engine::Call {
public:
  Call(Engine& engine, const Staging& staging, const CallArrays& arrays, const Scalars& scalars)
      : engine_(&engine), staging_(&staging), arrays_(&arrays), scalars_(&scalars) {}

  /// What went wrong on this rank, if anything did.
  std::optional<driver::Failure> play() {
    for (std::size_t number = 0; number < staging_->tiles.size(); ++number) {
      play(number);
    }
    attempt([&] { arrays_->finish(); });
    return failure_;
  }

  /// Only the first tile of each scene, and no exchange.
  void rehearse() {
    for (std::size_t number = 0; number < staging_->tiles.size(); ++number) {
      const Chunk& chunk = staging_->script.scenes[number].chunks.front();
      if (chunk.box.volume() > 0) {
        work_on(staging_->tiles[number].tile_of(chunk.box, 0), chunk, number, Effort::Measure);
      }
    }
  }

private:
  struct UnderWay {
    const Chunk* chunk;
    std::unique_ptr<runtime::Transfer> transfer;
  };

  void attempt(const auto& work) {
    try {
      if (!failure_) {
        work();
      }
    } catch (...) {
      failure_ = driver::current_failure();
    }
  }

  std::int64_t offset_of(const Piece& piece) const {
    return piece.offset + (piece.offset < 0 ? staging_->script.workspace_bytes : 0);
  }

  Patch patch_of(const Piece& piece, ir::Type type, std::size_t variable) const {
    const bool is_far = staging_->is_far;
    if (piece.area != Area::Workspace) {
      const Strided part = arrays_->patch(piece.area, variable).part(piece.box, type);
      return {piece.box, part.data, part.strides, is_far};
    }
    const std::int64_t before = std::int64_t(variable) * piece.box.volume() * bytes(type);
    return {piece.box, engine_->workspace_->data() + offset_of(piece) + before,
            dense_strides(piece.box.shape(), engine_->outline_.problem.input.order), is_far};
  }

  Patches patches_of(std::span<const Piece> pieces, const Field& field) const {
    Patches patches(field.variables);
    for (std::size_t variable = 0; variable < field.variables; ++variable) {
      for (const Piece& piece : pieces) {
        if (piece.box.volume() > 0) {
          patches[variable].push_back(patch_of(piece, field.type, variable));
        }
      }
    }
    return patches;
  }

  std::vector<runtime::Message> messages_of(std::span<const Parcel> parcels,
                                            const Field& field) const {
    std::vector<runtime::Message> messages;
    for (const auto& [peer, piece] : parcels) {
      messages.push_back({peer,
                          engine_->mirror_ ? engine_->mirror_->data() + offset_of(piece)
                                           : patch_of(piece, field.type, 0).data,
                          field.bytes_in(piece.box)});
    }
    return messages;
  }

  /// Makes what a GPU has written visible to MPI.
  void release(const Chunk& chunk, const Field& field) const {
    if (const auto& device = engine_->processor_->device()) {
      device->wait(nullptr);
    }
    for (const auto& [peer, piece] : engine_->mirror_ ? chunk.sends : std::span<const Parcel>()) {
      engine_->mirror_->copy_out(offset_of(piece), patch_of(piece, field.type, 0).data,
                                 field.bytes_in(piece.box));
    }
  }

  /// And what MPI has written, to a GPU.
  void acquire(const Chunk& chunk, const Field& field) const {
    for (const auto& [peer, piece] :
         engine_->mirror_ ? chunk.receives : std::span<const Parcel>()) {
      engine_->mirror_->copy_in(patch_of(piece, field.type, 0).data, offset_of(piece),
                                field.bytes_in(piece.box));
    }
  }

  void start(const Scene& scene, const Chunk& chunk) {
    const Field& field = scene.phase.after();
    attempt([&] { release(chunk, field); });
    const auto out = messages_of(chunk.sends, field);
    const auto in = messages_of(chunk.receives, field);
    runtime::Network& group = *engine_->groups_[*scene.hop];
    under_way_.push_back(
        {&chunk, scene.exchange == Exchange::PointToPoint
                     ? group.send(out, in)
                     : group.all_to_all(out, in, bytes(field.type), scene.chunks.size() == 1)});
  }

  void wait_until(std::size_t left, const Field& field) {
    for (; under_way_.size() > left; under_way_.pop_front()) {
      under_way_.front().transfer->wait();
      attempt([&] { acquire(*under_way_.front().chunk, field); });
    }
  }

  void work_on(const Box& box, const Chunk& chunk, std::size_t number, Effort effort) {
    const Scene& scene = staging_->script.scenes[number];
    const Job job{&engine_->outline_.problem,
                  &scene.phase,
                  patches_of(scene.sources, scene.phase.before),
                  patches_of(chunk.targets, scene.phase.after()),
                  scalars_,
                  effort};
    const auto advance = [&] {
      for (const UnderWay& each : under_way_) {
        each.transfer->advance();
      }
    };
    std::byte* memory = engine_->workspace_->data() + staging_->script.workspace_bytes;
    staging_->tiles[number].run(*engine_->processor_, job, box, memory, advance);
  }

  void move_home(const Piece& from, const Piece& to, const Field& field) const {
    for (std::size_t variable = 0; variable < field.variables; ++variable) {
      engine_->processor_->copy(field.type,
                                patch_of(from, field.type, variable).part(from.box, field.type),
                                patch_of(to, field.type, variable).part(to.box, field.type));
    }
  }

  void play(std::size_t number) {
    const Scene& scene = staging_->script.scenes[number];
    const Field& field = scene.phase.after();
    for (const Chunk& chunk : scene.chunks) {
      wait_until(chunks_under_way - 1, field);
      attempt([&] { work_on(chunk.box, chunk, number, Effort::Estimate); });
      if (scene.hop) {
        start(scene, chunk);
      }
    }
    if (scene.kept) {
      attempt([&] { move_home(scene.kept->first, scene.kept->second, field); });
    }
    wait_until(0, field);
  }

  Engine* engine_;
  const Staging* staging_;
  const CallArrays* arrays_;
  const Scalars* scalars_;
  std::deque<UnderWay> under_way_;
  std::optional<driver::Failure> failure_;
};

std::vector<std::string> facts_of(const Phases& phases, std::string_view occasion) {
  std::vector facts{fmt::format("the {} is {}", occasion, phases.description)};
  for (const Phase& phase : phases.all) {
    for (const Task& task : phase.tasks) {
      if (const auto* work = std::get_if<Operator>(&task.work)) {
        facts.push_back(
            fmt::format("the code of {} has the checksum {:x}", work->name(), work->digest()));
      }
    }
  }
  return facts;
}

Engine::Engine(Ranks ranks, Outline outline)
    : ranks_(std::move(ranks)), outline_(std::move(outline)) {
  ranks_.alone([&] {
    processor_.emplace(outline_.problem, outline_.options.local);
    workspace_.emplace(processor_->device());
    for (const bool is_backward : {false, true}) {
      Routine& routine = transform_of(is_backward, 1);
      ready(routine, outline_.usual_arrangement(routine.phases));
    }
  });
  ranks_.agree();
  const Route& route = outline_.strategy.route;
  for (std::size_t hop = 0; hop + 1 < route.size(); ++hop) {
    const std::vector<int> group =
        route[hop].distribution.group(route[hop + 1].distribution, ranks_.rank(), ranks_.size());
    groups_.push_back(group.size() > 1 ? ranks_.network().split(group.front()) : nullptr);
  }
}

void Engine::run(Routine& routine, Views inputs, Views outputs, std::span<const double> scalars) {
  const std::scoped_lock lock(calling_);
  const Phases& phases = routine.phases;
  const Scalars by_name = ranks_.alone([&] { return named(phases, scalars); });
  const CallArrays arrays = ranks_.alone(
      [&] { return CallArrays(outline_, phases, processor_->device(), inputs, outputs); });
  const Staging* staging = ranks_.alone([&] { return &ready(routine, arrays.arrangement()); });
  ranks_.agree(facts_of(phases, "call"));
  if (const auto failure = Call(*this, *staging, arrays, by_name).play()) {
    ranks_.fail(*failure);
  }
  ranks_.agree();
}

void Engine::transform(bool is_backward, Views inputs, Views outputs) {
  const std::scoped_lock lock(calling_);
  run(*ranks_.alone([&] { return &transform_of(is_backward, inputs.size()); }), inputs, outputs,
      {});
}

void Engine::measure_tiles(bool is_backward, Views inputs, Views outputs) {
  Routine& routine = transform_of(is_backward, inputs.size());
  const CallArrays arrays(outline_, routine.phases, processor_->device(), inputs, outputs);
  Call(*this, ready(routine, arrays.arrangement()), arrays, {}).rehearse();
}

Routine& Engine::transform_of(bool is_backward, std::size_t variables) {
  const std::pair key{is_backward, variables};
  if (!transforms_.contains(key)) {
    transforms_.emplace(key, Routine{outline_.transform(is_backward, std::int64_t(variables))});
  }
  return transforms_.at(key);
}

const Staging& Engine::ready(Routine& routine, const Arrangement& arrangement) {
  if (!routine.stagings.contains(arrangement)) {
    routine.stagings.emplace(arrangement, outline_.stage(routine.phases, arrangement));
  }
  const Staging& staging = routine.stagings.at(arrangement);
  workspace_->reserve(staging.cost.workspace_bytes);
  const std::int64_t mirrored = staging.script.workspace_bytes;
  if (processor_->device() && !outline_.options.gpu_aware && mirrored > mirror_bytes_) {
    mirror_bytes_ = 0;
    mirror_.reset();
    mirror_ = processor_->device()->allocate_pinned(mirrored);
    mirror_bytes_ = mirrored;
  }
  return staging;
}

} // namespace weir::fft::distributed
