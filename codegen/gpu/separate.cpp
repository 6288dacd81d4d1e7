#include "codegen/gpu/separate.hpp"

#include "codegen/gpu/fixed_shapes.hpp"
#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/placement.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

struct Level {
  /// Whether the node runs at once.
  bool (*is_nest)(const Node& node);
  /// Whether this level's code can read what is not its own.
  bool sees_memory;
  std::function<Node(Block)> hand_over;
};

/// The node notes which exit it meets and ends there, and that exit is taken after it.
Block with_exits_after(const Node& node, Names& names) {
  const Location& where = node.location();
  const std::vector<std::string> inner_labels = declared_names({{node}});
  const std::string end = names.fresh("loop_end");
  const Container variable{.name = names.fresh("way_out"), .type = Type::Int64, .location = where};
  const Expr way_out = memlet(variable.name, variable.type, {});
  std::map<std::string, std::int64_t> numbers;
  const Block noting = rewrite_nodes({{node}}, [&](const Node& inner) -> std::vector<Node> {
    const auto* exit = inner.as<Exit>();
    if (exit == nullptr || std::ranges::count(inner_labels, exit->label) != 0) {
      return {inner};
    }
    const auto number = numbers.try_emplace(exit->label, std::ssize(numbers) + 1).first->second;
    return {Node(assignment(way_out, number), where), Node(Exit{end}, where)};
  });
  Block result{{Node(assignment(way_out, 0), where), Node(Region{end, noting}, where)}, {variable}};
  for (const auto& [label, number] : numbers) {
    result.nodes.emplace_back(If{eq(way_out, number), block_of(Exit{label}, where)}, where);
  }
  return result;
}

class Separator {
public:
  Separator(Level level, Names& names) : level_(std::move(level)), names_(&names) {}

  Block separate(const Block& original) {
    const Block block = contain_exits(original);
    for (std::size_t known = SIZE_MAX;
         std::exchange(known, given_up_.size()) != given_up_.size();) {
      survey(block);
    }
    const auto indexed = [&](const Expr& part) {
      const bool is_moved = part.op() == Op::Memlet && given_up_.contains(part.name());
      return is_moved ? memlet(part.name(), part.type(), {0}, part.location()) : part;
    };
    return rewrite_expressions(split(block), [&](const Expr& e) { return rewrite(e, indexed); });
  }

private:
  bool is_own(const std::string& container) const {
    return scalars_.contains(container) && !given_up_.contains(container);
  }

  /// Whether the node holds no nest, and one thread can run all of it but its exits.
  bool suits_one_thread(const Node& node) const {
    const auto must_stay = [&](const Node& inner) {
      return level_.is_nest(inner) || intrinsic_of(inner);
    };
    return !any_node({{node}}, must_stay) && with_fixed_shapes(node);
  }

  bool is_whole(const Node& node) const { return !escapes({{node}}) && suits_one_thread(node); }

  /// Lets a loop be handed over whole although an exit leaves it.
  Block contain_exits(const Block& block) const {
    Block result{.locals = block.locals};
    const auto inside = [&](const Block& inner, std::size_t) { return contain_exits(inner); };
    for (const Node& node : block.nodes) {
      if (level_.is_nest(node) || is_whole(node)) {
        result.nodes.push_back(node);
      } else if (repeats(node) && suits_one_thread(node)) {
        append(result, with_exits_after(node, *names_));
      } else {
        result.nodes.push_back(map_blocks(node, inside));
      }
    }
    return result;
  }

  /// Whether it needs a container that this level cannot give it.
  bool needs_memory(const Node& node) const {
    std::set<std::string> used = written_containers({{node}});
    if (!level_.sees_memory) {
      for_each_memlet({{node}}, [&](const Expr& memlet) { used.insert(memlet.name()); });
    }
    bool has_array = false;
    for_each_local({{node}}, [&](const Container& local) {
      used.erase(local.name);
      has_array = has_array || !local.shape.empty();
    });
    return has_array || !std::ranges::all_of(used, [&](const auto& name) { return is_own(name); });
  }

  /// Gives up the scalars that a nest, or a statement that is handed over, writes.
  void survey(const Block& block) {
    for (const Container& local : block.locals) {
      if (is_scalar(local)) {
        scalars_.insert(local.name);
      }
    }
    for (const Node& node : block.nodes) {
      if (!level_.is_nest(node) && !is_whole(node)) {
        std::ranges::for_each(blocks(node), [&](const Block* inner) { survey(*inner); });
      } else if (level_.is_nest(node) || needs_memory(node)) {
        for (const std::string& name : written_containers({{node}})) {
          if (scalars_.contains(name)) {
            given_up_.insert(name);
          }
        }
      }
    }
  }

  /// Neighbouring statements that are all handed over, or all kept.
  struct Run {
    bool is_handed_over;
    Block block{};
  };

  std::vector<Run> runs_of(const Block& block) {
    std::vector<Run> runs;
    const auto inside = [&](const Block& inner, std::size_t) { return split(inner); };
    for (const Node& node : block.nodes) {
      const bool whole = is_whole(node);
      const bool is_handed_over = whole && needs_memory(node);
      if (runs.empty() || runs.back().is_handed_over != is_handed_over) {
        runs.push_back({is_handed_over});
      }
      runs.back().block.nodes.push_back(is_handed_over ? with_fixed_shapes(node).value_or(node)
                                        : whole || level_.is_nest(node) ? node
                                                                        : map_blocks(node, inside));
    }
    return runs;
  }

  Block split(const Block& block) {
    std::vector<Run> runs = runs_of(block);
    Block result;
    for (const Container& local : block.locals) {
      const auto uses_it = [&](const Run& run) { return mentions(run.block, local.name); };
      const auto user = std::ranges::find_if(runs, uses_it);
      if (!given_up_.contains(local.name)) {
        result.locals.push_back(local);
      } else if (std::ranges::count_if(runs, uses_it) == 1 && user->is_handed_over) {
        user->block.locals.push_back(local);
        given_up_.erase(local.name);
      } else {
        result.locals.push_back(
            {.name = local.name, .type = local.type, .shape = {1}, .location = local.location});
      }
    }
    for (const Run& run : runs) {
      append(result, run.is_handed_over ? Block{{level_.hand_over(run.block)}} : run.block);
    }
    return result;
  }

  Level level_;
  Names* names_;
  std::set<std::string> scalars_;
  std::set<std::string> given_up_;
};

/// The host has no vectors, and nothing to gain from unrolling.
Node as_plain_loop(const Node& node) {
  if (node.as<Loop>() == nullptr) {
    return node;
  }
  Loop loop = *node.as<Loop>();
  loop.schedule = {.placement = Placement::Sequential};
  return {std::move(loop), node.location()};
}

/// `own` holds the scalars and streams that the host has declared so far.
Block with_fetches(const Block& block, std::set<std::string>& own, Names& names) {
  for (const Container& local : block.locals) {
    if (local.shape.empty()) {
      own.insert(local.name);
    }
  }
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    if (is_kernel(node)) {
      result.nodes.push_back(node);
      continue;
    }
    Prologue prologue(names, node.location());
    const auto fetched = [&](const Expr& part) {
      if (part.op() != Op::Memlet || own.contains(part.name())) {
        return part;
      }
      Expr copy = prologue.variable(part.type(), part.name() + "_value");
      std::vector<Expr> indices = part.operands();
      for (Expr& index : indices) { // the intrinsic must be a plain copy
        index = prologue.share(index, "index");
      }
      const Block body = block_of(assignment(copy, part.with_operands(indices)), node.location());
      prologue.add(intrinsic(Intrinsic::Fetch, 0, body, {}).kind());
      return copy;
    };
    const Node outer = map_expressions(node, [&](const Expr& e) { return rewrite(e, fetched); });
    const auto inside = [&](const Block& inner, std::size_t) {
      return with_fetches(inner, own, names);
    };
    prologue.finish(as_plain_loop(map_blocks(outer, inside)), result);
  }
  return result;
}

} // namespace

Block separate_host_code(const Block& block, Names& names) {
  const auto as_kernel = [&](Block run) {
    return in_one_block({{in_one_thread(std::move(run), names)}}, names);
  };
  std::set<std::string> own;
  return with_fetches(Separator({is_kernel, false, as_kernel}, names).separate(block), own, names);
}

Block separate_block_code(const Block& block, Names& names) {
  const auto as_nest = [&](Block run) { return in_one_thread(std::move(run), names); };
  return Separator({is_thread_nest, true, as_nest}, names).separate(block);
}

} // namespace weir::codegen::gpu
