// The error of `estimate` over many sizes. The races report that of the plans which they time.
#include "bench/fft/groups.hpp"
#include "bench/fft/trial.hpp"

#include <fmt/format.h>

namespace weir::bench {

void measure_error(Bench& bench, const Group&, const Case& tested) {
  constexpr double worth_showing = 1.25;
  const Trial trial(tested);
  const Solver solver = open_weir(fft::Effort::Estimate).plan(trial.job(1));
  const double ours = trial.error_of(solver, 1);
  const double fftws = trial.error_of(open_fftw_estimate().plan(trial.job(1)), 1);
  const std::string text =
      compare_errors(bench.report, fft::Effort::Estimate, tested, 1, ours, fftws);
  if (bench.settings.explains || ours > worth_showing * fftws) {
    fmt::print("{} estimate  {}  {}\n", label_of(tested, 1), text, one_line(solver.schedule));
  }
  bench.report.note(
      fmt::format("Without --explain, the accuracy group lists only errors above {} times FFTW's.",
                  worth_showing));
}

} // namespace weir::bench
