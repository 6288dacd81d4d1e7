// The memory that a plan and a run take, tables included, as a multiple of the data.
#include "bench/fft/groups.hpp"
#include "bench/fft/heap.hpp"
#include "bench/fft/trial.hpp"
#include "transforms/dft/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::bench {
namespace {

double copies_needed(const Library& library, const Trial& trial, int threads) {
  const Job job = trial.job(threads);
  Solver solver;
  const std::int64_t peak = peak_heap_of([&] {
    solver = library.plan(job);
    solver.run();
  });
  trial.error_of(solver, threads);
  return static_cast<double>(peak) /
         static_cast<double>(std::max(job.tested.input_bytes(), job.tested.output_bytes()));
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
      const double copies = copies_needed(ours, trial, threads);
      const bool is_exempt = uses_bluestein(schedule);
      if (!is_exempt) {
        bench.report.record(
            {fmt::format("{}: workspace, to the data", name_of(effort)), Goal::Rule::EachAtMost, 1},
            tested, threads, copies);
      }
      fmt::print("{} {:<8}  workspace {:.3f} x the data{}  fftw-estimate {:.3f}{}\n",
                 label_of(tested, threads), name_of(effort), copies,
                 is_exempt ? ", by Bluestein" : "",
                 copies_needed(open_fftw_estimate(), trial, threads),
                 bench.settings.explains ? "  " + one_line(schedule) : "");
    }
  }
}

} // namespace weir::bench
