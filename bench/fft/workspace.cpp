// The memory that it takes to make a plan, and then to run it.
#include "bench/fft/groups.hpp"
#include "bench/fft/heap.hpp"
#include "bench/fft/trial.hpp"
#include "transforms/dft/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::bench {
namespace {

/// As multiples of the larger of the input and the output.
struct Memory {
  /// The most in use while planning, which is mostly tables.
  double planning;
  double workspace;
};

Memory memory_needed(const Library& library, const Trial& trial, int threads) {
  const Job job = trial.job(threads);
  const auto copies_for = [&](const std::function<void()>& work) {
    return static_cast<double>(peak_heap_of(work)) /
           static_cast<double>(std::max(job.tested.input_bytes(), job.tested.output_bytes()));
  };
  Solver solver;
  const double planning = copies_for([&] { solver = library.plan(job); });
  const double workspace = copies_for(solver.run);
  trial.error_of(solver, threads);
  return {planning, workspace};
}

bool uses_bluestein(const transforms::Schedule& schedule) {
  return std::ranges::any_of(schedule, [](const transforms::Call& call) {
    return transforms::dft::recipe_of(call).detour == transforms::dft::Detour::Bluestein;
  });
}

} // namespace

void measure_workspace(Bench& bench, const Group&, const Case& tested) {
  const Trial trial(tested);
  for (const fft::Effort effort : bench.settings.efforts) {
    for (const int threads : bench.settings.threads) {
      omp_set_num_threads(threads);
      // This plan does the searching and the compiling, so that the next one does not.
      const Library ours = open_weir(effort);
      const transforms::Schedule schedule = ours.plan(trial.job(threads)).schedule;
      const Memory needed = memory_needed(ours, trial, threads);
      const Memory fftws = memory_needed(open_fftw_estimate(), trial, threads);
      const bool is_exempt = uses_bluestein(schedule);
      if (!is_exempt) {
        bench.report.record(
            {fmt::format("{}: workspace, to the data", name_of(effort)), Goal::Rule::EachAtMost, 1},
            tested, threads, needed.workspace);
      }
      fmt::print("{} {:<8}  workspace {:.2f} and planning {:.2f} x the data{}  "
                 "fftw-estimate {:.2f} and {:.2f}{}\n",
                 label_of(tested, threads), name_of(effort), needed.workspace, needed.planning,
                 is_exempt ? ", by Bluestein" : "", fftws.workspace, fftws.planning,
                 bench.settings.explains ? "  " + one_line(schedule) : "");
    }
  }
}

} // namespace weir::bench
