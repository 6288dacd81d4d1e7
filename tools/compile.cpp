#include "runtime/compile.hpp"
#include "ir/format/json.hpp"
#include "ir/validate.hpp"
#include "runtime/gpu_compiler.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

/// The target that a source file's extension stands for.
std::optional<driver::Target> implied_target(const std::string& extension) {
  static const std::map<std::string, driver::Target> targets{
      {".cpp", driver::Target::Cpu}, {".cu", driver::Target::Cuda}, {".hip", driver::Target::Hip}};
  const auto found = targets.find(extension);
  return found == targets.end() ? std::nullopt : std::optional(found->second);
}

/// The request, with the target that its output needs.
Request with_target(Request request, const std::string& extension) {
  const std::optional<driver::Target> implied = implied_target(extension);
  if (!implied && extension != ".json" && extension != ".so") {
    throw UsageError(
        fmt::format("cannot tell what to write to {}; end it in .json, .cpp, .cu, .hip or .so",
                    request.output));
  }
  const driver::TargetInfo& given = driver::info_of(target_of(request));
  if (extension != ".json" && given.target == driver::Target::Interpreter) {
    throw UsageError("the interpreter has no code to write; use --target cpu, or write a .json");
  }
  if (extension == ".so" && given.is_simulated) {
    throw UsageError("a simulator runs only inside Weir; for a library, use --target cuda or hip");
  }
  if (implied) {
    const driver::TargetInfo& needed = driver::info_of(*implied);
    if (!request.target.empty() && given.platform != needed.platform) {
      throw UsageError(fmt::format("a {} file is for the target {}, but --target is {}", extension,
                                   needed.name, given.name));
    }
    request.target = needed.name;
  }
  return request;
}

std::string build_library(const std::string& source, const ir::Machine& machine) {
  return machine.gpu ? runtime::build_gpu_library(source, *machine.gpu)
                     : runtime::build_shared_library(source, machine);
}

} // namespace

std::string compile_command(const Request& request) {
  const std::filesystem::path path = request.output;
  const std::string extension = path.extension().string();
  const Request targeted = with_target(request, extension);
  const driver::Source source = source_of(request);
  const driver::Options options = options_of(targeted, source, ByDefault::Optimise);
  const ir::Program program = driver::build_graph(source);
  if (extension == ".json") {
    ir::Program graph = driver::schedule(program, options).program;
    graph.name = request.name.empty() ? graph.name : request.name;
    ir::validate(graph);
    write_files(request, {{path, ir::to_json(graph)}});
    return "";
  }
  const codegen::Code code = driver::generate(program, options, request.name);
  write_files(request, {{path, extension == ".so" ? build_library(code.source, options.machine)
                                                  : code.source},
                        {std::filesystem::path(path).replace_extension(".h"), code.header}});
  return "";
}

} // namespace weir::tools
