#include "ir/format/json.hpp"
#include "ir/format/text.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>

namespace weir::tools {

std::string inspect_command(const Request& request) {
  if (request.format != "text" && request.format != "json") {
    throw ir::InputError(fmt::format(
        "the format {} is not available in this Weir; use text or json", request.format));
  }
  const driver::Source source = source_of(request);
  const ir::Program program =
      driver::schedule(driver::build_graph(source), options_of(request, source, ByDefault::Leave))
          .program;
  std::string text = request.format == "json" ? inspect_json(program) : inspect_text(program);
  if (request.output.empty()) {
    return text;
  }
  write_files(request, {{request.output, std::move(text)}});
  return "";
}

} // namespace weir::tools
