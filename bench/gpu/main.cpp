// Times kernels on an NVIDIA GPU beside a device copy, cuBLAS and cuFFT, and prints Markdown
// tables.
#include "bench/gpu/cuda.hpp"
#include "bench/gpu/cufft.hpp"
#include "bench/gpu/irregular.hpp"
#include "bench/gpu/problem.hpp"
#include "bench/verdict.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <weir/fft.hpp>

#include <cstdio>
#include <fstream>
#include <optional>
#include <sstream>

namespace weir::bench {
namespace {

struct Goal {
  std::string_view peer;
  double target;
};

Goal goal_of(Peer peer) {
  switch (peer) {
  case Peer::Copy:
    return {"copy", 0.85};
  case Peer::Product:
    return {"cuBLAS", 0.8};
  case Peer::Transform:
    return {"cuFFT", 0.95};
  default:
    return {"cuFFT twice", 1.8};
  }
}

struct Request {
  std::vector<std::string> filters;
  std::vector<std::string> schedules;
  std::string target = "cuda";
  std::int64_t shrink = 1;
};

/// "matmul float32 K=4096 M=4096 N=4096 fixed"
std::string title_of(const Case& tested) {
  std::string title = tested.name + " " + type_name(tested.type);
  for (const auto& [name, size] : tested.sizes) {
    title += fmt::format(" {}={}", name, size);
  }
  return tested.peer == Peer::Product ? title + (tested.is_fixed ? " fixed" : " symbolic") : title;
}

bool has_words(const std::string& title, const std::string& filter) {
  std::istringstream words(filter);
  return std::all_of(std::istream_iterator<std::string>(words), {}, [&](const std::string& word) {
    return title.find(word) != std::string::npos;
  });
}

bool is_chosen(const std::string& title, const Request& request) {
  const auto chooses = [&](const std::string& filter) { return has_words(title, filter); };
  return request.filters.empty() || std::ranges::any_of(request.filters, chooses);
}

std::vector<Case> chosen_cases(const Request& request) {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [&](const Case& tested) { return !is_chosen(title_of(tested), request); });
  for (Case& tested : cases) {
    for (auto& [name, size] : tested.sizes) {
      if (!tested.is_fourier() || name != "N") {
        size = std::max<std::int64_t>(size / request.shrink, 3);
      }
    }
  }
  return cases;
}

std::string text_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// The peer counts with the fastest of these.
std::vector<Solver> rivals_of(const Cuda& cuda, const Case& tested, const Problem& problem) {
  switch (tested.peer) {
  case Peer::Copy:
    return {[&cuda](const Operands&) { cuda.copy(); }};
  case Peer::Product:
    return {[&cuda](const Operands& arrays) { cuda.multiply(arrays[0], arrays[1], arrays[2]); }};
  default:
    return cufft_solvers(cuda, tested, problem.operands(0));
  }
}

class Benchmark {
public:
  Benchmark(Request request, std::size_t reals) : request_(std::move(request)), random_(reals) {
    if (request_.target == "cuda") {
      fmt::print("{}\n\n| Case | Time | Weir | Peer | Ratio |\n|---|---|---|---|---|\n",
                 cuda_.emplace().description());
    }
  }

  /// A failure is reported, and the rest goes on.
  void run(const Case& tested) {
    attempt(title_of(tested), [&] { compare(tested); });
    std::fflush(stdout);
  }

  void run(const IrregularCase& tested) {
    attempt(tested.title, [&] {
      const Trial trial = tested.prepare({request_.target, stream(), request_.shrink});
      if (!cuda_) {
        fmt::print("{}: right, and not timed\n", tested.title);
        return;
      }
      const std::vector<double> seconds =
          cuda_->race({[&](std::size_t) { trial.call(); }, [&](std::size_t) { cuda_->copy(); }});
      const double rate = 1e-9 * trial.bytes / seconds[0];
      const double copy_rate = 2e-9 * Cuda::copied_bytes / seconds[1];
      fmt::print("| {} | {:.1f} µs | {:.0f} GB/s | {:.0f}, copy | {:.2f}, no target |\n",
                 tested.title, 1e6 * seconds[0], rate, copy_rate, rate / copy_rate);
    });
    std::fflush(stdout);
  }

  void print_differences() const {
    if (!differences_.empty()) {
      fmt::print(
          "\n| Case | Largest difference from the CPU, to the root mean square |\n|---|---|\n");
    }
    for (const auto& [title, difference] : differences_) {
      fmt::print("| {} | {:.1e} |\n", title, difference);
    }
  }

  bool has_failed() const { return has_failed_; }

private:
  struct Entrant {
    std::string title;
    Solver solver;
  };

  void attempt(const std::string& title, const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      has_failed_ = true;
      fmt::print("FAILED: {}: {}\n", title, error.what());
    }
  }

  cudaStream_t stream() const { return cuda_ ? cuda_->stream() : nullptr; }

  Solver compile(const Case& tested, const std::string& steps) const {
    const Program program = program_of(tested, tested.type).apply(steps);
    return solver_of(program.compile({.target = request_.target}).on(stream()));
  }

  Solver plan(const Case& tested) const {
    const fft::Plan rows({tested.sizes.at("B"), tested.sizes.at("N")}, tested.type,
                         {.target = request_.target});
    return [queued = rows.on(stream())](const Operands& arrays) { queued(arrays[0], arrays[1]); };
  }

  void compare(const Case& tested) {
    Problem problem(tested, random_, request_.target);
    std::vector<Entrant> entrants;
    const auto enter = [&](const std::string& title, const std::function<Solver()>& make) {
      attempt(title, [&] {
        const Solver solver = make();
        problem.check(solver, "the result");
        entrants.push_back({title, solver});
        if (tested.is_fourier()) {
          differences_.emplace_back(title, problem.difference_from_cpu());
        }
      });
    };
    enter(title_of(tested),
          [&] { return tested.peer == Peer::Transform ? plan(tested) : compile(tested, ""); });
    for (const std::string& path : request_.schedules) {
      enter(fmt::format("{}, {}", title_of(tested), path),
            [&] { return compile(tested, text_of(path)); });
    }
    if (cuda_) {
      race(*cuda_, tested, problem, entrants);
      return;
    }
    for (const Entrant& entrant : entrants) {
      fmt::print("{}: right, and not timed\n", entrant.title);
    }
  }

  static void race(const Cuda& cuda, const Case& tested, Problem& problem,
                   const std::vector<Entrant>& entrants) {
    const bool is_copy = tested.peer == Peer::Copy;
    const Goal goal = goal_of(tested.peer);
    std::vector<Work> contenders;
    const auto add = [&](const Solver& solver) {
      contenders.emplace_back(
          [&problem, solver](std::size_t call) { solver(problem.operands(call)); });
    };
    for (const Entrant& entrant : entrants) {
      add(entrant.solver);
    }
    for (const Solver& rival : rivals_of(cuda, tested, problem)) {
      if (!is_copy) {
        problem.check(rival, std::string(goal.peer));
      }
      add(rival);
    }
    const std::vector<double> seconds = cuda.race(contenders);

    const double work = 1e-9 * (is_copy ? problem.bytes() : problem.operations());
    const double peer_seconds = std::ranges::min(std::span(seconds).subspan(entrants.size()));
    const double peer_rate = (is_copy ? 2e-9 * Cuda::copied_bytes : work) / peer_seconds;
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      const double rate = work / seconds[i];
      fmt::print("| {} | {:.1f} µs | {:.0f} {} | {:.0f}, {} | {} |\n", entrants[i].title,
                 1e6 * seconds[i], rate, is_copy ? "GB/s" : "GFLOP/s", peer_rate, goal.peer,
                 verdict(rate / peer_rate, goal.target));
    }
  }

  Request request_;
  RandomReals random_;
  std::optional<Cuda> cuda_;
  std::vector<std::pair<std::string, double>> differences_;
  bool has_failed_ = false;
};

int run(const Request& request) {
  const std::vector<Case> cases = chosen_cases(request);
  std::vector<IrregularCase> irregular = irregular_cases();
  std::erase_if(irregular, [&](const auto& tested) { return !is_chosen(tested.title, request); });
  if (cases.empty() && irregular.empty()) {
    throw std::runtime_error("error: no case has those words in its name");
  }
  Benchmark benchmark(request,
                      cases.empty() ? 0 : reals_needed(std::ranges::max(cases, {}, reals_needed)));
  for (const Case& tested : cases) {
    benchmark.run(tested);
  }
  for (const IrregularCase& tested : irregular) {
    benchmark.run(tested);
  }
  fmt::print(
      "\nThe targets are {} of the copy, {} of cuBLAS, {} of cuFFT, and {} for a convolution.\n",
      goal_of(Peer::Copy).target, goal_of(Peer::Product).target, goal_of(Peer::Transform).target,
      goal_of(Peer::Convolution).target);
  benchmark.print_differences();
  return benchmark.has_failed() ? 1 : 0;
}

} // namespace
} // namespace weir::bench

int main(int argc, char** argv) try {
  weir::bench::Request request;
  CLI::App app("Times kernels and FFT plans on a GPU, beside a device copy, cuBLAS and cuFFT.");
  app.add_option("FILTER", request.filters, "Only the cases with these words, as in 'dft fixed'");
  app.add_option("--schedule", request.schedules, "Time this schedule too; may be repeated")
      ->check(CLI::ExistingFile)
      ->allow_extra_args(false);
  app.add_option("--target", request.target, "On any but cuda, only check the results");
  app.add_option("--shrink", request.shrink, "Divide every size by this, but for an FFT's length")
      ->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  return weir::bench::run(request);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
