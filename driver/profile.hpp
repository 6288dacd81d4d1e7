// Where a call's time goes, how near each map comes to what the machine can do, and what holds it
// back.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/workload.hpp"

namespace weir::driver {

/// The best rates that the target reached, on all its threads.
struct Roofline {
  struct Memory {
    std::string name; // "L1", "L2", "L3" or "memory"
    /// What it holds, for all the threads together. The last has no limit.
    std::optional<std::int64_t> bytes;
    double bytes_per_second = 0;
  };

  double float32_per_second = 0;
  double float64_per_second = 0;
  /// The smallest comes first.
  std::vector<Memory> memories{};
  /// Whether the threads had much less than a core each, which makes the rates too low.
  bool is_disturbed = false;
};

/// One outermost map, or one nest of serial loops. The figures are for a whole call.
struct MapProfile {
  std::string name;
  ir::Location location;
  std::int64_t runs = 0;
  double seconds = 0;
  double share_of_time = 0;
  /// What it must move: each element that a run reads, and each that it writes, counts once.
  std::int64_t bytes = 0;
  /// Otherwise `bytes` is an upper bound.
  bool exact = true;
  std::int64_t operations = 0;
  /// The smallest memory that holds all that a run touches.
  std::string memory{};
  /// The roofline's operations per second, in the map's precision.
  double peak_per_second = 0;
  bool is_compute_bound = false;
  /// The least time that the roofline allows, over the time taken. None if either is 0.
  std::optional<double> share_of_roofline{};
};

struct Remark {
  enum class Kind : std::uint8_t { Serial, Scalar, Check, Atomic };

  Kind kind;
  ir::Location location;
  /// Either may be empty.
  std::string loop;
  std::string map;
  std::string text;
};

struct Profile {
  /// As `as_called` gives it, before any step.
  ir::Program program;
  std::string target;
  /// Of the CPU; 0 on a GPU.
  int threads = 0;
  /// For one call: as it is, and with the clock read between its maps.
  double seconds = 0;
  double watched_seconds = 0;
  Roofline roofline{};
  /// Those that ran, in the program's order.
  std::vector<MapProfile> maps{};
  std::vector<Remark> remarks{};
};

/// Profiles the code that `compile` makes for such a call, and times it for about `seconds`. The
/// first profile of a process also measures the roofline.
Profile profile(const ir::Program& program, const Options& options, Arguments arguments,
                double seconds = 1.0);

std::string to_json(const Profile& profile);
/// The table, the roofline and the remarks.
std::string to_text(const Profile& profile);

} // namespace weir::driver
