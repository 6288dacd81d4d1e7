// What a run has found: ratios gathered under their targets, and whatever failed.
#pragma once

#include "bench/fft/case.hpp"

namespace weir::bench {

struct Goal {
  enum class Rule : std::uint8_t { MeanAtLeast, EachAtLeast, EachAtMost };

  std::string title;
  Rule rule = Rule::MeanAtLeast;
  double target = 1;

  bool operator==(const Goal&) const = default;
};

class Report {
public:
  void record(const Goal& goal, const Case& tested, int threads, double ratio);
  /// A failure is printed and counted, and the run goes on.
  void attempt(const std::string& what, const std::function<void()>& action);
  /// Something that the figures should not be read without.
  void note(const std::string& text);

  /// A Markdown table of geometric means, and the notes.
  void print() const;
  bool has_failed() const { return failures_ > 0; }

private:
  struct Score {
    Case tested;
    int threads;
    double ratio;
  };

  static void print_row(const Goal& goal, const std::vector<Score>& scores);

  std::vector<std::pair<Goal, std::vector<Score>>> rows_;
  std::vector<std::string> notes_;
  int failures_ = 0;
};

/// "c2c:1024x8:f64 t2", padded to the width of a column.
std::string label_of(const Case& tested, int threads);
/// "measure"
std::string_view name_of(fft::Effort effort);
/// Its steps on one line.
std::string one_line(const transforms::Schedule& schedule);

/// Records our error as a multiple of FFTW's, and gives both as text.
std::string compare_errors(Report& report, fft::Effort effort, const Case& tested, int threads,
                           double ours, double fftws);

} // namespace weir::bench
