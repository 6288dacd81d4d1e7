// What this machine offers, and what the cache holds.
#include "runtime/cache.hpp"
#include "runtime/toolchain.hpp"
#include "tools/commands.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("  {:<17}{}\n", label, text);
}

std::string describe(const runtime::Tool& tool) {
  return tool.found ? tool.detail : "missing: " + tool.detail;
}

std::string describe(const runtime::CacheUsage& usage) {
  return fmt::format("{} {}, {} bytes", usage.entries, usage.entries == 1 ? "entry" : "entries",
                     usage.bytes);
}

std::string availability(const driver::TargetInfo& target, const runtime::Toolchain& tools) {
  if (!target.target) {
    return "missing: not built into this Weir";
  }
  if (target.target == driver::Target::Cpu && !tools.jit.found && !tools.system_compiler.found) {
    return "missing: there is neither a JIT nor a system compiler";
  }
  return "available";
}

} // namespace

std::string info_command(const Request& request) {
  const ir::Machine machine = runtime::describe_machine(request.arch);
  const runtime::Toolchain tools = runtime::describe_toolchain();
  std::string text = "weir " WEIR_VERSION "\nTargets\n";
  for (const driver::TargetInfo& target : driver::targets()) {
    text += row(target.name, availability(target, tools));
  }
  text += "CPU\n" + row("arch", machine.arch);
  text += row("vectors", fmt::format("{} registers of {} bits{}", machine.vector_registers,
                                     8 * machine.vector_bytes, machine.has_fma ? ", FMA" : ""));
  text += row("caches", fmt::format("L1 {} KiB, L2 {} KiB, L3 {} KiB", machine.l1_bytes >> 10,
                                    machine.l2_bytes >> 10, machine.l3_bytes >> 10));
  text += row("threads", fmt::to_string(tools.threads));
  text += "Tools\n" + row("JIT", describe(tools.jit));
  text += row("system compiler", describe(tools.system_compiler));
  text += row("OpenMP", describe(tools.openmp));
  return text + "Cache\n  " + cache_command(request);
}

std::string cache_command(const Request& request) {
  const std::string folder = runtime::cache_folder().string();
  if (folder.empty()) {
    return "there is no cache, since neither WEIR_CACHE_DIR nor HOME is set\n";
  }
  return request.clear ? fmt::format("{}: removed {}\n", folder, describe(runtime::clear_cache()))
                       : fmt::format("{}: {}\n", folder, describe(runtime::cache_usage()));
}

} // namespace weir::tools
