#include "ir/format/json.hpp"
#include "runtime/files.hpp"
#include "tools/commands.hpp"

#include <fmt/format.h>

namespace weir::tools {

std::string transform_command(const Request& request) {
  if (!request.list && request.steps.empty() && request.output.empty()) {
    throw UsageError("nothing to do; give --list, --apply, --schedule or -o");
  }
  if (!request.output.empty() && !request.output.ends_with(".json")) {
    throw UsageError(fmt::format("transform writes a graph, so {} must end in .json; for code, use "
                                 "weir compile",
                                 request.output));
  }
  const driver::Source source = source_of(request);
  const transforms::Scheduled scheduled =
      driver::schedule(driver::build_graph(source), options_of(request, source, ByDefault::Leave));
  std::string steps =
      to_string(request.list ? transforms::applicable(scheduled.program) : scheduled.schedule);
  if (!request.output.empty()) {
    // This may be the input itself, which is how one edits a graph step by step.
    runtime::write_file(request.output, ir::saved_json(scheduled.program));
  }
  return steps;
}

} // namespace weir::tools
