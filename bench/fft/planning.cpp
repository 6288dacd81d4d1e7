// How long it takes to make a plan, by rule and by search.
#include "bench/fft/groups.hpp"
#include "bench/fft/trial.hpp"
#include "runtime/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace weir::bench {
namespace {

constexpr auto cache_variable = "WEIR_CACHE_DIR";
/// FFTW's search may take this multiple of ours. By then it has lost.
constexpr double patience = 1.25;

/// It counts what the first run takes more than later ones, where a library may fill its tables.
double seconds_to_plan(const Library& library, const Trial& trial) {
  Solver solver;
  const double planning = seconds_of([&] { solver = library.plan(trial.job(1)); });
  const double first = seconds_of(solver.run);
  const double later = std::min(seconds_of(solver.run), seconds_of(solver.run));
  trial.error_of(solver, 1);
  return planning + std::max(first - later, 0.0);
}

} // namespace

ColdCache::ColdCache()
    : before_(runtime::environment(cache_variable)),
      folder_(std::filesystem::temp_directory_path() / "weir-bench-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) {
    throw ir::InputError(fmt::format("cannot make the folder '{}'", folder_));
  }
  ::setenv(cache_variable, folder_.c_str(), 1);
}

ColdCache::~ColdCache() {
  ::setenv(cache_variable, before_.c_str(), 1);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void time_planning(Bench& bench, const Group&, const Case& tested) {
  const Trial trial(tested);
  // Neither pays here for starting up, or for code that has left the caches.
  const Trial warm_up({tested.operation, {18}, 1, tested.precision});
  const auto time = [&](const Library& library) {
    seconds_to_plan(library, warm_up);
    return seconds_to_plan(library, trial);
  };
  const double ours = time(open_weir(fft::Effort::Estimate));
  const double fftws = time(open_fftw_estimate());
  bench.report.record({"estimate: time to plan, to FFTW's", Goal::Rule::EachAtMost, 5}, tested, 1,
                      ours / fftws);
  fmt::print("{} planning  weir {:7.0f} µs  fftw-estimate {:7.0f} µs  = {:.2f} x\n",
             label_of(tested, 1), 1e6 * ours, 1e6 * fftws, ours / fftws);
}

void time_search(Bench& bench, const Group&, const Case& tested) {
  const Trial trial(tested);
  for (const int threads : bench.settings.threads) {
    const ColdCache cold;
    const auto search = [&](const Library& library) {
      Solver solver;
      omp_set_num_threads(threads);
      const double seconds = seconds_of([&] { solver = library.plan(trial.job(threads)); });
      trial.error_of(solver, threads);
      return seconds;
    };
    const double ours = search(open_weir(fft::Effort::Measure));
    const double fftws = search(open_fftw_patient(patience * ours));
    bench.report.record({"measure: time to search, to FFTW_PATIENT's", Goal::Rule::EachAtMost, 1},
                        tested, threads, ours / fftws);
    fmt::print("{} search    weir {:6.1f} s  fftw-patient {:6.1f} s{}\n", label_of(tested, threads),
               ours, fftws, fftws >= patience * ours ? ", stopped unfinished" : "");
    std::fflush(stdout);
  }
  bench.report.note(fmt::format("FFTW_PATIENT was stopped at {} times Weir's search, so the ratios "
                                "of search times are upper bounds.",
                                patience));
}

} // namespace weir::bench
