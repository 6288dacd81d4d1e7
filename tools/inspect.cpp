#include "ir/format/json.hpp"
#include "ir/format/text.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"
#include "viewer/page.hpp"
#include "viewer/picture.hpp"

namespace weir::tools {
namespace {

std::string shown(const ir::Program& unscheduled, const driver::Options& options,
                  const std::string& format) {
  if (format == "html") {
    return viewer::to_html(unscheduled, options);
  }
  const std::map<std::string, std::string (*)(const ir::Program&)> writers{
      {"text", ir::inspect_text},
      {"json", ir::inspect_json},
      {"dot", viewer::to_dot},
      {"svg", viewer::to_svg}};
  return writers.at(format)(driver::schedule(unscheduled, options).program);
}

} // namespace

std::string inspect_command(const Request& request) {
  const driver::Source source = source_of(request);
  const ir::Program program = driver::build_graph(source);
  std::string text = shown(program, options_of(request, source, ByDefault::Leave), request.format);
  if (request.output.empty()) {
    return text;
  }
  write_files(request, {{request.output, std::move(text)}});
  return "";
}

} // namespace weir::tools
