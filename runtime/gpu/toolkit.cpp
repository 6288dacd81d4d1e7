#include "runtime/gpu/toolkit.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"
#include "runtime/process.hpp"
#include "runtime/system_compiler.hpp"

#include <fmt/format.h>

namespace weir::runtime {
namespace {

struct Toolkit {
  const char* compiler;
  const char* variable; // names its folder
  const char* usual_folder;
  const char* extension;
  const char* arch_option;
  const char* position_independent;
};

Toolkit toolkit_of(ir::Gpu::Platform platform) {
  if (platform == ir::Gpu::Platform::Cuda) {
    return {"nvcc", "CUDA_HOME", "/usr/local/cuda", ".cu", "-arch=", "-Xcompiler=-fPIC"};
  }
  return {"hipcc", "ROCM_PATH", "/opt/rocm", ".hip", "--offload-arch=", "-fPIC"};
}

} // namespace

Tool describe_gpu_compiler(ir::Gpu::Platform platform) {
  const Toolkit toolkit = toolkit_of(platform);
  const std::string chosen = environment(toolkit.variable);
  const auto in = [&](std::string_view folder) {
    return fmt::format("{}/bin/{}", folder, toolkit.compiler);
  };
  for (const std::string& name : {chosen.empty() ? "" : in(chosen), std::string(toolkit.compiler),
                                  in(toolkit.usual_folder)}) {
    if (std::string path = find_program(name); !path.empty()) {
      return {true, std::move(path)};
    }
  }
  return {false, fmt::format("found no {}: put it on the PATH, or set {} to its toolkit's folder",
                             toolkit.compiler, toolkit.variable)};
}

std::string build_gpu_library(const std::string& source, const ir::Gpu& gpu) {
  const Toolkit toolkit = toolkit_of(gpu.platform);
  const Tool compiler = describe_gpu_compiler(gpu.platform);
  if (!compiler.found) {
    throw ir::InputError(compiler.detail);
  }
  return system_compiler::compile(
      {{compiler.detail},
       toolkit.extension,
       fmt::format("choose another architecture, or another toolkit in {}", toolkit.variable)},
      source,
      {"-std=c++17", "-O2", "-w", toolkit.position_independent, toolkit.arch_option + gpu.arch});
}

} // namespace weir::runtime
