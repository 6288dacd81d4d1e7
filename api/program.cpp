#include "api/program.hpp"

#include "api/status.hpp"
#include "driver/pipeline.hpp"
#include "ir/format/json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::api {
namespace {

using Replay = weir_program::Replay;

weir_program* new_program(driver::Source source, transforms::Schedule pending = {},
                          std::optional<Replay> before_auto = {}) {
  std::optional<ir::Program> graph;
  if (driver::open_parameters(source).empty()) {
    graph = driver::build_graph(source);
  }
  return new weir_program{std::move(source), std::move(graph), std::move(pending),
                          std::move(before_auto)};
}

/// If there is none yet, the front end says which parameter lacks its annotation.
ir::Program graph_of(const weir_program& program) {
  return program.graph
             ? *program.graph
             : driver::schedule(driver::build_graph(program.source), {.schedule = program.pending})
                   .program;
}

weir_program* fix(const weir_program& program, std::span<const weir_size> sizes) {
  driver::Source source = program.source;
  for (const auto& [name, value] : sizes) {
    const std::int64_t fixed =
        source.sizes.emplace(required(name, "a size's name"), value).first->second;
    if (fixed != value) {
      throw ir::InputError(fmt::format("size {} is already fixed at {}", name, fixed));
    }
  }
  std::optional<Replay> before_auto = program.before_auto;
  if (before_auto) {
    before_auto->source.sizes.insert(source.sizes.begin(), source.sizes.end());
  }
  return new_program(std::move(source), program.pending, std::move(before_auto));
}

std::optional<Replay> replay_after(const weir_program& program, const transforms::Schedule& steps) {
  if (!program.before_auto && std::ranges::count(steps, "Auto", &transforms::Call::step) == 0) {
    return std::nullopt;
  }
  Replay replay = program.before_auto.value_or(Replay{program.source, {}});
  replay.steps.insert(replay.steps.end(), steps.begin(), steps.end());
  return replay;
}

weir_program* apply(const weir_program& program, const char* text) {
  const transforms::Schedule steps = transforms::parse_schedule({"<steps>", text});
  if (program.graph && !steps.empty()) {
    return new_program({driver::schedule(*program.graph, {.schedule = steps}).program}, {},
                       replay_after(program, steps));
  }
  transforms::Schedule pending = program.pending;
  pending.insert(pending.end(), steps.begin(), steps.end());
  return new weir_program{program.source, program.graph, std::move(pending), program.before_auto};
}

} // namespace
} // namespace weir::api

using namespace weir;
using api::produce;
using api::required;

weir_status* weir_program_parse(const char* source, const char* entry, weir_program** program) {
  return produce(program, [&] {
    return api::new_program(driver::source_of({"<source>", required(source, "the source")},
                                              entry == nullptr ? "" : entry));
  });
}

weir_status* weir_program_load(const char* path, weir_program** program) {
  return produce(program,
                 [&] { return api::new_program(driver::load_source(required(path, "the path"))); });
}

weir_status* weir_program_fix(const weir_program* program, const weir_size* sizes, size_t count,
                              weir_program** fixed) {
  return produce(fixed, [&] {
    return api::fix(*required(program, "the program"),
                    {count == 0 ? sizes : required(sizes, "the list of sizes"), count});
  });
}

weir_status* weir_program_apply(const weir_program* program, const char* steps,
                                weir_program** changed) {
  return produce(changed, [&] {
    return api::apply(*required(program, "the program"), required(steps, "the schedule"));
  });
}

weir_status* weir_program_steps(const weir_program* program, char** steps) {
  return produce(steps, [&] {
    const ir::Program graph = api::graph_of(*required(program, "the program"));
    return api::duplicate(to_string(transforms::applicable(graph)));
  });
}

weir_status* weir_program_to_json(const weir_program* program, char** json) {
  return produce(json, [&] {
    return api::duplicate(saved_json(api::graph_of(*required(program, "the program"))));
  });
}

void weir_program_free(weir_program* program) {
  delete program;
}
