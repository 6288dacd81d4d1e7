#include "transforms/steps/map_fission.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {
namespace {

/// The block that a loop, or a guard that no statement can change, repeats or protects.
const ir::Block* shell_body(const ir::Node& node) {
  if (const auto* loop = node.as<ir::Loop>()) {
    return &loop->body;
  }
  const auto* guard = node.as<ir::If>();
  return guard != nullptr && guard->condition.is_pure() && guard->otherwise.nodes.empty()
             ? &guard->then
             : nullptr;
}

/// Gives each iteration of the loop its own part of a local, so that it can live outside.
void expand_local(const ir::Context& context, const ir::Node& node, ir::Container& local,
                  ir::Block& statements) {
  const ir::Loop& loop = *node.as<ir::Loop>();
  for (ir::Expr& extent : local.shape) {
    if (ir::mentions(extent, loop.index)) {
      const std::optional<std::int64_t> most = ir::constant_maximum(context.inside(node), extent);
      if (!most) {
        refuse("{} passes between the statements, and its size depends on {}", local.name,
               loop.index);
      }
      extent = std::max<std::int64_t>(*most, 0);
    }
  }
  local.shape.insert(local.shape.begin(),
                     ir::simplify(context, ir::maximum(ir::trip_count(loop), 0)));
  local.storage = ir::Storage::Automatic;
  local.layout = {};
  const ir::Expr number =
      ir::simplify(ir::floor_div(ir::symbol(loop.index) - loop.begin, loop.step));
  statements = ir::rewrite_memlets(statements, local.name, [&](const ir::Expr& memlet) {
    std::vector<ir::Expr> indices = memlet.operands();
    indices.insert(indices.begin(), number);
    return ir::memlet(memlet.name(), memlet.type(), std::move(indices), memlet.location());
  });
}

/// In a sequential loop, no statement may depend on what a later one did in an earlier iteration.
void require_no_backward_dependence(const ir::Context& context, const ir::Loop& loop,
                                    const ir::Block& statements) {
  const ir::Context inside = context.with(ir::fact_of(loop)).declaring(statements.locals);
  const ir::Expr reversed = ir::lt(ir::primed(loop.index), ir::symbol(loop.index));
  std::vector<ir::Access> earlier;
  for (const ir::Node& statement : statements.nodes) {
    std::vector<ir::Access> own = ir::accesses(inside, {&statement, 1});
    std::erase_if(
        own, [&](const ir::Access& access) { return context.find(access.container()) == nullptr; });
    require_none(
        ir::dependence(context, earlier, own, reversed),
        fmt::format("a statement needs an earlier iteration of {} to be over", loop.index));
    std::ranges::move(own, std::back_inserter(earlier));
  }
}

/// One statement in a shell like `node`. Only the first keeps the loop's name.
ir::Node wrap(const ir::Node& node, ir::Block body, bool is_first, FreshNames& names) {
  const ir::Location where = is_first ? node.location() : body.nodes[0].location();
  const auto* original = node.as<ir::Loop>();
  if (original == nullptr) {
    return {ir::If{node.as<ir::If>()->condition, std::move(body)}, where};
  }
  ir::Loop loop = *original;
  if (!is_first) {
    loop.index = names.take(original->index);
    body = ir::rename(body, {{original->index, loop.index}});
  }
  loop.body = std::move(body);
  return {std::move(loop), where};
}

/// The nests that a shell splits into, and the locals that pass between them.
ir::Block split(const ir::Context& context, const ir::Node& node, FreshNames& names) {
  ir::Block statements = *shell_body(node);
  if (statements.nodes.size() == 1 && shell_body(statements.nodes[0]) != nullptr) {
    ir::Block inner = split(context.inside(node), statements.nodes[0], names);
    statements.nodes = std::move(inner.nodes);
    std::ranges::move(inner.locals, std::back_inserter(statements.locals));
  }
  if (statements.nodes.size() < 2) {
    refuse("the body has only one statement");
  }
  if (ir::escapes(statements)) {
    refuse("a break or return may end the loop early");
  }
  const auto* loop = node.as<ir::Loop>();
  if (loop != nullptr && !loop->is_map) {
    require_no_backward_dependence(context, *loop, statements);
  }

  ir::Block result;
  std::vector<std::vector<ir::Container>> private_locals(statements.nodes.size());
  for (ir::Container& local : std::exchange(statements.locals, {})) {
    const auto uses = [&](const ir::Node& statement) {
      return ir::mentions(statement, local.name);
    };
    if (const auto users = std::ranges::count_if(statements.nodes, uses); users == 1) {
      const auto user = std::ranges::find_if(statements.nodes, uses) - statements.nodes.begin();
      private_locals[static_cast<std::size_t>(user)].push_back(std::move(local));
    } else if (users > 1) {
      if (loop != nullptr) {
        expand_local(context, node, local, statements);
      } else {
        // Where the guard fails, nothing says that the extents make sense.
        for (ir::Expr& extent : local.shape) {
          extent = ir::simplify(context, ir::maximum(extent, 0));
        }
      }
      result.locals.push_back(std::move(local));
    }
  }
  for (std::size_t index = 0; index < statements.nodes.size(); ++index) {
    result.nodes.push_back(
        wrap(node, {{statements.nodes[index]}, private_locals[index]}, index == 0, names));
  }
  return result;
}

/// Gives the outermost loops of the nests after the first these names.
ir::Block with_names(const ir::Block& nests, const std::vector<std::string>& chosen) {
  if (chosen.size() + 1 != nests.nodes.size()) {
    refuse("`name` needs one name for each of the {} new nests", nests.nodes.size() - 1);
  }
  std::map<std::string, std::string, std::less<>> names;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    names.emplace(nests.nodes[i + 1].as<ir::Loop>()->index, chosen[i]);
  }
  return ir::rename(nests, names);
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"loop"}, {"name"});
  const ir::Cursor loop = require_loop(program, arguments.name("loop"));
  FreshNames names(program);
  std::vector<std::string> chosen;
  if (arguments.has("name")) {
    for (const std::string& name : arguments.names("name")) {
      chosen.push_back(names.take(require_free(program, name)));
    }
  }
  ir::Block nests = split(loop.context(), loop.node(), names);
  return splice({loop}, chosen.empty() ? std::move(nests) : with_names(nests, chosen));
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  ir::for_each(program.body, [&](const ir::Node& node) {
    const auto* loop = node.as<ir::Loop>();
    if (loop != nullptr && ir::perfect_nest(*loop).back()->body.nodes.size() > 1) {
      calls.push_back({"MapFission", {loop->index}});
    }
  });
  return calls;
}

} // namespace

const Step map_fission{"MapFission", "MapFission(LOOP, name=)",
                       "Makes one nest for each statement of a loop's body.", run, candidates};

} // namespace weir::transforms
