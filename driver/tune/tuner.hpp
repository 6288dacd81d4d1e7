// Finds a fast schedule for one call, by compiling, checking and timing variations of the
// optimiser's.
#pragma once

#include "driver/pipeline.hpp"
#include "driver/workload.hpp"

namespace weir::driver {

/// What became of the candidates. Those that no other count takes gave the right result in time.
struct TuneCounts {
  int tried = 0;
  /// Or to get the memory for its temporaries.
  int failed_to_compile = 0;
  int too_slow = 0;
  /// The result differs, but rounding or an order that the program leaves open may be the cause.
  int unverified = 0;
  int wrong = 0;
};

/// Times are those of one call, unless they are said to be the search's.
struct TuneProgress {
  double elapsed_seconds = 0; // of the search
  double best_seconds = 0;
  double auto_seconds = 0;
  TuneCounts counts{};
};

/// The callbacks run on the caller's thread, and never while a candidate is being timed.
struct TuneSettings {
  double seconds = 60;
  std::function<void(const TuneProgress&)> progress{};
  /// Once it has said so, the search ends with the best so far.
  std::function<bool()> should_stop{};
};

/// A schedule that gives another result than `Auto()`, which is a bug in Weir.
struct WrongResult {
  transforms::Schedule schedule;
  std::string difference;
};

struct Tuned {
  /// Has the optimiser's steps in place of `Auto()`, unless nothing beat an `Auto()` that compiles
  /// again for the sizes of each call.
  transforms::Schedule schedule;
  /// Of one call, from a last race between the two. They are equal if nothing beat `Auto()`.
  double best_seconds = 0;
  double auto_seconds = 0;
  TuneCounts counts{};
  std::vector<WrongResult> wrong_results{};
};

/// The search starts from the options' schedule, or from `Auto()` if they have none, and may change
/// any step. What it finds has to beat `Auto()`. The arguments are only read.
///
/// A simulator's times say nothing of a GPU's, so there the search only checks its candidates, and
/// the answer is the optimiser's. Throws InputError for the interpreter, and whatever compiling and
/// calling the program under `Auto()` throws.
Tuned tune(const ir::Program& program, const Options& options, const Arguments& arguments,
           const TuneSettings& settings = {});

/// The schedule as the text of a file, under a comment that gives its times.
std::string schedule_text(const Tuned& tuned);

/// The wrong results and their schedules, as the message of an InternalError.
std::string describe(std::span<const WrongResult> wrong_results);

} // namespace weir::driver
