#include "transforms/steps/promote_transient.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

namespace weir::transforms {
namespace {

/// The nodes between the temporary's declaration and the body of `at`, innermost first.
std::vector<ir::Cursor> scopes_between(const Local& local, const ir::Cursor& at) {
  std::vector<ir::Cursor> scopes;
  for (auto scope = local.scope.parent(); scope; scope = scope->parent()) {
    if (same_node(*scope, at)) {
      if (scopes.empty()) {
        refuse("{} is declared in {} already", local.container.name, loop_at(at).index);
      }
      return scopes;
    }
    scopes.push_back(*scope);
  }
  refuse("{} is not declared inside {}", local.container.name, loop_at(at).index);
}

/// An extent that is large enough for every run of the scopes.
ir::Expr widest(ir::Expr extent, const Local& local, const std::vector<ir::Cursor>& scopes) {
  const ir::Expr declared = extent;
  for (const ir::Cursor& scope : scopes) {
    const std::optional<std::string> name = ir::declared_name(scope.node());
    if (!name || !ir::mentions(extent, *name)) {
      continue;
    }
    if (const auto most = ir::constant_maximum(local.scope.context(), declared)) {
      return *most;
    }
    if (scope.node().as<ir::Loop>() == nullptr) {
      refuse("the shape of {} depends on data, through {}", local.container.name, *name);
    }
    extent = greatest(extent, std::span(&loop_at(scope), 1));
  }
  return extent;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"temporary"}, {"at"});
  const Local local = require_local(program, arguments.name("temporary"));
  const ir::Cursor at = require_loop(program, arguments.name("at"));
  const std::vector<ir::Cursor> scopes = scopes_between(local, at);

  ir::Container promoted = local.container;
  const ir::Context context = at.context().inside(at.node());
  for (ir::Expr& extent : promoted.shape) {
    extent = ir::simplify(context, ir::maximum(widest(extent, local, scopes), 0));
  }
  std::set<std::string> sharing;
  for (const ir::Cursor& scope : scopes) {
    sharing.insert(ir::declared_name(scope.node()).value_or(""));
  }
  const ir::Program undeclared = undeclare(local);
  return edit_nest(require_loop(undeclared, loop_at(at).index), [&](ir::Loop& loop) {
    if (sharing.contains(loop.index)) {
      demote(loop, fmt::format("its iterations would share {}", promoted.name));
    } else if (loop.index == loop_at(at).index) {
      loop.body.locals.push_back(promoted);
    }
  });
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const std::vector<ir::Cursor> outer = loops_around(cursor);
    for (const ir::Container& local : loop_at(cursor).body.locals) {
      if (!outer.empty() && !local.shape.empty()) {
        calls.push_back({"PromoteTransient", {local.name}, {{"at", loop_at(outer.back()).index}}});
      }
    }
  }
  return calls;
}

} // namespace

const Step promote_transient{"PromoteTransient", "PromoteTransient(TEMPORARY, at=LOOP)",
                             "Declares a temporary in an outer loop, for its inner loops to reuse.",
                             run, candidates};

} // namespace weir::transforms
