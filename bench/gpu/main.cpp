// Times kernels on an NVIDIA GPU beside a device copy and cuBLAS, and prints a Markdown table.
#include "bench/gpu/cuda.hpp"
#include "bench/gpu/problem.hpp"
#include "bench/verdict.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <fstream>
#include <optional>
#include <sstream>

namespace weir::bench {
namespace {

constexpr double copy_target = 0.85;
constexpr double product_target = 0.8;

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
  return tested.peer == Peer::Copy ? title : title + (tested.is_fixed ? " fixed" : " symbolic");
}

bool has_words(const std::string& title, const std::string& filter) {
  std::istringstream words(filter);
  return std::all_of(std::istream_iterator<std::string>(words), {}, [&](const std::string& word) {
    return title.find(word) != std::string::npos;
  });
}

std::vector<Case> chosen_cases(const Request& request) {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [&](const Case& tested) {
    const auto chooses = [&](const std::string& text) { return has_words(title_of(tested), text); };
    return !request.filters.empty() && std::ranges::none_of(request.filters, chooses);
  });
  if (cases.empty()) {
    throw std::runtime_error("error: no case has those words in its name");
  }
  for (Case& tested : cases) {
    for (auto& [name, size] : tested.sizes) {
      size = std::max<std::int64_t>(size / request.shrink, 3);
    }
  }
  return cases;
}

std::string text_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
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

  void compare(const Case& tested) {
    Problem problem(tested, random_, request_.target);
    const Program program = program_of(tested, tested.type);
    std::vector<Entrant> entrants;
    const auto enter = [&](const std::string& title, const std::string& steps) {
      attempt(title, [&] {
        const Kernel kernel = program.apply(steps).compile({.target = request_.target});
        const Solver solver = solver_of(kernel.on(cuda_ ? cuda_->stream() : nullptr));
        problem.check(solver, "the result");
        entrants.push_back({title, solver});
      });
    };
    enter(title_of(tested), "");
    for (const std::string& path : request_.schedules) {
      enter(fmt::format("{}, {}", title_of(tested), path), text_of(path));
    }
    if (cuda_) {
      race(*cuda_, tested.peer, problem, entrants);
      return;
    }
    for (const Entrant& entrant : entrants) {
      fmt::print("{}: right, and not timed\n", entrant.title);
    }
  }

  static void race(const Cuda& cuda, Peer peer, Problem& problem,
                   const std::vector<Entrant>& entrants) {
    const bool is_copy = peer == Peer::Copy;
    const Solver rival = [&](const Operands& arrays) {
      is_copy ? cuda.copy() : cuda.multiply(arrays[0], arrays[1], arrays[2]);
    };
    if (!is_copy) {
      problem.check(rival, "cuBLAS");
    }
    std::vector<Work> contenders{[&](std::size_t call) { rival(problem.operands(call)); }};
    for (const Entrant& entrant : entrants) {
      contenders.emplace_back([&](std::size_t call) { entrant.solver(problem.operands(call)); });
    }
    const std::vector<double> seconds = cuda.race(contenders);

    const double work = 1e-9 * (is_copy ? problem.bytes() : problem.operations());
    const double peer_rate = (is_copy ? 2e-9 * Cuda::copied_bytes : work) / seconds.front();
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      const double rate = work / seconds[i + 1];
      fmt::print("| {} | {:.1f} µs | {:.0f} {} | {:.0f}, {} | {} |\n", entrants[i].title,
                 1e6 * seconds[i + 1], rate, is_copy ? "GB/s" : "GFLOP/s", peer_rate,
                 is_copy ? "copy" : "cuBLAS",
                 verdict(rate / peer_rate, is_copy ? copy_target : product_target));
    }
  }

  Request request_;
  RandomReals random_;
  std::optional<Cuda> cuda_;
  bool has_failed_ = false;
};

int run(const Request& request) {
  const std::vector<Case> cases = chosen_cases(request);
  Benchmark benchmark(request, reals_needed(std::ranges::max(cases, {}, reals_needed)));
  for (const Case& tested : cases) {
    benchmark.run(tested);
  }
  fmt::print("\nThe targets are {} of the copy and {} of cuBLAS.\n", copy_target, product_target);
  return benchmark.has_failed() ? 1 : 0;
}

} // namespace
} // namespace weir::bench

int main(int argc, char** argv) try {
  weir::bench::Request request;
  CLI::App app("Times kernels under Auto() on a GPU, beside a device copy and cuBLAS.");
  app.add_option("FILTER", request.filters, "Only the cases with these words, as in 'dft fixed'");
  app.add_option("--schedule", request.schedules, "Time this schedule too; may be repeated")
      ->check(CLI::ExistingFile)
      ->allow_extra_args(false);
  app.add_option("--target", request.target, "On any but cuda, only check the results");
  app.add_option("--shrink", request.shrink, "Divide every size by this")
      ->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  return weir::bench::run(request);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
