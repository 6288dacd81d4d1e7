#include "driver/pipeline.hpp"

#include "ir/format/json.hpp"
#include "ir/validate.hpp"
#include "runtime/compile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace weir::driver {
namespace {

constexpr std::array<TargetInfo, 6> known_targets{{{"cpu", Target::Cpu},
                                                   {"interp", Target::Interpreter},
                                                   {"cuda", std::nullopt},
                                                   {"hip", std::nullopt},
                                                   {"cuda-sim", std::nullopt},
                                                   {"hip-sim", std::nullopt}}};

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

} // namespace

std::span<const TargetInfo> targets() {
  return known_targets;
}

Target target_named(std::string_view name) {
  const auto* found = std::ranges::find(known_targets, name, &TargetInfo::name);
  if (found == known_targets.end()) {
    throw ir::InputError(fmt::format("there is no target {}; use cpu or interp", name));
  }
  if (!found->target) {
    throw ir::InputError(
        fmt::format("the target {} is not built into this Weir; use cpu or interp", name));
  }
  return *found->target;
}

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
  return codegen::generate_cpp(schedule(program, options).program,
                               {options.machine, name, options.checked});
}

Kernel compile(const ir::Program& program, const Options& options) {
  if (options.target == Target::Interpreter) {
    return {program, interpreting_engine(schedule(program, options).program)};
  }
  const auto generate_hosted = [&] {
    return runtime::Generated{
        codegen::generate_hosted_cpp(schedule(program, options).program,
                                     {.machine = options.machine, .checked = options.checked})};
  };
  const runtime::Compiled compiled =
      runtime::compile_cached(cache_key(program, options), options.machine, generate_hosted);
  return {program, native_engine(compiled.module)};
}

} // namespace weir::driver
