// The `weir` command: its options, and the exit status for each kind of error.
#include "driver/failure.hpp"
#include "fft/request.hpp"
#include "tools/commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace weir::tools {
namespace {

enum ExitStatus : std::uint8_t { Success = 0, BadInput = 1, BadUsage = 2, Bug = 70 };

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "weir " WEIR_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Environment: OMP_NUM_THREADS, WEIR_CACHE_DIR, WEIR_CACHE_MIB, NO_COLOR.\n"
        "Exit status: 1 for a fault in the input, 2 for wrong usage, 70 for a bug in Weir.");
    add_run();
    add_bench();
    add_profile();
    add_tune();
    add_compile();
    add_transform();
    add_inspect();
    add_fft();
    add_info_and_cache();
  }

  /// Gives what to print.
  std::string execute(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return app_.help();
    } catch (const CLI::CallForVersion& version) {
      return fmt::format("{}\n", version.what());
    } catch (const CLI::ParseError& error) {
      if (!app_.get_subcommands().empty()) {
        throw UsageError(error.what());
      }
    }
    if (command_ == nullptr) {
      const std::vector<std::string> words = app_.remaining();
      throw UsageError(fmt::format(
          "{}give a command: run, bench, profile, tune, compile, transform, inspect, fft, info or "
          "cache",
          words.empty() ? "" : fmt::format("'{}' is unknown; ", words.front())));
    }
    return command_(request_);
  }

private:
  static inline const std::vector<std::string> all_formats{"text", "json", "dot", "svg", "html"};

  using Command = std::string (*)(const Request&);

  CLI::App* add(const std::string& name, const std::string& summary, Command command) {
    return app_.add_subcommand(name, summary)->callback([this, command] { command_ = command; });
  }

  /// A command that takes a FILE, and with it the shared options.
  CLI::App* add_for_file(const std::string& name, const std::string& summary, Command command) {
    CLI::App* parser = add(name, summary, command);
    parser->add_option("FILE", request_.file, "A kernel (k.py, or k.py:name) or a graph (k.json)")
        ->required();
    add_machine_options(*parser);
    parser->add_option("-D", request_.definitions, "Fix a size when compiling")
        ->type_name("N=64")
        ->allow_extra_args(false);
    add_steps(*parser, "--schedule", StepsOption::Kind::Schedule, "The steps to apply")
        ->type_name("auto|none|PATH");
    parser->add_flag("--unchecked", request_.unchecked, "Drop the run-time checks of indices");
    return parser;
  }

  void add_machine_options(CLI::App& parser) {
    std::vector<std::string> targets;
    for (const driver::TargetInfo& target : driver::targets()) {
      targets.emplace_back(target.name);
    }
    parser.add_option("--target", request_.target, "Where to run; by default cpu")
        ->check(CLI::IsMember(targets));
    parser.add_option("--arch", request_.arch,
                      "native (the default), x86-64-v3, sm_90, gfx90a, ...");
  }

  /// Steps apply in the order of the command line, whichever option gives them.
  CLI::Option* add_steps(CLI::App& parser, const std::string& flag, StepsOption::Kind kind,
                         const std::string& help) {
    const auto record = [this, kind](const std::string& value) {
      request_.steps.push_back({kind, value});
    };
    return parser.add_option_function<std::string>(flag, record, help)->trigger_on_parse();
  }

  /// An empty path, as from an unset variable, must not pass for none.
  static CLI::Option* add_path(CLI::App& parser, const std::string& flag, std::string& path,
                               const std::string& help) {
    return parser.add_option(flag, path, help)->check([](const std::string& given) {
      return given.empty() ? "the path is empty" : "";
    });
  }

  CLI::Option* add_output(CLI::App& parser, const std::string& flag, const std::string& help) {
    return add_path(parser, flag, request_.output, help);
  }

  /// Without `--format`, an output whose extension is one of the formats has that format.
  void add_format(CLI::App& parser, const std::vector<std::string>& formats) {
    const CLI::Option* given =
        parser
            .add_option("--format", request_.format, "By default the output's extension, or text")
            ->check(CLI::IsMember(formats));
    add_output(parser, "-o,--output", "Write to this file");
    parser.parse_complete_callback([this, given, formats] {
      for (const std::string& format : all_formats) {
        if (given->empty() && request_.output.ends_with('.' + format)) {
          if (std::ranges::count(formats, format) == 0) {
            throw UsageError(fmt::format("this command has no format {}; choose {}", format,
                                         fmt::join(formats, ", ")));
          }
          request_.format = format;
        }
      }
    });
  }

  /// A command that calls a kernel.
  CLI::App* add_for_call(const std::string& name, const std::string& summary, Command command) {
    CLI::App* parser = add_for_file(name, summary, command);
    parser->add_option("ARGUMENTS", request_.assignments, "NAME=VALUE or NAME=file.npy");
    parser->add_flag("--random", request_.random, "Fill missing inputs with seeded random data");
    return parser;
  }

  void add_check(CLI::App& parser) {
    parser.add_flag("--check", request_.check, "Compare the outputs with the interpreter's");
  }

  void add_seconds(CLI::App& parser, std::string_view purpose, double by_default) {
    parser.preparse_callback([this, by_default](std::size_t) { request_.seconds = by_default; });
    parser
        .add_option("--seconds", request_.seconds,
                    fmt::format("How long to {} for; by default {:g}", purpose, by_default))
        ->check(CLI::Range(0.0, 86400.0));
  }

  void add_run() {
    CLI::App* parser = add_for_call("run", "Run a kernel, and print a summary", run_command);
    add_check(*parser);
    add_output(*parser, "--out", "Write the outputs here, as NAME.npy")->type_name("DIR");
  }

  void add_bench() {
    CLI::App* parser = add_for_call("bench", "Time a kernel", bench_command);
    add_check(*parser);
    add_seconds(*parser, "time", 1);
  }

  void add_profile() {
    CLI::App* parser =
        add_for_call("profile", "Time each map, and say what holds it back", profile_command);
    add_check(*parser);
    add_seconds(*parser, "time", 1);
    add_format(*parser, {"text", "json", "html"});
  }

  void add_tune() {
    CLI::App* parser = add_for_call("tune", "Search for a faster schedule", tune_command);
    add_seconds(*parser, "search", 60);
    add_output(*parser, "-o,--output", "Write the schedule to this file");
  }

  void add_compile() {
    CLI::App* parser =
        add_for_file("compile", "Write a graph, or code and its C header", compile_command);
    add_output(*parser, "-o,--output", "OUT.json, OUT.cpp, OUT.cu, OUT.hip or OUT.so")->required();
    parser->add_option("--name", request_.name, "The exported name");
  }

  void add_transform() {
    CLI::App* parser =
        add_for_file("transform", "Apply steps, and print them as a schedule", transform_command);
    add_steps(*parser, "--apply", StepsOption::Kind::Step, "A step, such as 'Auto()'")
        ->type_name("STEP");
    parser->add_flag("--list", request_.list, "Print the steps that would apply next");
    add_output(*parser, "-o,--output", "Write the graph to OUT.json");
  }

  void add_inspect() {
    CLI::App* parser = add_for_file(
        "inspect", "Show the graph, with footprints, bytes and operations", inspect_command);
    add_format(*parser, all_formats);
  }

  void add_fft() {
    CLI::App* parser = add("fft", "Transform an array, as scipy.fft would", fft_command);
    FftOptions& given = request_.fft;
    parser->add_option("IN", request_.file, "IN.npy")->required();
    add_output(*parser, "-o,--output", "Write the result to OUT.npy");
    parser->add_option("--kind", given.kind, "By default c2c; c2r is the inverse of r2c")
        ->check(CLI::IsMember(fft::kind_words()));
    parser
        ->add_option_function<std::string>(
            "--axes",
            [&given](const std::string& list) { given.axes = parse_integers("--axes", list); },
            "By default the last; r2c and c2r halve the last one listed")
        ->type_name("0,1");
    parser->add_flag("--inverse", given.inverse, "As ifftn, idctn or idstn");
    parser->add_option("--norm", given.norm, "By default backward")
        ->check(CLI::IsMember(fft::norm_words()));
    parser
        ->add_option_function<std::string>(
            "--length",
            [&given](const std::string& text) { given.length = parse_integer("--length", text); },
            "The length of c2r's real axis; by default the even one")
        ->type_name("N");
    CLI::Option* effort = parser->add_option("--effort", given.effort, "By default estimate")
                              ->check(CLI::IsMember(fft::effort_words()));
    parser->add_flag("--explain", given.explain, "Print the plan's schedule");
    add_path(*parser, "--export-plan", given.export_plan, "Write the plan to this file");
    add_path(*parser, "--import-plan", given.import_plan, "Follow the plan in this file")
        ->excludes(effort);
    add_machine_options(*parser);
  }

  void add_info_and_cache() {
    add_machine_options(*add("info", "Show the targets and tools found", info_command));
    CLI::App* cache = add("cache", "Show the size of the cache, or clear it", cache_command);
    cache->add_subcommand("clear", "Remove every entry")->callback([this] {
      request_.clear = true;
    });
    cache->add_flag("--clear", request_.clear, "The same as the subcommand");
  }

  CLI::App app_{"Weir compiles numerical kernels, written in a subset of Python.", "weir"};
  Request request_;
  Command command_ = nullptr;
};

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return isatty(STDERR_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

int report(ExitStatus status, std::string text) {
  constexpr std::string_view label = "error:";
  if (const std::size_t at = text.find(label); at != std::string::npos && wants_colour()) {
    text.replace(at, label.size(), fmt::format("\033[1;31m{}\033[0m", label));
  }
  text += '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
  return status;
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw ir::InputError("cannot write to standard output: " +
                         std::generic_category().message(errno));
  }
}

int execute(int argc, const char* const* argv) {
  try {
    print(CommandLine().execute(argc, argv));
    return Success;
  } catch (const UsageError& error) {
    return report(BadUsage, fmt::format("error: {}\nSee weir --help.", error.what()));
  } catch (...) {
    const driver::Failure failure = driver::current_failure();
    return report(failure.is_bug ? Bug : BadInput, failure.text);
  }
}

} // namespace
} // namespace weir::tools

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN); // a limit on the size of files is then an error like a full disk
  return weir::tools::execute(argc, argv);
}
