#include "bench/fft/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weir::bench {

void Report::record(const Goal& goal, const Case& tested, int threads, double ratio) {
  auto row = std::ranges::find(rows_, goal, &decltype(rows_)::value_type::first);
  if (row == rows_.end()) {
    row = rows_.insert(row, {goal, {}});
  }
  row->second.push_back({tested, threads, ratio});
}

void Report::attempt(const std::string& what, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    ++failures_;
    fmt::print("FAILED: {}: {}\n", what, error.what());
  }
  std::fflush(stdout);
}

void Report::note(const std::string& text) {
  if (std::ranges::count(notes_, text) == 0) {
    notes_.push_back(text);
  }
}

void Report::print_row(const Goal& goal, const std::vector<Score>& scores) {
  const auto mean_where = [&](const auto& counts) {
    double logarithms = 0;
    int count = 0;
    for (const Score& score : scores) {
      if (counts(score)) {
        logarithms += std::log(score.ratio);
        ++count;
      }
    }
    return std::exp(logarithms / count);
  };
  const auto part = [&](ir::Type precision, bool is_threaded) {
    const double mean = mean_where([&](const Score& score) {
      return score.tested.precision == precision && (score.threads > 1) == is_threaded;
    });
    return std::isnan(mean) ? "-" : fmt::format("{:.2f}", mean);
  };
  const double mean = mean_where([](const Score&) { return true; });
  const bool is_ceiling = goal.rule == Goal::Rule::EachAtMost;
  const bool is_of_mean = goal.rule == Goal::Rule::MeanAtLeast;
  const auto misses = [&](double ratio) {
    return is_ceiling ? ratio > goal.target : ratio < goal.target;
  };
  const Score worst = is_ceiling ? std::ranges::max(scores, {}, &Score::ratio)
                                 : std::ranges::min(scores, {}, &Score::ratio);
  const std::string outcome =
      !misses(is_of_mean ? mean : worst.ratio) ? "met"
      : is_of_mean
          ? "MISSED"
          : fmt::format("MISSED by {}", std::ranges::count_if(scores, misses, &Score::ratio));
  fmt::print("| {} | {} | {} / {} | {} / {} | {:.2f} | {:.2f}, {} t{} | {} {} {} | {} |\n",
             goal.title, scores.size(), part(ir::Type::Float64, false),
             part(ir::Type::Float64, true), part(ir::Type::Float32, false),
             part(ir::Type::Float32, true), mean, worst.ratio, name_of(worst.tested), worst.threads,
             is_of_mean ? "mean" : "each", is_ceiling ? "≤" : "≥", goal.target, outcome);
}

void Report::print() const {
  if (!rows_.empty()) {
    fmt::print(
        "\n| Ratios | Cases | f64, 1 thread / more | f32 | Mean | Worst | Target | Verdict |\n"
        "|---|---|---|---|---|---|---|---|\n");
  }
  for (const auto& [goal, scores] : rows_) {
    print_row(goal, scores);
  }
  if (!notes_.empty()) {
    fmt::print("\n{}\n", fmt::join(notes_, "\n"));
  }
  if (has_failed()) {
    fmt::print("\nFAILED: {} in all, which the figures leave out.\n", failures_);
  }
}

std::string label_of(const Case& tested, int threads) {
  return fmt::format("{:<21} t{}", name_of(tested), threads);
}

std::string_view name_of(fft::Effort effort) {
  return effort == fft::Effort::Measure ? "measure" : "estimate";
}

std::string one_line(const transforms::Schedule& schedule) {
  std::vector<std::string> steps(schedule.size());
  std::ranges::transform(schedule, steps.begin(),
                         [](const transforms::Call& call) { return to_string(call); });
  return fmt::format("{}", fmt::join(steps, "; "));
}

std::string compare_errors(Report& report, fft::Effort effort, const Case& tested, int threads,
                           double ours, double fftws) {
  // The shortest transforms can be exact.
  const double floor = 0.01 * (tested.is_single() ? std::numeric_limits<float>::epsilon()
                                                  : std::numeric_limits<double>::epsilon());
  const double ratio = std::max(ours, floor) / std::max(fftws, floor);
  const Goal goal{fmt::format("{}: error, to FFTW's", name_of(effort)), Goal::Rule::EachAtMost,
                  1.5};
  report.record(goal, tested, threads, ratio);
  return fmt::format("error {:.1e}, {:.2f} of fftw's", ours, ratio);
}

} // namespace weir::bench
