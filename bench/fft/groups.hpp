// What can be measured, in groups that each have their cases and a target.
#pragma once

#include "bench/fft/library.hpp"
#include "bench/fft/report.hpp"
#include "bench/measure.hpp"

#include <map>

namespace weir::bench {

struct Settings {
  std::vector<int> threads{1, 2};
  std::vector<fft::Effort> efforts{fft::Effort::Measure, fft::Effort::Estimate};
  /// Weir's entrants. The one without a schedule is the planner's own choice.
  std::vector<std::optional<transforms::Schedule>> schedules{std::nullopt};
  /// If given, these take the place of each effort's own peers.
  std::vector<std::string> peers{};
  bool explains = false;
  Pace pace{.seconds_per_turn = 0.01, .patience = 5};
};

/// What the groups of one run share.
struct Bench {
  Settings settings;
  Report report{};
  /// The peers that have been asked for, with nothing for a missing one.
  std::map<std::string, std::optional<Library>> opened{};
  /// In float64 GFLOP/s, by threads.
  std::map<int, double> peaks{};
};

struct Group {
  std::string name;
  void (*measure)(Bench& bench, const Group& group, const Case& tested);
  std::vector<Case> cases;
  /// For speed with `measure`, if the group has a target of its own.
  std::optional<Goal> goal{};
};

/// In the order in which they must run: the first ones need sizes that the process has not seen.
std::vector<Group> all_groups();

std::vector<std::string> peer_names();

// Each of these measures one case, and prints a line for each effort and number of threads.
void time_runs(Bench& bench, const Group& group, const Case& tested);
void time_planning(Bench& bench, const Group& group, const Case& tested);
void time_search(Bench& bench, const Group& group, const Case& tested);
void measure_error(Bench& bench, const Group& group, const Case& tested);
void measure_workspace(Bench& bench, const Group& group, const Case& tested);

/// While it lives, Weir's disk cache is an empty folder.
class ColdCache {
public:
  ColdCache();
  ColdCache(const ColdCache&) = delete;
  ColdCache& operator=(const ColdCache&) = delete;
  ~ColdCache();

private:
  std::string before_;
  std::string folder_;
};

} // namespace weir::bench
