#include "codegen/passes/predicate.hpp"

#include "codegen/passes/varying.hpp"
#include "ir/analysis/dependence.hpp"
#include "ir/analysis/partition.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// The Push of an If that holds nothing else.
const Push* guarded_push(const Node& node) {
  const auto* branch = node.as<If>();
  const bool has_one_node = branch != nullptr && branch->then.nodes.size() == 1 &&
                            branch->then.locals.empty() && branch->otherwise.nodes.empty();
  return has_one_node ? branch->then.nodes.front().as<Push>() : nullptr;
}

bool can_be_neutral(const Write& write) {
  // Multiplying an infinite complex number by 1 changes it.
  return !write.wcr ||
         (write.wcr->identity() && (write.wcr->op() == Op::Add || !is_complex(write.value.type())));
}

bool can_run_anyway(const Block& branch, const Context& context) {
  const auto is_harmless = [&](const Node& node) {
    const auto* tasklet = node.as<Tasklet>();
    bool harmless = tasklet != nullptr
                        ? std::ranges::all_of(tasklet->writes, can_be_neutral)
                        : node.as<Push>() != nullptr || guarded_push(node) != nullptr;
    for (const Expr& expr : expressions(node)) {
      for_each(expr, [&](const Expr& part) {
        harmless = harmless && part.op() != Op::Checked &&
                   (part.op() != Op::Memlet || is_in_range(context, part));
      });
    }
    return harmless;
  };
  return std::ranges::all_of(branch.nodes, is_harmless);
}

/// A Push keeps a branch of its own, but all lanes compute its value.
Block masked(const Block& branch, const Expr& taken, Names& names) {
  const Block selecting = rewrite_writes(branch, [&](Write& write) {
    const std::optional<Expr> neutral = write.wcr ? write.wcr->identity() : std::nullopt;
    write.value = select(taken, write.value, neutral.value_or(write.target));
  });
  Block result{.locals = branch.locals};
  for (const Node& node : selecting.nodes) {
    Prologue prologue(names, node.location());
    Node::Kind kind = node.kind();
    if (const auto* push = node.as<Push>()) {
      kind = If{taken, block_of(Push{push->stream, prologue.share(push->value)}, node.location())};
    } else if (const auto* guard = node.as<If>()) {
      kind = If{both(taken, guard->condition), guard->then};
    }
    prologue.finish(Node(std::move(kind), node.location()), result);
  }
  return result;
}

Block flatten_branches(const Block& block, const Context& context, const Varying& varying,
                       Names& names) {
  Block result{.locals = block.locals};
  for (const Node& original : block.nodes) {
    const Node node = map_blocks(original, [&](const Block& inner, std::size_t which) {
      return flatten_branches(inner, context.inside(original, which), varying, names);
    });
    const auto* branch = node.as<If>();
    const auto can_flatten = [&](const Block* side) {
      return std::ranges::all_of(side->locals, is_scalar) &&
             can_run_anyway(*side, context.declaring(side->locals));
    };
    if (branch == nullptr || !varying.in(branch->condition) ||
        !std::ranges::all_of(blocks(node), can_flatten)) {
      result.nodes.push_back(node);
      continue;
    }
    const Container flag{.name = names.fresh("taken"), .type = Type::Bool};
    const Expr taken = memlet(flag.name, flag.type, {});
    result.locals.push_back(flag);
    result.nodes.emplace_back(assignment(taken, branch->condition), node.location());
    append(result, masked(branch->then, taken, names));
    append(result, masked(branch->otherwise, negation(taken), names));
  }
  return result;
}

bool runs_at_once(const Loop& loop) {
  return loop.schedule.width != 1 || is_concurrent(loop.schedule.placement);
}

bool wants_selects(const Loop& loop, const Machine& machine) {
  if (loop.schedule.width == 1) {
    return false;
  }
  bool updates = false;
  for_each_write(loop.body, [&](const Write& write) { updates = updates || write.wcr; });
  return (machine.gpu || updates || !is_one_vector(loop)) && holds<If>(loop.body);
}

/// The new writes must not make iterations that run at once depend on each other.
bool is_still_independent(const Node& node, const Context& context) {
  const auto* loop = node.as<Loop>();
  if (loop != nullptr && runs_at_once(*loop) && carried_dependence(context, node).possible()) {
    return false;
  }
  const std::vector<const Block*> inner = blocks(node);
  for (std::size_t which = 0; which < inner.size(); ++which) {
    for (const Node& child : inner[which]->nodes) {
      if (!is_still_independent(child, context.inside(node, which))) {
        return false;
      }
    }
  }
  return true;
}

} // namespace

Block predicate_branches(const Block& block, const Context& context, const Machine& machine,
                         Names& names) {
  const auto is_branching_vector_loop = [&](const Node& node) {
    return node.as<Loop>() != nullptr && wants_selects(*node.as<Loop>(), machine);
  };
  const ContextRule in_vector_loops = [&](const Node& node, const Context& here) {
    if (!is_branching_vector_loop(node)) {
      return std::vector{rewrite_children(node, here, in_vector_loops)};
    }
    return std::vector{map_blocks(node, [&](const Block& body, std::size_t) {
      return flatten_branches(body, here.inside(node), Varying(*node.as<Loop>()), names);
    })};
  };
  const ContextRule by_nest = [&](const Node& node, const Context& here) {
    if (!any_node({{node}}, is_branching_vector_loop)) {
      return std::vector{node};
    }
    if (node.as<Loop>() == nullptr || !runs_at_once(*node.as<Loop>())) {
      return std::vector{rewrite_children(node, here, by_nest)};
    }
    const Node flat = in_vector_loops(node, here).front();
    return std::vector{is_still_independent(flat, here) ? flat : node};
  };
  return rewrite(block, context, by_nest);
}

} // namespace weir::codegen
