// The race: Weir's plans, the peers' and a plain copy take turns on the same arrays.
#include "bench/fft/groups.hpp"
#include "bench/fft/heap.hpp"
#include "bench/fft/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

namespace weir::bench {
namespace {

using fft::Effort;

struct Peer {
  std::string_view name;
  Library (*open)();
  /// Which of Weir's efforts it runs beside.
  Effort effort;
  /// Of the mean ratio to this peer alone, if that has one.
  double target = 0;
};

constexpr std::array peers{
    Peer{"fftw", open_fftw_measure, Effort::Measure},
    Peer{"mkl", open_mkl, Effort::Measure},
    Peer{"ducc0", open_ducc0, Effort::Measure},
    Peer{"fftw-estimate", open_fftw_estimate, Effort::Estimate, 1.2},
    Peer{"scipy", open_scipy, Effort::Estimate, 1.5},
};

/// OpenMP's idle threads spin for a few milliseconds.
constexpr std::chrono::milliseconds time_to_fall_asleep{12};

struct Entrant {
  enum class Role : std::uint8_t { Planned, Scheduled, Rival, Copy };

  Role role;
  int threads;
  Solver solver;
  const Peer* peer = nullptr;
  double error = 0;
  double seconds = 0;
};
using Role = Entrant::Role;

const std::optional<Library>& opened(Bench& bench, const Peer& peer) {
  const auto [entry, is_new] = bench.opened.try_emplace(std::string(peer.name));
  if (is_new) {
    try {
      entry->second = with_convolution(peer.open());
      bench.report.note(fmt::format("{}: {}.", peer.name, entry->second->version));
    } catch (const ir::InputError& error) {
      const std::string text = fmt::format("MISSING: {}: {}", peer.name, error.message());
      fmt::print("{}\n", text);
      bench.report.note(text);
    }
  }
  return entry->second;
}

double peak_of(Bench& bench, int threads) {
  const auto [entry, is_new] = bench.peaks.try_emplace(threads);
  if (is_new) {
    entry->second = peak_gflops(threads, bench.settings.pace);
    bench.report.note(
        fmt::format("The float64 peak of t{} is {:.0f} GFLOP/s.", threads, entry->second));
  }
  return entry->second;
}

Solver plain_copy(const Job& job) {
  return {[job, bytes = std::min(job.tested.input_bytes(), job.tested.output_bytes())] {
    share_out(bytes, job.threads, [&](std::size_t begin, std::size_t end) {
      std::memcpy(static_cast<char*>(job.output) + begin,
                  static_cast<const char*>(job.input) + begin, end - begin);
    });
  }};
}

class Race {
public:
  Race(Bench& bench, const Group& group, const Case& tested, const Trial& trial, Effort effort)
      : bench_(bench), group_(group), case_(tested), trial_(trial), effort_(effort) {}

  void run() {
    const std::vector<int>& measured = bench_.settings.threads;
    // A peer counts with its best number of threads, up to that of the line.
    for (int threads = 1; threads <= std::ranges::max(measured); ++threads) {
      const bool is_measured = std::ranges::count(measured, threads) > 0;
      if (is_measured) {
        enter_ours(threads);
      }
      if (is_measured || threads == 1) {
        enter_others(threads);
      }
    }
    time_all();
    for (const Entrant& entrant : entrants_) {
      if (entrant.role == Role::Planned || entrant.role == Role::Scheduled) {
        report(entrant);
      }
    }
  }

private:
  void enter(Role role, const Library& library, int threads, const Peer* peer = nullptr) {
    const std::string_view who = peer != nullptr ? peer->name : name_of(effort_);
    bench_.report.attempt(fmt::format("{} t{} {}", name_of(case_), threads, who), [&] {
      omp_set_num_threads(threads);
      const Solver solver = library.plan(trial_.job(threads));
      if (solver.run) {
        entrants_.push_back({role, threads, solver, peer, trial_.error_of(solver, threads)});
      } else {
        bench_.report.note(fmt::format("{} has no {}.", who, name_of(case_.operation)));
      }
    });
  }

  void enter_ours(int threads) {
    for (const std::optional<transforms::Schedule>& schedule : bench_.settings.schedules) {
      enter(schedule ? Role::Scheduled : Role::Planned, open_weir(effort_, schedule), threads);
    }
  }

  void enter_others(int threads) {
    const std::vector<std::string>& named = bench_.settings.peers;
    entrants_.push_back({Role::Copy, threads, plain_copy(trial_.job(threads))});
    for (const Peer& peer : peers) {
      const bool is_wanted =
          named.empty() ? peer.effort == effort_ : std::ranges::count(named, peer.name) > 0;
      if (is_wanted && opened(bench_, peer)) {
        enter(Role::Rival, *opened(bench_, peer), threads, &peer);
      }
    }
  }

  void time_all() {
    const Pace& pace = bench_.settings.pace;
    bool threads_spin = true;
    const auto turn_of = [&](const Entrant& entrant) {
      const bool uses_openmp = entrant.threads > 1 && !entrant.solver.time;
      if (threads_spin && !uses_openmp) {
        std::this_thread::sleep_for(time_to_fall_asleep);
      }
      threads_spin = uses_openmp;
      if (case_.operation == Operation::RealBackward) {
        trial_.restore_input();
      }
      return entrant.solver.time ? entrant.solver.time(pace.seconds_per_turn)
                                 : take_turn({entrant.solver.run, entrant.threads}, pace);
    };
    std::vector<Turn> turns;
    turns.reserve(entrants_.size());
    for (const Entrant& entrant : entrants_) {
      turns.emplace_back([&] { return turn_of(entrant); });
    }
    trial_.restore_input();
    const WarmHeap warm;
    const std::vector<double> seconds = medians_of(turns, pace);
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      entrants_[i].seconds = seconds[i];
    }
  }

  /// Null if there is none. The copy has no peer.
  const Entrant* fastest(Role role, const Peer* peer, int most_threads) const {
    const Entrant* best = nullptr;
    for (const Entrant& entrant : entrants_) {
      if (entrant.role == role && entrant.peer == peer && entrant.threads <= most_threads &&
          (best == nullptr || entrant.seconds < best->seconds)) {
        best = &entrant;
      }
    }
    return best;
  }

  std::vector<Entrant> rivals_of(const Entrant& ours) const {
    std::vector<Entrant> rivals;
    for (const Peer& peer : peers) {
      if (const Entrant* rival = fastest(Role::Rival, &peer, ours.threads)) {
        rivals.push_back(*rival);
      }
    }
    return rivals;
  }

  void record(const Entrant& ours, const std::vector<Entrant>& rivals, double ratio_to_best) {
    const auto score = [&](const Goal& goal, double ratio) {
      bench_.report.record(goal, case_, ours.threads, ratio);
    };
    for (const Entrant& rival : rivals) {
      if (effort_ == Effort::Estimate && rival.peer->target > 0) {
        score({fmt::format("estimate, to {}", rival.peer->name), Goal::Rule::MeanAtLeast,
               rival.peer->target},
              rival.seconds / ours.seconds);
      }
    }
    if (effort_ == Effort::Measure && group_.goal) {
      score(*group_.goal, ratio_to_best);
      if (case_.operation != Operation::Convolution) {
        score({"measure: any one case, to the best peer", Goal::Rule::EachAtLeast, 0.8},
              ratio_to_best);
      }
    }
  }

  std::string speeds_of(const Entrant& ours, const std::vector<Entrant>& rivals) {
    std::string text = fmt::format("weir {:5.1f}", case_.gflop() / ours.seconds);
    if (rivals.empty()) {
      return text;
    }
    for (const Entrant& rival : rivals) {
      text += fmt::format("  {} {:5.1f}", rival.peer->name, case_.gflop() / rival.seconds);
    }
    const Entrant& best = *std::ranges::min_element(rivals, {}, &Entrant::seconds);
    if (ours.role == Role::Planned) {
      record(ours, rivals, best.seconds / ours.seconds);
    }
    return text + fmt::format("  = {:.2f} x {:<5}", best.seconds / ours.seconds, best.peer->name);
  }

  std::string errors_of(const Entrant& ours, const std::vector<Entrant>& rivals) {
    const auto fftw = std::ranges::find_if(
        rivals, [](const Entrant& rival) { return rival.peer->name.starts_with("fftw"); });
    return fftw == rivals.end() || ours.role != Role::Planned
               ? fmt::format("error {:.1e}", ours.error)
               : compare_errors(bench_.report, effort_, case_, ours.threads, ours.error,
                                fftw->error);
  }

  void report(const Entrant& ours) {
    const std::vector<Entrant> rivals = rivals_of(ours);
    const std::string speeds = speeds_of(ours, rivals);
    const double peak = peak_of(bench_, ours.threads) * (case_.is_single() ? 2 : 1);
    const double copy = fastest(Role::Copy, nullptr, ours.threads)->seconds;
    const bool explains = bench_.settings.explains || ours.role == Role::Scheduled;
    fmt::print("{} {:<8}  {}  peak {:3.0f}%  copy {:3.0f}%  {}{}\n", label_of(case_, ours.threads),
               name_of(effort_), speeds, 100 * case_.gflop() / ours.seconds / peak,
               100 * copy / ours.seconds, errors_of(ours, rivals),
               explains ? "  " + one_line(ours.solver.schedule) : "");
  }

  Bench& bench_;
  const Group& group_;
  const Case& case_;
  const Trial& trial_;
  Effort effort_;
  std::vector<Entrant> entrants_;
};

} // namespace

std::vector<std::string> peer_names() {
  std::vector<std::string> names(peers.size());
  std::ranges::transform(peers, names.begin(), &Peer::name);
  return names;
}

void time_runs(Bench& bench, const Group& group, const Case& tested) {
  const Trial trial(tested);
  // A kernel is compiled in one way, whatever the effort.
  const std::vector<Effort> efforts = tested.operation == Operation::Convolution
                                          ? std::vector{Effort::Measure}
                                          : bench.settings.efforts;
  for (const Effort effort : efforts) {
    Race(bench, group, tested, trial, effort).run();
  }
}

} // namespace weir::bench
