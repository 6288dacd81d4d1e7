#include "fft/distributed/script.hpp"

#include "fft/buffer.hpp"
#include "transforms/dft/numbers.hpp"

namespace weir::fft::distributed {
namespace {

/// The last chunk travels with nothing to hide it, but short messages waste the network.
constexpr std::int64_t usual_chunks = 8;
constexpr std::int64_t shortest_message_bytes = 256 << 10;
/// An all-to-all exchange counts in ints. This leaves room for padding.
constexpr std::int64_t most_elements_all_to_all = std::int64_t{1} << 30;

/// Hands out the workspace from one of its ends. A phase reads at one and writes at the other.
class Stack {
public:
  explicit Stack(bool is_at_the_top = false) : is_at_the_top_(is_at_the_top) {}

  Piece take(const Box& box, const Field& field) {
    const std::int64_t before = used_;
    used_ += transforms::dft::round_up(field.bytes_in(box), Buffer::alignment);
    return {box, Area::Workspace, is_at_the_top_ ? -used_ : before};
  }

  std::int64_t used() const { return used_; }
  Stack emptied() const { return Stack(is_at_the_top_); }
  Stack opposite() const { return Stack(!is_at_the_top_); }

private:
  bool is_at_the_top_;
  std::int64_t used_ = 0;
};

class Writer {
public:
  Writer(const Phases& phases, const Problem& problem, const Strategy& strategy,
         const Arrangement& arrangement, int rank, int ranks)
      : phases_(phases.all), problem_(&problem), strategy_(&strategy), arrangement_(arrangement),
        output_order_(phases.gives_spectra ? problem.output.order : problem.input.order),
        rank_(rank), ranks_(ranks) {
    if (phases_.size() == 1 && arrangement.is_in_place && !arrangement.is_exactly_in_place) {
      phases_.push_back({phases_.front().stop, phases_.front().after()});
    }
  }

  Script write() {
    sources_ = {{box_in(0, rank_, phases_.front().before), Area::Input}};
    for (std::size_t number = 0; number < phases_.size(); ++number) {
      const Phase& phase = phases_[number];
      Scene scene{phase, box_in(number, rank_, phase.before), std::exchange(sources_, {})};
      if (number + 1 < phases_.size()) {
        add_exchange(scene, number);
      } else {
        const Box box = box_in(number, rank_, phase.after());
        scene.chunks = {{box, {{box, Area::Output}}}};
      }
      script_.scenes.push_back(std::move(scene));
    }
    return std::move(script_);
  }

private:
  const Distribution& distribution(std::size_t number) const {
    return strategy_->route[phases_[number].stop].distribution;
  }

  Box box_in(std::size_t number, int rank, const Field& field) const {
    return distribution(number).box(rank, field.shape);
  }

  /// The outermost that the phase leaves alone.
  std::optional<std::size_t> chunk_axis(const Phase& phase) const {
    const Order& order = problem_->input.order;
    const auto* axis = std::ranges::find_if(order, [&](std::size_t each) {
      return !phase.transforms(each) && phase.before.shape[each] > 1;
    });
    return axis == order.end() ? std::nullopt : std::optional(*axis);
  }

  /// Whether the phase after this one is the last, and can work in place in the output.
  bool may_land_in_output(std::size_t number) const {
    const Phase& next = phases_[number + 1];
    return number + 2 == phases_.size() && next.before == next.after() && !strategy_->is_on_gpu;
  }

  /// While chunks travel, the phase's source and the next one's are both in use. That is a third
  /// copy of the data, unless one of them is the caller's.
  bool overlaps_for_free(std::size_t number, std::size_t axis) const {
    const Order& order = problem_->input.order;
    const std::size_t outermost = order[most_axes - problem_->rank];
    const bool arrives_in_runs =
        axis == outermost && std::ranges::all_of(order, [&](std::size_t each) {
          return each == outermost || distribution(number).covers(distribution(number + 1), each);
        });
    return number == 0 || (may_land_in_output(number) && phases_[number].after().variables == 1 &&
                           output_order_ == order && arrives_in_runs);
  }

  /// Every rank comes to the same.
  std::int64_t chunks_for(std::size_t number, std::size_t axis, std::int64_t group) const {
    const Field& field = phases_[number].after();
    const std::int64_t extent = distribution(number).has_boxes()
                                    ? field.shape[axis]
                                    : box_in(number, 0, field).shape()[axis];
    if (strategy_->chunks > 0 || !overlaps_for_free(number, axis)) {
      return std::clamp<std::int64_t>(strategy_->chunks, 1, extent);
    }
    const std::int64_t share = distribution(number).largest_share(field.shape) *
                               std::int64_t(field.variables) * bytes(field.type);
    return std::clamp<std::int64_t>(share / (group * shortest_message_bytes), 1,
                                    std::min(usual_chunks, extent));
  }

  Exchange exchange_for(std::size_t number) const {
    const Field& field = phases_[number].after();
    const std::int64_t most = std::max(distribution(number).largest_share(field.shape),
                                       distribution(number + 1).largest_share(field.shape));
    return most * std::int64_t(field.variables) < most_elements_all_to_all ? strategy_->exchange
                                                                           : Exchange::PointToPoint;
  }

  /// The boxes of each chunk and its parcels, which have no place yet. Each rank starts with its
  /// successor, so that not all turn to the same one first.
  std::vector<Chunk> chunks_of(std::size_t number, const std::vector<int>& group) const {
    const Field& field = phases_[number].after();
    const std::optional<std::size_t> axis = chunk_axis(phases_[number]);
    const auto size = static_cast<int>(group.size());
    std::vector<Chunk> chunks(axis && size > 1 ? chunks_for(number, *axis, size) : 1);
    const auto own = static_cast<int>(std::ranges::find(group, rank_) - group.begin());
    const Box held = box_in(number, rank_, field);
    const Box wanted = box_in(number + 1, rank_, field);
    const auto add = [&](std::vector<Parcel> Chunk::* list, int peer, const Box& from,
                         const Box& to) {
      for (std::int64_t c = 0; c < std::ssize(chunks) && intersection(from, to).volume() > 0; ++c) {
        const Box box = intersection(slice_of(from, axis.value_or(0), c, std::ssize(chunks)), to);
        if (box.volume() > 0) {
          (chunks[c].*list).push_back({peer, {box}});
        }
      }
    };
    for (int step = 1; step < size; ++step) {
      const int ahead = (own + step) % size;
      const int behind = (own + size - step) % size;
      add(&Chunk::sends, ahead, held, box_in(number + 1, group[ahead], field));
      add(&Chunk::receives, behind, box_in(number, group[behind], field), wanted);
    }
    for (std::int64_t c = 0; c < std::ssize(chunks); ++c) {
      chunks[c].box = slice_of(held, axis.value_or(0), c, std::ssize(chunks));
    }
    return chunks;
  }

  bool lands_in_output(const Scene& scene, std::size_t number, const Box& wanted) const {
    const Order& order = problem_->input.order;
    const Index strides = dense_strides(wanted.shape(), order);
    const auto is_one_run = [&](const Parcel& parcel) {
      return arrangement_.outputs_are_packed && scene.phase.after().variables == 1 &&
             is_dense(parcel.piece.box.shape(), strides, order);
    };
    const auto can_land = [&](const Chunk& chunk) {
      return std::ranges::all_of(chunk.receives, is_one_run);
    };
    return may_land_in_output(number) && (number > 0 || !arrangement_.is_in_place) &&
           std::ranges::all_of(scene.chunks, can_land);
  }

  /// Where the next phase finds what stays on this rank. If this phase or that one only copies,
  /// then the caller's array serves, and spares a copy.
  Area area_of_what_stays(std::size_t number, bool is_in_output) const {
    const bool is_before_last = number + 2 == phases_.size();
    const bool only_leaves =
        is_before_last && phases_.back().tasks.empty() && (number > 0 || !arrangement_.is_in_place);
    const bool only_enters =
        number == 0 && phases_.front().tasks.empty() && !arrangement_.is_in_place;
    return is_in_output || only_leaves ? Area::Output : only_enters ? Area::Input : Area::Workspace;
  }

  /// Chunks take two places in turn.
  void place_departures(Scene& scene, Stack& stack) {
    const Field& field = scene.phase.after();
    for (const std::size_t first : {0, 1}) {
      const Stack start = stack;
      for (std::size_t c = first; c < scene.chunks.size(); c += 2) {
        Stack own = start;
        for (auto& [peer, piece] : scene.chunks[c].sends) {
          piece = scene.chunks[c].targets.emplace_back(own.take(piece.box, field));
          script_.messages += 1;
          script_.bytes_sent += field.bytes_in(piece.box);
        }
        stack = own.used() > stack.used() ? own : stack;
      }
    }
  }

  /// What arrives joins the next scene's sources. With no stack, it goes straight to the output.
  void place_arrivals(Scene& scene, Stack* stack) {
    for (Chunk& chunk : scene.chunks) {
      for (auto& [peer, piece] : chunk.receives) {
        piece = stack == nullptr
                    ? Piece{piece.box, Area::Output}
                    : sources_.emplace_back(stack->take(piece.box, scene.phase.after()));
      }
    }
  }

  /// The phase reads at one end of the workspace, and writes at the other. What arrives goes
  ///
  /// - to the output, if the last phase can work in place there;
  /// - else over what was read, if nothing arrives before the phase is over;
  /// - else beside what is written.
  void place(Scene& scene, std::size_t number, const Box& wanted, const Box& stays) {
    const Field& field = scene.phase.after();
    const bool is_in_output = lands_in_output(scene, number, wanted);
    const bool overwrites =
        !is_in_output && read_.used() > 0 && scene.hop && scene.chunks.size() == 1;
    Stack written = read_.opposite();
    Stack overwritten = read_.emptied();
    place_arrivals(scene, is_in_output ? nullptr : overwrites ? &overwritten : &written);

    const Area area = area_of_what_stays(number, is_in_output);
    const Piece own = area == Area::Workspace ? written.take(stays, field) : Piece{stays, area};
    if (overwrites && area == Area::Workspace && number + 2 < phases_.size()) {
      scene.kept = {own, overwritten.take(stays, field)}; // the next phase writes where it lies
    }
    sources_.push_back(is_in_output ? Piece{wanted, area} : scene.kept ? scene.kept->second : own);
    for (Chunk& chunk : scene.chunks) {
      chunk.targets.push_back(own);
    }

    const Stack next_read = overwrites ? overwritten : written;
    place_departures(scene, written);
    script_.workspace_bytes = std::max(script_.workspace_bytes,
                                       written.used() + std::max(read_.used(), overwritten.used()));
    read_ = next_read;
  }

  void add_exchange(Scene& scene, std::size_t number) {
    const std::vector<int> group =
        distribution(number).group(distribution(number + 1), rank_, ranks_);
    scene.chunks = chunks_of(number, group);
    if (group.size() > 1) {
      scene.hop = std::min(scene.phase.stop, phases_[number + 1].stop);
      scene.exchange = exchange_for(number);
    }
    const Box wanted = box_in(number + 1, rank_, scene.phase.after());
    place(scene, number, wanted, intersection(box_in(number, rank_, scene.phase.after()), wanted));
  }

  std::vector<Phase> phases_;
  const Problem* problem_;
  const Strategy* strategy_;
  Arrangement arrangement_;
  Order output_order_;
  int rank_;
  int ranks_;
  Script script_;
  /// Of the scene to come, and the end of the workspace where they lie.
  std::vector<Piece> sources_;
  Stack read_;
};

} // namespace

Script script_of(const Phases& phases, const Problem& problem, const Strategy& strategy,
                 const Arrangement& arrangement, int rank, int ranks) {
  return Writer(phases, problem, strategy, arrangement, rank, ranks).write();
}

} // namespace weir::fft::distributed
