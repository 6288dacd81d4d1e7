// One rank's part in a chain: where its data lies in each phase, and what it sends and receives.
//
// A phase writes each element straight to where it is sent from, or to where the next phase reads
// it. It works in *chunks*, so that one can travel while it works on the next.
#pragma once

#include "fft/distributed/phases.hpp"

namespace weir::fft::distributed {

enum class Exchange : std::uint8_t { PointToPoint, AllToAll };

/// How a problem is solved. It is the same on every rank.
struct Strategy {
  Route route;
  Exchange exchange = Exchange::PointToPoint;
  /// In each phase. With 0, as many as pay and need no third copy of the data.
  int chunks = 0;
  bool is_on_gpu = false;
};

enum class Area : std::uint8_t { Input, Output, Workspace };

/// In the workspace it is packed: each variable in turn, dense and in the input's order.
struct Piece {
  Box box;
  Area area = Area::Workspace;
  /// In bytes. A negative one counts from the workspace's end.
  std::int64_t offset = 0;
};

struct Parcel {
  /// Within the group.
  int peer;
  Piece piece;
};

struct Chunk {
  /// Of the data after the phase.
  Box box;
  std::vector<Piece> targets{};
  std::vector<Parcel> sends{};
  std::vector<Parcel> receives{};
};

struct Scene {
  Phase phase;
  /// Of the data before the phase.
  Box box{};
  std::vector<Piece> sources{};
  std::vector<Chunk> chunks{};
  /// The number of the exchange on the route, if there is one.
  std::optional<std::size_t> hop{};
  Exchange exchange = Exchange::PointToPoint;
  /// What this rank keeps, where it had to wait for the sources' room.
  std::optional<std::pair<Piece, Piece>> kept{};
};

/// What a script must know of a call's arrays.
struct Arrangement {
  /// Whether the outputs are dense, in the order of the plan's input.
  bool outputs_are_packed = true;
  /// Whether an output shares memory with an input, and whether each that does is just its own.
  bool is_in_place = false;
  bool is_exactly_in_place = false;

  auto operator<=>(const Arrangement&) const = default;
};

struct Script {
  std::vector<Scene> scenes;
  std::int64_t workspace_bytes = 0;
  std::int64_t messages = 0;
  std::int64_t bytes_sent = 0;
};

Script script_of(const Phases& phases, const Problem& problem, const Strategy& strategy,
                 const Arrangement& arrangement, int rank, int ranks);

} // namespace weir::fft::distributed
