#include "fft/plan_file.hpp"
#include "fft/request.hpp"
#include "runtime/npy.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <cstdio>

namespace weir::tools {
namespace {

/// One line, rewritten on a terminal, and ended whatever becomes of the search.
class Progress {
public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { std::fputs(is_open_ ? "\n" : "", stderr); }

  void show(int done, int total) {
    is_open_ = isatty(STDERR_FILENO) != 0;
    std::fprintf(stderr, "%ssearching: timed %d of up to %d plans%s", is_open_ ? "\r" : "", done,
                 total, is_open_ ? "\033[K" : "\n");
  }

private:
  bool is_open_ = false;
};

void check_outputs(const Request& request) {
  const std::string& plan_path = request.fft.export_plan;
  if (request.output.empty() && plan_path.empty() && !request.fft.explain) {
    throw UsageError("give -o OUT.npy, or else --explain or --export-plan to plan only");
  }
  if (!plan_path.empty() && !request.output.empty() && is_same_place(plan_path, request.output)) {
    throw UsageError("-o and --export-plan name the same file");
  }
  for (const std::filesystem::path path : {request.output, plan_path}) {
    protect_inputs(request, path);
    std::error_code missing;
    if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), missing)) {
      throw ir::InputError(fmt::format("cannot write {}: there is no folder {}", path.string(),
                                       path.parent_path().string()));
    }
  }
}

ir::Array converted(ir::Array array, ir::Type type) {
  if (array.type == type) {
    return array;
  }
  ir::Array result = ir::Array::zeros(type, array.shape, "the converted input");
  const std::int64_t size = array.size();
  for (std::int64_t offset = 0; offset < size; ++offset) {
    result.set(offset, array.get(offset));
  }
  return result;
}

fft::Planned plan_for(const fft::Problem& problem, const Request& request) {
  Progress progress;
  const fft::Options options{.effort = fft::effort_named(request.fft.effort),
                             .target = target_of(request),
                             .machine = driver::machine_for(target_of(request), request.arch),
                             .progress = [&](int done, int total) { progress.show(done, total); }};
  const std::string& path = request.fft.import_plan;
  if (path.empty()) {
    return make_plan(problem, options);
  }
  const std::string text = runtime::read_file(path, fft::most_plan_file_bytes + 1);
  try {
    return make_plan(problem, options, text);
  } catch (const ir::InputError& error) {
    throw ir::InputError(fmt::format("cannot import '{}': {}", path, error.message()));
  }
}

} // namespace

std::string fft_command(const Request& request) {
  check_outputs(request);
  const FftOptions& given = request.fft;
  const fft::Kind kind = fft::kind_named(given.kind);
  ir::Array input = runtime::read_npy(request.file);
  const fft::Translation translation = fft::translate({.shape = input.shape,
                                                       .type = fft::working_type(input.type, kind),
                                                       .axes = given.axes,
                                                       .kind = kind,
                                                       .inverse = given.inverse,
                                                       .norm = fft::norm_named(given.norm),
                                                       .real_length = given.length});
  const auto [plan, saved] = plan_for(translation.problem, request);

  std::vector<runtime::PendingFile> files;
  if (!request.output.empty()) {
    input = converted(std::move(input), translation.input.type);
    ir::Array output =
        ir::Array::zeros(translation.output.type, translation.output.shape, "the output");
    plan.run({.input = input.data.data(), .output = output.data.data()});
    files.push_back(runtime::prepare_npy(request.output, output));
  }
  if (!given.export_plan.empty()) {
    files.push_back({given.export_plan, {fft::write_plans({&saved, 1})}});
  }
  commit(files);
  return given.explain ? to_string(plan.schedule()) : "";
}

} // namespace weir::tools
