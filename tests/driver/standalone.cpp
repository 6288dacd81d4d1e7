#include "tests/driver/standalone.hpp"

#include "codegen/cuda/spellings.hpp"
#include "driver/pipeline.hpp"
#include "runtime/gpu/toolkit.hpp"
#include "runtime/system_compiler.hpp"
#include "tests/support/targets.hpp"

#include <fmt/format.h>

#include <cstring>
#include <sstream>
#include <utility>

namespace weir::test {
namespace {

using runtime::gpu::Device;
using runtime::gpu::Stream;

enum Result : std::uint8_t { Success, OutOfMemory, Failure };

/// Stands for the platform's header. Each function is a pointer, which `connect` sets.
constexpr std::string_view runtime_header = R"(
enum {gpu}Error_t : unsigned char {{ {gpu}Success, {out_of_memory} }};
enum {gpu}MemcpyKind {{ {gpu}MemcpyDefault }};
typedef struct Stream* {gpu}Stream_t;
struct dim3 {{ unsigned x; dim3(unsigned count) : x(count) {{}} }};
extern "C" {{
{gpu}Error_t (*{gpu}Malloc)(void**, unsigned long);
{gpu}Error_t (*{gpu}Free)(void*);
{gpu}Error_t (*{gpu}MemsetAsync)(void*, int, unsigned long, {gpu}Stream_t);
{gpu}Error_t (*{gpu}MemcpyAsync)(void*, const void*, unsigned long, {gpu}MemcpyKind, {gpu}Stream_t);
{gpu}Error_t (*{gpu}LaunchKernel)(const void*, dim3, dim3, void**, unsigned long, {gpu}Stream_t);
{gpu}Error_t (*{gpu}StreamSynchronize)({gpu}Stream_t);
{gpu}Error_t (*{gpu}GetLastError)();
const char* (*{gpu}GetErrorString)({gpu}Error_t);
}}
)";

/// A C interface has nowhere else to keep this.
struct Simulation {
  Device* device = nullptr;
  std::unique_ptr<runtime::gpu::Kernels> kernels;
  RuntimeRecord record;
  std::string failure;
} simulation;

Result on(Stream stream, const auto& work) {
  simulation.record.streams.insert(stream);
  try {
    work(*simulation.device);
    return Success;
  } catch (const std::exception& error) {
    simulation.failure = error.what();
    return Failure;
  }
}

Result allocate(void** memory, std::size_t bytes) {
  *memory = simulation.device->allocate(bytes);
  simulation.record.live_allocations += *memory != nullptr ? 1 : 0;
  return *memory != nullptr ? Success : OutOfMemory;
}

Result release(void* memory) {
  simulation.device->release(memory);
  --simulation.record.live_allocations;
  return Success;
}

Result fill(void* memory, int byte, std::size_t bytes, Stream stream) {
  return on(stream, [&](Device& device) {
    device.copy_in(memory, std::string(bytes, static_cast<char>(byte)).data(), bytes, stream);
  });
}

Result copy(void* to, const void* from, std::size_t bytes, int /*kind*/, Stream stream) {
  return on(stream, [&](Device& device) {
    std::vector<std::byte> between(bytes);
    device.copy_out(between.data(), from, bytes, stream);
    if (device.holds(to)) {
      device.copy_in(to, between.data(), bytes, stream);
    } else {
      std::memcpy(to, between.data(), bytes);
    }
  });
}

Result launch(const char* name, unsigned blocks, unsigned threads, void** arguments,
              std::size_t /*shared_bytes*/, Stream stream) {
  return on(stream, [&](Device& device) {
    device.launch({simulation.kernels->find(name), blocks, threads, arguments}, stream);
  });
}

Result wait(Stream stream) {
  return on(stream, [](Device&) { ++simulation.record.waits; });
}

void connect(const runtime::Module& module, std::string_view prefix) {
  const auto set = [&]<class Function>(std::string_view name, Function* function) {
    *static_cast<Function**>(module.symbol(fmt::format("{}{}", prefix, name))) = function;
  };
  set("Malloc", allocate);
  set("Free", release);
  set("MemsetAsync", fill);
  set("MemcpyAsync", copy);
  set("LaunchKernel", launch);
  set("StreamSynchronize", wait);
  set("GetLastError", +[] { return Success; });
  set("GetErrorString", +[](Result) { return simulation.failure.c_str(); });
}

/// The file without its #include, and with a string that holds its name in place of each kernel.
std::string host_part(const std::string& file) {
  std::string part;
  bool is_device_code = false;
  std::istringstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    is_device_code &= line != "} // namespace kernels";
    if (line.starts_with("static __global__")) {
      const std::size_t name = line.find(") ") + 2;
      part += fmt::format("const char {0}[] = \"{0}\";\n",
                          line.substr(name, line.find('(', name) - name));
    } else if (!is_device_code && !line.starts_with("#include")) {
      part += line + '\n';
    }
    is_device_code |= line == "namespace kernels {";
  }
  return part;
}

runtime::Module build(const ir::Program& program, const ir::Machine& machine, Device& device) {
  const driver::Options options{target_for(machine), machine, driver::automatic_schedule()};
  const std::string file = driver::generate(program, options).source;
  if (!driver::info_of(options.target).is_simulated) {
    return runtime::system_compiler::load(runtime::build_gpu_library(file, *machine.gpu));
  }
  const codegen::HostedGpuCode hosted =
      codegen::generate_hosted_gpu(driver::schedule(program, options).program, {machine});
  simulation = {&device, device.load(device.compile(hosted.device)), {}, {}};

  const codegen::cuda::Spellings& spellings = codegen::cuda::spellings_of(*machine.gpu);
  const std::string header = fmt::format(runtime_header, fmt::arg("gpu", spellings.prefix),
                                         fmt::arg("out_of_memory", spellings.out_of_memory));
  runtime::Module module = runtime::system_compiler::load(
      runtime::system_compiler::compile(header + host_part(file), {"-std=c++17", "-fPIC"}));
  connect(module, spellings.prefix);
  return module;
}

} // namespace

Standalone::Standalone(const ir::Program& program, const ir::Machine& machine)
    : device_(driver::open_device(target_for(machine), *machine.gpu)),
      module_(build(program, machine, *device_)) {}

Standalone::~Standalone() {
  for (void* memory : arrays_) {
    device_->release(memory);
  }
  simulation = {};
}

RuntimeRecord Standalone::take_record() {
  return std::exchange(simulation.record, {{}, 0, simulation.record.live_allocations});
}

} // namespace weir::test
