// What this machine offers, and what the cache holds.
#include "runtime/cache.hpp"
#include "runtime/gpu/compiler.hpp"
#include "runtime/gpu/real_device.hpp"
#include "runtime/gpu/toolkit.hpp"
#include "runtime/toolchain.hpp"
#include "tools/commands.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

using Platform = ir::Gpu::Platform;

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

std::string gpu_availability(Platform platform) {
  const runtime::Tool device = runtime::gpu::describe_device(platform);
  if (!device.found) {
    return describe(device);
  }
  const runtime::Tool compiler = runtime::gpu::describe_compiler(platform);
  return compiler.found ? "available: " + device.detail : describe(compiler);
}

std::string availability(const driver::TargetInfo& target, const runtime::Toolchain& tools) {
  if (target.target != driver::Target::Interpreter && !tools.jit.found &&
      !tools.system_compiler.found) {
    return "missing: there is neither a JIT nor a system compiler";
  }
  return target.platform && !target.is_simulated ? gpu_availability(*target.platform) : "available";
}

} // namespace

std::string info_command(const Request& request) {
  const ir::Machine machine = driver::machine_for(target_of(request), request.arch);
  const runtime::Toolchain tools = runtime::describe_toolchain();
  std::string text = "weir " WEIR_VERSION "\nTargets\n";
  for (const driver::TargetInfo& target : driver::targets()) {
    text += row(target.name, availability(target, tools));
  }
  if (machine.gpu) {
    text += "GPU\n" + row("arch", machine.gpu->arch);
    text += row("warp", fmt::format("{} threads", machine.gpu->warp));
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
  text += row("MPI", describe(tools.mpi));
  text += row("NVRTC", describe(runtime::gpu::describe_compiler(Platform::Cuda)));
  text += row("hiprtc", describe(runtime::gpu::describe_compiler(Platform::Hip)));
  text += row("nvcc", describe(runtime::describe_gpu_compiler(Platform::Cuda)));
  text += row("hipcc", describe(runtime::describe_gpu_compiler(Platform::Hip)));
  return text + "Cache\n  " + cache_command(request);
}

std::string cache_command(const Request& request) {
  const std::string folder = runtime::cache_folder().string();
  if (folder.empty()) {
    return "there is no cache, since neither WEIR_CACHE_DIR nor HOME is set\n";
  }
  return request.clear
             ? fmt::format("{}: removed {}\n", folder, describe(runtime::clear_cache()))
             : fmt::format("{}: {}, of at most {} MiB\n", folder, describe(runtime::cache_usage()),
                           runtime::cache_limit() >> 20);
}

} // namespace weir::tools
