#include "transforms/motion/lifetime.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/exposed.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_in_library(const ir::Cursor& cursor) {
  const std::optional<ir::Cursor> parent = cursor.parent();
  return parent && (parent->node().as<ir::Library>() != nullptr || is_in_library(*parent));
}

} // namespace

Lifetime lifetime_of(const ir::Program& program, std::string_view name) {
  const Local local = require_local(program, name);
  std::vector<ir::Cursor> uses = ir::find_uses(program, name);
  if (uses.empty()) {
    refuse("{} is never used", name);
  }
  const auto [first, last] = common_block(uses.front(), uses.back());
  Run run = Run::between(first, last);
  while (run.first.depth() > local.scope.depth() &&
         (is_in_library(run.first) ||
          !exposed_reads(run.first.context(), run.nodes(), name).empty())) {
    run = {run.first.parent().value()};
  }
  return {local.container, run, std::move(uses), run.first.depth() == local.scope.depth()};
}

std::optional<ir::Cursor> first_reader(const Lifetime& lifetime) {
  const auto found = std::ranges::find_if(
      lifetime.uses, [&](const ir::Cursor& use) { return ir::reads(use.node(), lifetime.name()); });
  return found == lifetime.uses.end() ? std::nullopt : std::optional(*found);
}

Schedule for_each_temporary(const ir::Program& program, std::string_view step) {
  Schedule calls;
  for (const ir::Container& local : all_locals(program)) {
    calls.push_back({std::string(step), {local.name}});
  }
  return calls;
}

} // namespace weir::transforms
