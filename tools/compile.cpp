#include "runtime/compile.hpp"
#include "ir/format/json.hpp"
#include "ir/validate.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

void check_extension(const Request& request, const std::string& extension) {
  if (extension == ".cu" || extension == ".hip") {
    driver::target_named(extension == ".cu" ? "cuda" : "hip");
  }
  if (extension != ".json" && extension != ".cpp" && extension != ".so") {
    throw UsageError(fmt::format("cannot tell what to write to {}; end it in .json, .cpp or .so",
                                 request.output));
  }
  if (extension != ".json" && request.target == "interp") {
    throw UsageError("the interpreter has no code to write; use --target cpu, or write a .json");
  }
}

} // namespace

std::string compile_command(const Request& request) {
  const std::filesystem::path path = request.output;
  const std::string extension = path.extension().string();
  check_extension(request, extension);
  const driver::Source source = source_of(request);
  const driver::Options options = options_of(request, source, ByDefault::Optimise);
  const ir::Program program = driver::build_graph(source);
  if (extension == ".json") {
    ir::Program graph = driver::schedule(program, options).program;
    graph.name = request.name.empty() ? graph.name : request.name;
    ir::validate(graph);
    write_files(request, {{path, ir::to_json(graph)}});
    return "";
  }
  const codegen::Code code = driver::generate(program, options, request.name);
  write_files(request, {{path, extension == ".so"
                                   ? runtime::build_shared_library(code.source, options.machine)
                                   : code.source},
                        {std::filesystem::path(path).replace_extension(".h"), code.header}});
  return "";
}

} // namespace weir::tools
