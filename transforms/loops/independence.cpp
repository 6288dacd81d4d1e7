#include "transforms/loops/independence.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/exposed.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/loops/update.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The containers through which iterations may depend on each other.
std::vector<std::string> shared_containers(const ir::Cursor& loop) {
  const ir::Context context = loop.context();
  const std::string& index = loop_at(loop).index;
  std::vector<std::string> shared;
  for (const std::string& name : ir::written_containers(loop_at(loop).body)) {
    const auto accesses = ir::accesses(context, std::span(&loop.node(), 1), name);
    if (ir::dependence(context, accesses, accesses, ir::lt(ir::symbol(index), ir::primed(index)))
            .possible()) {
      shared.push_back(name);
    }
  }
  return shared;
}

/// Whether no value of the container enters or leaves an iteration.
bool is_scratch(const ir::Cursor& loop, const std::string& name) {
  const auto is_inside = [&](const ir::Cursor& use) {
    return std::ranges::count(loops_around(use), &loop_at(loop),
                              [](const ir::Cursor& outer) { return &loop_at(outer); }) != 0;
  };
  return ir::find_scope(loop.program(), name) &&
         std::ranges::all_of(ir::find_uses(loop.program(), name), is_inside) &&
         !reads_first(loop.context().inside(loop.node()), loop_at(loop).body, name);
}

ir::Program privatised(const ir::Cursor& cursor, const std::string& name) {
  const Local local = require_local(cursor.program(), name);
  const ir::Program without = undeclare(local);
  const ir::Cursor moved = require_loop(without, loop_at(cursor).index);
  ir::Loop loop = loop_at(moved);
  loop.body.locals.push_back(local.container);
  return replace_loop(moved, std::move(loop));
}

ir::Program reducing(const ir::Cursor& cursor, const std::string& name) {
  ir::Loop loop = loop_at(cursor);
  loop.body = with_updates(loop.body, name);
  return replace_loop(cursor, std::move(loop));
}

ir::Program with_map(ir::Program program, const std::string& index) {
  if (ir::escapes(loop_at(require_loop(program, index)).body)) {
    refuse("a break or return leaves {}", index);
  }
  const std::vector<std::string> shared = shared_containers(require_loop(program, index));
  for (const std::string& name : shared) {
    const ir::Cursor cursor = require_loop(program, index);
    program = is_scratch(cursor, name) ? privatised(cursor, name) : reducing(cursor, name);
  }
  const ir::Cursor cursor = require_loop(program, index);
  const ir::Dependence carried =
      shared.empty() ? ir::Dependence{} : ir::carried_dependence(cursor.context(), cursor.node());
  if (carried.possible()) {
    refuse("{} {} a dependence: {}", index,
           carried.answer == ir::Dependence::Answer::Yes ? "carries" : "may carry",
           carried.description);
  }
  ir::Loop loop = loop_at(cursor);
  loop.is_map = true;
  return replace_loop(cursor, std::move(loop));
}

} // namespace

ir::Program with_maps(ir::Program program, const std::vector<std::string>& loops) {
  std::vector<std::string> sequential;
  for (const ir::Cursor& cursor : require_loops(program, loops)) {
    if (!loop_at(cursor).is_map) {
      sequential.push_back(loop_at(cursor).index);
    }
  }
  for (const std::string& index : sequential) {
    program = with_map(std::move(program), index);
  }
  return program;
}

} // namespace weir::transforms
