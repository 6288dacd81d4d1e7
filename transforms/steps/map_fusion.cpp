#include "transforms/steps/map_fusion.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// The second loop's index in the iteration that has the same number as the first's `index`.
ir::Expr matching_index(const ir::Loop& first, const ir::Loop& second, const ir::Expr& index) {
  const ir::Expr distance = index - first.begin;
  return ir::simplify(second.begin + (first.step == second.step
                                          ? distance
                                          : ir::floor_div(distance, first.step) * second.step));
}

bool same_length(const ir::Context& context, const ir::Loop& first, const ir::Loop& second) {
  const ir::Expr a = ir::trip_count(first);
  const ir::Expr b = ir::trip_count(second);
  return a == b || ir::prove(context, ir::eq(ir::maximum(a, 0), ir::maximum(b, 0)));
}

/// Why two loops, one right after the other at `context`, cannot become one; empty if they can.
std::string obstacle(const ir::Context& context, const ir::Node& one, const ir::Node& other) {
  const ir::Loop& first = *one.as<ir::Loop>();
  const ir::Loop& second = *other.as<ir::Loop>();
  if (!same_length(context, first, second)) {
    return fmt::format("{} has {} iterations, and {} has {}", first.index,
                       ir::to_string(ir::trip_count(first)), second.index,
                       ir::to_string(ir::trip_count(second)));
  }
  if (first.schedule != second.schedule) {
    return fmt::format("{} and {} are scheduled differently; fuse them first", first.index,
                       second.index);
  }
  if (ir::escapes(first.body) || ir::escapes(second.body)) {
    return "a break or return may end a loop early";
  }
  // Two maps must give a map. Otherwise the result runs in order, and may look back.
  const ir::Expr own = matching_index(first, second, ir::symbol(first.index));
  const ir::Expr met = ir::primed(second.index);
  const ir::Dependence found =
      ir::dependence(context, ir::accesses(context, {&one, 1}), ir::accesses(context, {&other, 1}),
                     first.is_map && second.is_map ? ir::ne(met, own) : ir::lt(met, own));
  return found.possible() ? "different iterations would meet: " + found.description : "";
}

bool is_one_loop(const ir::Block& block) {
  return block.nodes.size() == 1 && block.nodes[0].as<ir::Loop>() != nullptr;
}

/// A loop that gains neighbours is no longer a parameter of the map around it.
void detach(ir::Block& block) {
  if (is_one_loop(block)) {
    ir::Loop loop = *block.nodes[0].as<ir::Loop>();
    loop.joined = false;
    block.nodes[0] = ir::Node(std::move(loop), block.nodes[0].location());
  }
}

ir::Node merge(const ir::Context& context, const ir::Node& one, const ir::Node& other) {
  ir::Loop fused = *one.as<ir::Loop>();
  const ir::Loop& second = *other.as<ir::Loop>();
  ir::Block later = ir::substitute(
      second.body, {{second.index, matching_index(fused, second, ir::symbol(fused.index))}});
  fused.is_map = fused.is_map && second.is_map;
  fused.joined = fused.joined && fused.is_map;

  const ir::Context inside = context.inside(one).declaring(later.locals);
  if (is_one_loop(fused.body) && is_one_loop(later) &&
      obstacle(inside, fused.body.nodes[0], later.nodes[0]).empty()) {
    fused.body.nodes[0] = merge(inside, fused.body.nodes[0], later.nodes[0]);
    later.nodes.clear();
  } else {
    detach(fused.body);
    detach(later);
  }
  append(fused.body, later);
  return {std::move(fused), one.location()};
}

/// The temporaries that one nest hands to the other.
std::vector<std::string> passed_between(const ir::Node& one, const ir::Node& other) {
  std::vector<std::string> names;
  std::ranges::copy_if(ir::written_containers({{other}}), std::back_inserter(names),
                       [&](const std::string& name) { return ir::mentions(one, name); });
  for (const std::string& name : ir::written_containers({{one}})) {
    if (ir::mentions(other, name) && std::ranges::find(names, name) == names.end()) {
      names.push_back(name);
    }
  }
  return names;
}

ir::Program shrink_freed(ir::Program program, const std::string& index,
                         const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!ir::find_scope(program, name)) {
      continue;
    }
    const std::vector<ir::Cursor> uses = ir::find_uses(program, name);
    const ir::Cursor nest = require_loop(program, index);
    if (!encloses(nest, uses.front()) || !encloses(nest, uses.back())) {
      continue;
    }
    if (std::optional<ir::Program> shrunk = try_apply(program, {"Shrink", {name}})) {
      program = *std::move(shrunk);
    }
  }
  return program;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"first", "second"});
  const std::string first_name = arguments.name("first");
  const std::string second_name = arguments.name("second");
  const auto [first, second] =
      common_block(require_loop(program, first_name), require_loop(program, second_name));
  if (first.index() == second.index() || first.node().as<ir::Loop>() == nullptr ||
      second.node().as<ir::Loop>() == nullptr) {
    refuse("{} and {} are not in two nests of one block", first_name, second_name);
  }
  if (first.index() > second.index()) {
    refuse("{} comes before {}, so name it first", second_name, first_name);
  }
  const ir::Context context = first.context();
  if (const std::string reason = obstacle(context, first.node(), second.node()); !reason.empty()) {
    refuse("{}", reason);
  }
  const Run both = Run::between(first, second);
  Parting parting = make_way(both);
  ir::Block block{std::move(parting.ahead)};
  block.nodes.push_back(merge(context, first.node(), second.node()));
  append(block, {std::move(parting.behind)});
  ir::Program fused = splice(both, std::move(block));
  if (ir::find_loop(fused, second_name)) {
    refuse("the nests can be fused only outside {}", second_name);
  }
  return shrink_freed(std::move(fused), first.node().as<ir::Loop>()->index,
                      passed_between(first.node(), second.node()));
}

/// The block's loops, and those that its library nodes would expand to.
std::vector<std::string> nests_of(const ir::Block& block) {
  std::vector<std::string> indices;
  for (const ir::Node& node : block.nodes) {
    if (const auto* loop = node.as<ir::Loop>()) {
      indices.push_back(loop->index);
    } else if (const auto* library = node.as<ir::Library>()) {
      std::ranges::move(nests_of(library->definition), std::back_inserter(indices));
    }
  }
  return indices;
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  const auto add = [&](const ir::Block* block) {
    const std::vector<std::string> indices = nests_of(*block);
    for (std::size_t next = 1; next < indices.size(); ++next) {
      calls.push_back({"MapFusion", {indices[next - 1], indices[next]}});
    }
  };
  add(&program.body);
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (node.as<ir::Library>() == nullptr) {
      std::ranges::for_each(ir::blocks(node), add);
    }
  });
  return calls;
}

} // namespace

const Step map_fusion{"MapFusion", "MapFusion(LOOP, LOOP)",
                      "Makes two neighbouring nests one, as deep as their ranges match.", run,
                      candidates};

} // namespace weir::transforms
