// An outline with its communicators and its workspace: what plays scripts.
#pragma once

#include "fft/distributed/call_arrays.hpp"
#include "fft/distributed/ranks.hpp"

namespace weir::fft::distributed {

/// A chain's phases, and their staging for each arrangement that calls have had.
struct Routine {
  Phases phases;
  std::map<Arrangement, Staging> stagings{};
};

/// What a rank says of a chain when it votes.
std::vector<std::string> facts_of(const Phases& phases, std::string_view occasion);

class Engine {
public:
  /// Collective. It allocates the workspace for one variable.
  Engine(Ranks ranks, Outline outline);

  const Ranks& ranks() const { return ranks_; }
  const Outline& outline() const { return outline_; }

  /// These are collective. If a rank fails on the way, it still takes part in every exchange, and
  /// all throw at the end.
  void run(Routine& routine, Views inputs, Views outputs, std::span<const double> scalars);
  void transform(bool is_backward, Views inputs, Views outputs);

  /// Searches for the transforms of the usual tiles of such arrays, and leaves junk in the outputs.
  /// It is not collective.
  void measure_tiles(bool is_backward, Views inputs, Views outputs);

private:
  class Call;

  Routine& transform_of(bool is_backward, std::size_t variables);
  const Staging& ready(Routine& routine, const Arrangement& arrangement);

  Ranks ranks_;
  Outline outline_;
  /// For each hop of the route, the ranks that trade with this one. Null if there are none.
  std::vector<std::unique_ptr<runtime::Network>> groups_;
  std::recursive_mutex calling_;
  std::optional<Processor> processor_;
  std::optional<Memory> workspace_;
  /// Mirrors a GPU's workspace for an MPI that cannot reach it.
  std::unique_ptr<runtime::gpu::Pinned> mirror_;
  std::int64_t mirror_bytes_ = 0;
  std::map<std::pair<bool, std::size_t>, Routine> transforms_;
};

} // namespace weir::fft::distributed
