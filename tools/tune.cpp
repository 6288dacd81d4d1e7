#include "driver/number.hpp"
#include "driver/tune/tuner.hpp"
#include "tools/call.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace weir::tools {
namespace {

/// While it lives, the first Ctrl-C is only noted. A second one ends the process.
class Interruption {
public:
  Interruption() {
    struct sigaction action{};
    action.sa_handler = [](int) { has_come_ = true; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    ::sigaction(SIGINT, &action, &previous_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { ::sigaction(SIGINT, &previous_, nullptr); }

  static bool has_come() { return has_come_; }

private:
  static inline std::atomic<bool> has_come_ = false;
  struct sigaction previous_{};
};

/// A terminal gets one line that is kept up to date. A log gets one for each gain, and every so
/// often.
class ProgressLine {
public:
  void show(const driver::TuneProgress& now) {
    constexpr double seconds_between_lines = 10;
    if (!is_terminal_ && last_ && now.best_seconds == last_->best_seconds &&
        now.elapsed_seconds < last_->elapsed_seconds + seconds_between_lines) {
      return;
    }
    last_ = now;
    const std::string line =
        fmt::format("{:5.1f} s: {} tried; the best takes {}, {:.2f} x as fast as auto",
                    now.elapsed_seconds, now.counts.tried, driver::duration_text(now.best_seconds),
                    now.auto_seconds / now.best_seconds);
    std::fputs((is_terminal_ ? "\r\033[K" + line : line + "\n").c_str(), stderr);
  }

  void finish() const { std::fputs(is_terminal_ ? "\r\033[K" : "", stderr); }

private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::optional<driver::TuneProgress> last_;
};

std::string summary(const driver::Tuned& tuned, driver::Target target) {
  const driver::TuneCounts& counts = tuned.counts;
  std::string text = fmt::format(
      "  {} candidates: {} failed to compile, {} too slow, {} unverified, {} wrong\n", counts.tried,
      counts.failed_to_compile, counts.too_slow, counts.unverified, counts.wrong);
  if (driver::info_of(target).is_simulated) {
    return text + "  a simulator's times say nothing of a GPU's, so the schedule is auto's\n";
  }
  const std::string automatic = driver::duration_text(tuned.auto_seconds);
  if (tuned.best_seconds >= tuned.auto_seconds) {
    return text + fmt::format("  nothing beat auto, which takes {} per call\n", automatic);
  }
  return text + fmt::format("  {} per call, {:.2f} x as fast as auto ({})\n",
                            driver::duration_text(tuned.best_seconds),
                            tuned.auto_seconds / tuned.best_seconds, automatic);
}

/// Refuses, before the search rather than after it, a file that could not be written.
void check_output(const Request& request) {
  protect_inputs(request, request.output);
  std::error_code ignored;
  if (!std::filesystem::is_other(request.output, ignored)) { // opening a pipe would use it up
    const runtime::PendingFile trial(request.output, {});
  }
}

} // namespace

std::string tune_command(const Request& request) {
  if (!request.output.empty()) {
    check_output(request);
  }
  const Call call = prepare_call(request);
  const Interruption interruption;
  ProgressLine progress;
  const driver::Tuned tuned = driver::tune(
      call.program, call.options, call.arguments,
      {request.seconds, [&](const auto& now) { progress.show(now); }, Interruption::has_come});
  progress.finish();

  const std::string subject = fmt::format("{} ({})", describe(call, request), conditions(call));
  const std::string schedule = fmt::format("# {}\n{}", subject, schedule_text(tuned));
  const std::string report =
      fmt::format("tuned {}{}\n{}", subject, Interruption::has_come() ? ", until interrupted" : "",
                  summary(tuned, call.options.target));
  if (request.output.empty()) {
    std::fputs(report.c_str(), stderr);
  } else {
    write_files(request, {{request.output, schedule}});
  }
  const std::string& printed = request.output.empty() ? schedule : report;
  if (!tuned.wrong_results.empty()) {
    std::fputs(printed.c_str(), stdout); // the best schedule is right, and took long to find
    throw ir::InternalError(describe(tuned.wrong_results));
  }
  return printed;
}

} // namespace weir::tools
