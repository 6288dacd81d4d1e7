#include "transforms/fourier/deriving.hpp"

#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "transforms/dft/derive.hpp"
#include "transforms/dft/estimate.hpp"
#include "transforms/fourier/fusion.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::transforms::fourier {
namespace {

/// How the user can fix the symbols in a length.
std::string remedy(const ir::Program& program, const ir::Expr& length) {
  std::string options;
  for (const ir::Expr& input : ir::length_symbols(program)) {
    if (!ir::mentions(length, input.name())) {
      continue;
    }
    if (std::ranges::count(program.sizes, input.name()) == 0) {
      return fmt::format("make the parameter {0} a size, and give -D {0}=...", input.name());
    }
    options += fmt::format(" -D {}=...", input.name());
  }
  return options.empty() ? "it may depend only on sizes" : "give" + options;
}

std::int64_t require_length(const ir::Cursor& node) {
  const ir::Expr length = ir::as_dft(node.node()).value().length;
  if (!length.as_integer()) {
    throw Refusal(
        node.node().location(),
        fmt::format("the length of a transform must be fixed when compiling, but is {}; {}",
                    ir::to_string(length), remedy(node.program(), length)));
  }
  if (*length.as_integer() > ir::limits::transform_length) {
    throw Refusal(node.node().location(),
                  fmt::format("the length is {}, and the longest transform has {} points",
                              *length.as_integer(), ir::limits::transform_length));
  }
  return *length.as_integer();
}

/// Where the loops around a transform have the lanes, or a GPU's threads, it is left with one.
ir::Machine left_for(const dft::Lines& lines, const ir::Cursor& place, ir::Machine machine) {
  const auto takes_all = [&](const ir::Cursor& loop) {
    const ir::LoopSchedule& schedule = loop_at(loop).schedule;
    return schedule.width != 1 || (machine.gpu && is_concurrent(schedule.placement) &&
                                   schedule.placement != ir::Placement::Block);
  };
  if (std::ranges::any_of(loops_around(place), takes_all)) {
    machine.gpu.reset();
    machine.vector_bytes = bytes(lines.precision);
  }
  return machine;
}

dft::Recipe estimate(const dft::Lines& lines, const ir::Cursor& place, const ir::Machine& machine) {
  return dft::estimate(lines, left_for(lines, place, machine));
}

/// The last comes first, so that the ones before it can write where it does.
ir::Program derive_last(const ir::Program& program, const ir::Machine& machine) {
  const ir::Cursor node = dft_nodes(program).back();
  return derive(node, target_of(node), machine);
}

/// The setup plays the part of a body, with the real one aside where its names stay taken.
ir::Program derive_setup(ir::Program program, const ir::Machine& machine) {
  const ir::Block body = program.body;
  std::swap(program.setup, program.body);
  while (!dft_nodes(program).empty()) {
    program = derive_last(program, machine);
  }
  const auto& [nodes, locals] = program.setup;
  ir::Block setup{{nodes.begin() + std::ssize(body.nodes), nodes.end()},
                  {locals.begin() + std::ssize(body.locals), locals.end()}};
  ir::append(setup, program.body);
  program.setup = std::move(setup);
  program.body = body;
  return program;
}

/// A transform's code is long, so a few dozen can pass the limit on a program's operations.
void require_within_limit(const ir::Program& program) {
  try {
    if (ir::operations_in(program) > ir::limits::operations) {
      ir::validate(program); // which finds the line
    }
  } catch (const ir::InputError& broken) {
    throw Refusal(broken.where(), broken.message());
  }
}

} // namespace

std::vector<ir::Cursor> dft_nodes(const ir::Program& program) {
  if (!program.body.census().has_dft) {
    return {};
  }
  std::vector<ir::Cursor> nodes = ir::all_nodes(program);
  std::erase_if(nodes, [](const ir::Cursor& cursor) { return !ir::as_dft(cursor.node()); });
  return nodes;
}

std::string target_of(const ir::Cursor& node) {
  return ir::as_dft(node.node()).value().target.name();
}

dft::Recipe recipe_for(const ir::Cursor& node, const ir::Machine& machine) {
  if (require_length(node) < 1) {
    return {.radices = {1}};
  }
  const Fusion fusion = fuse_around(node);
  return estimate(lines_of(fusion.formulas, fusion.place()), fusion.place(), machine);
}

std::vector<dft::Recipe> recipes_for(const ir::Cursor& node, const ir::Machine& machine,
                                     std::size_t most) {
  if (machine.gpu || require_length(node) < 1) {
    return {recipe_for(node, machine)};
  }
  const Fusion fusion = fuse_around(node);
  const dft::Lines lines = lines_of(fusion.formulas, fusion.place());
  return dft::candidates(lines, left_for(lines, fusion.place(), machine), most);
}

ir::Program derive(const ir::Cursor& node, const std::string& stem, const Choice& choice) {
  if (require_length(node) < 1) { // in a branch, where a check has failed first
    return node.replace(node.node().as<ir::Library>()->definition.nodes);
  }
  Fusion fusion = fuse_around(node);
  const dft::Lines lines = lines_of(fusion.formulas, fusion.place());
  const auto* machine = std::get_if<ir::Machine>(&choice);
  const dft::Recipe recipe = machine != nullptr ? estimate(lines, fusion.place(), *machine)
                                                : std::get<dft::Recipe>(choice);
  ir::Block loops = dft::derive(fusion.program, lines, recipe, stem, node.node().location());
  return splice({fusion.place()}, std::move(loops));
}

ir::Program derive_all(ir::Program program, const ir::Machine& machine) {
  if (!program.body.census().has_dft && !program.setup.census().has_dft) {
    return program;
  }
  while (!dft_nodes(program).empty()) {
    program = derive_last(program, machine);
    require_within_limit(program);
  }
  program = derive_setup(std::move(program), machine);
  ir::validate(program);
  return program;
}

} // namespace weir::transforms::fourier
