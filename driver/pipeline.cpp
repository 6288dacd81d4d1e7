#include "driver/pipeline.hpp"

#include "ir/dft.hpp"
#include "ir/format/json.hpp"
#include "ir/specialise.hpp"
#include "ir/validate.hpp"
#include "transforms/fourier/deriving.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace weir::driver {
namespace {

/// The sources are part of the key because the code quotes them in its error messages.
std::string cache_key(const ir::Program& program, const Options& options) {
  std::vector<std::string> parts{ir::to_json(program), to_string(options.schedule)};
  const auto add = [&](const ir::SourceFile& source) {
    parts.insert(parts.end(), {source.name, source.text});
  };
  add(program.source ? *program.source : ir::SourceFile{});
  std::ranges::for_each(options.other_sources, add);
  std::string key = options.checked ? "checked" : "unchecked";
  for (const std::string& part : parts) {
    key += fmt::format("\n{}:", part.size());
    key += part;
  }
  return key;
}

codegen::Options codegen_options(const Options& options, const std::string& name = {}) {
  return {options.machine, name, options.checked};
}

runtime::Compiled compiled(const std::string& key, const Options& options,
                           const std::function<runtime::Generated()>& generate) {
  if (options.cached) {
    return runtime::compile_cached(key, options.machine, generate);
  }
  runtime::Generated text = generate();
  return {runtime::compile(text.source, options.machine), std::move(text.note)};
}

/// Steps that a user has written might be refused once sizes are fixed.
bool may_fix_sides(const Options& options) {
  return options.target == Target::Cpu && is_automatic(options.schedule);
}

/// The note lists the open sides, so that a hit in the cache knows them too.
runtime::Compiled compiled_for_cpu(const ir::Program& program, const Options& options) {
  return compiled(cache_key(program, options), options, [&] {
    const transforms::Scheduled ready = ready_to_lower(program, options);
    return runtime::Generated{codegen::generate_hosted_cpp(ready.program, codegen_options(options)),
                              fmt::to_string(fmt::join(ready.open_sides, "\n"))};
  });
}

Engine cpu_engine_for(const ir::Program& program, const Options& options) {
  const runtime::Compiled general = compiled_for_cpu(program, options);
  if (general.note.empty() || !may_fix_sides(options)) {
    return native_engine(general.module);
  }
  std::vector<std::string> sides;
  for (const auto side : std::views::split(general.note, '\n')) {
    sides.emplace_back(side.begin(), side.end());
  }
  return fixing_short_sides(native_engine(general.module), program, std::move(sides),
                            [options](const ir::Program& fixed) {
                              return native_engine(compiled_for_cpu(fixed, options).module);
                            });
}

/// The device's code is the note of the host's, so that the cache holds both or neither.
Engine gpu_engine_for(const ir::Program& program, const Options& options,
                      const std::shared_ptr<Device>& device) {
  const auto generate_hosted = [&] {
    const codegen::HostedGpuCode code = codegen::generate_hosted_gpu(
        ready_to_lower(program, options).program, codegen_options(options));
    return runtime::Generated{code.host, device->compile(code.device)};
  };
  const std::string key =
      fmt::format("{} {} {}\n{}", info_of(options.target).name, options.machine.gpu.value().arch,
                  device->compiler(), cache_key(program, options));
  const runtime::Compiled host = compiled(key, options, generate_hosted);
  return gpu_engine(program, options.checked, host.module, device, host.note);
}

std::shared_ptr<Device> device_for(const Options& options) {
  if (options.target == Target::Interpreter) {
    return nullptr;
  }
  const std::optional<ir::Gpu>& gpu = options.machine.gpu;
  ir::ensure(gpu.has_value() == info_of(options.target).platform.has_value(),
             "the machine has a GPU just where the target has");
  return gpu ? open_device(options.target, *gpu) : nullptr;
}

} // namespace

transforms::Schedule automatic_schedule() {
  return {transforms::Call{"Auto"}};
}

bool is_automatic(const transforms::Schedule& schedule) {
  return to_string(schedule) == to_string(automatic_schedule());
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

transforms::Scheduled ready_to_lower(const ir::Program& program, const Options& options) {
  transforms::Scheduled ready = schedule(program, options);
  ready.program = transforms::fourier::derive_all(ready.program, options.machine);
  return ready;
}

ir::Program as_called(const ir::Program& program, const Options& options,
                      std::span<const View> arguments) {
  const Signature signature = signature_of(program, options.passed_sizes);
  const ir::Environment given = infer_symbols(signature, {arguments.begin(), arguments.end()});
  ir::Substitution lengths;
  for (const ir::Expr& symbol : ir::length_symbols(program)) {
    lengths.emplace(symbol.name(), ir::constant(evaluate_known(symbol, given)));
  }
  ir::Program fixed = lengths.empty() ? program : ir::specialise(program, lengths);
  if (!may_fix_sides(options)) {
    return fixed;
  }
  const ir::Substitution sides = short_sides(signature, Binding(signature, arguments).sizes(),
                                             schedule(fixed, options).open_sides);
  return sides.empty() ? fixed : ir::specialise(fixed, sides);
}

codegen::Code generate(const ir::Program& program, const Options& options,
                       const std::string& name) {
  const auto generator = options.machine.gpu ? codegen::generate_gpu : codegen::generate_cpp;
  return generator(ready_to_lower(program, options).program, codegen_options(options, name));
}

Kernel compile(const ir::Program& program, const Options& options) {
  const std::shared_ptr<Device> device = device_for(options);
  const EngineBuilder build = [options, device](const ir::Program& fixed) {
    if (options.target == Target::Interpreter) {
      return interpreting_engine(schedule(fixed, options).program);
    }
    return device ? gpu_engine_for(fixed, options, device) : cpu_engine_for(fixed, options);
  };
  const std::vector<ir::Expr> open = ir::length_symbols(program);
  return {program, open.empty() ? build(program) : specialising_engine(program, open, build),
          device, options.passed_sizes};
}

Kernel kernel_of(const ir::Program& program, const Options& options, const runtime::Module& host,
                 const std::shared_ptr<Device>& device, const std::string& device_source) {
  return {program,
          device
              ? gpu_engine(program, options.checked, host, device, device->compile(device_source))
              : native_engine(host),
          device, options.passed_sizes};
}

} // namespace weir::driver
