#include "driver/pipeline.hpp"

#include "ir/format/json.hpp"
#include "ir/validate.hpp"
#include "runtime/compile.hpp"

#include <fmt/format.h>

namespace weir::driver {
namespace {

/// The source is part of the key because the code quotes it in its error messages.
std::string cache_key(const ir::Program& program, const Options& options) {
  const ir::SourceFile source = program.source ? *program.source : ir::SourceFile{};
  std::string key = options.checked ? "checked" : "unchecked";
  for (const std::string& part :
       {ir::to_json(program), source.name, source.text, to_string(options.schedule)}) {
    key += fmt::format("\n{}:", part.size());
    key += part;
  }
  return key;
}

codegen::Options codegen_options(const Options& options, const std::string& name = {}) {
  return {options.machine, name, options.checked};
}

Kernel compile_for_cpu(const ir::Program& program, const Options& options) {
  const auto generate_hosted = [&] {
    return runtime::Generated{
        codegen::generate_hosted_cpp(schedule(program, options).program, codegen_options(options))};
  };
  const runtime::Compiled compiled =
      runtime::compile_cached(cache_key(program, options), options.machine, generate_hosted);
  return {program, native_engine(compiled.module)};
}

/// The device's code is the note of the host's, so that the cache holds both or neither.
Kernel compile_for_gpu(const ir::Program& program, const Options& options, const ir::Gpu& gpu) {
  const std::shared_ptr<Device> device = open_device(options.target, gpu);
  const auto generate_hosted = [&] {
    const codegen::HostedGpuCode code =
        codegen::generate_hosted_gpu(schedule(program, options).program, codegen_options(options));
    return runtime::Generated{code.host, device->compile(code.device)};
  };
  const std::string key = fmt::format("{} {} {}\n{}", info_of(options.target).name, gpu.arch,
                                      device->compiler(), cache_key(program, options));
  const runtime::Compiled compiled = runtime::compile_cached(key, options.machine, generate_hosted);
  return {program, gpu_engine(program, options.checked, compiled.module, device, compiled.note),
          device};
}

} // namespace

transforms::Schedule automatic_schedule() {
  return {transforms::Call{"Auto"}};
}

transforms::Scheduled schedule(const ir::Program& program, const Options& options) {
  if (options.schedule.empty()) {
    return {program};
  }
  transforms::Scheduled scheduled = transforms::apply(program, options.schedule, options.machine);
  try {
    ir::validate(scheduled.program);
  } catch (const ir::InputError& error) {
    throw ir::InternalError(fmt::format("a step made an invalid graph: {}\nThe steps were:\n{}",
                                        error.what(), to_string(scheduled.schedule)));
  }
  return scheduled;
}

codegen::Code generate(const ir::Program& program, const Options& options,
                       const std::string& name) {
  const auto generator = options.machine.gpu ? codegen::generate_gpu : codegen::generate_cpp;
  return generator(schedule(program, options).program, codegen_options(options, name));
}

Kernel compile(const ir::Program& program, const Options& options) {
  if (options.target == Target::Interpreter) {
    return {program, interpreting_engine(schedule(program, options).program)};
  }
  const std::optional<ir::Gpu>& gpu = options.machine.gpu;
  ir::ensure(gpu.has_value() == info_of(options.target).platform.has_value(),
             "the machine has a GPU just where the target has");
  return gpu ? compile_for_gpu(program, options, *gpu) : compile_for_cpu(program, options);
}

} // namespace weir::driver
