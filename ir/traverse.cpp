#include "ir/traverse.hpp"

#include "ir/simplify.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

// Each of these three knows where a kind of node keeps one sort of part. They serve both const and
// mutable nodes.

template <class Kind, class Visit>
void each_block(Kind& kind, const Visit& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.body; }) {
          visit(node.body);
        } else if constexpr (requires { node.definition; }) {
          visit(node.definition);
        } else if constexpr (requires { node.then; }) {
          visit(node.then);
          visit(node.otherwise);
        }
      },
      kind);
}

template <class Kind, class Visit>
void each_expression(Kind& kind, const Visit& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.writes; }) {
          for (auto& write : node.writes) {
            visit(write.target);
            visit(write.value);
          }
        } else if constexpr (requires { node.index; }) {
          visit(node.begin);
          visit(node.end);
        } else if constexpr (requires { node.condition; }) {
          visit(node.condition);
        } else if constexpr (requires { node.stream; }) {
          visit(node.stream);
        } else if constexpr (requires { node.place; }) {
          visit(node.old);
          visit(node.place);
        }
        if constexpr (requires { node.value; }) {
          visit(node.value);
        }
        if constexpr (requires { node.expected; }) {
          if (node.expected) {
            visit(*node.expected);
          }
        } else if constexpr (requires { node.misfit; }) {
          if (node.misfit) {
            visit(node.misfit->value);
            visit(node.misfit->size);
          }
        }
      },
      kind);
}

template <class Kind, class Visit>
void each_name(Kind& kind, const Visit& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.index; }) {
          visit(node.index);
        } else if constexpr (requires { node.name; }) {
          visit(node.name);
        } else if constexpr (requires { node.label; }) {
          visit(node.label);
        } else if constexpr (requires { node.items; }) {
          visit(node.items);
          visit(node.count);
        }
      },
      kind);
}

void rewrite_shape(Container& container, const ExprRule& rule) {
  std::ranges::transform(container.shape, container.shape.begin(), rule);
}

/// Like `rewrite_expressions`, but skips the nodes that have none of the names in `filter`.
Block rewrite_where(Block block, const ExprRule& rule, std::optional<NameFilter> filter) {
  for (Container& local : block.locals) {
    rewrite_shape(local, rule);
  }
  for (Node& node : block.nodes) {
    if (!filter || (node.names() & *filter) != 0) {
      Node::Kind kind = node.kind();
      each_expression(kind, [&](Expr& expr) { expr = rule(expr); });
      each_block(kind,
                 [&](Block& inner) { inner = rewrite_where(std::move(inner), rule, filter); });
      node = Node(std::move(kind), node.location());
    }
  }
  return block;
}

bool mentions(const Block& block, std::string_view name, NameFilter filter);

bool mentions(const Node& node, std::string_view name, NameFilter filter) {
  if ((node.names() & filter) != filter) {
    return false;
  }
  bool found = false;
  each_name(node.kind(), [&](const std::string& own) { found = found || own == name; });
  each_expression(node.kind(), [&](const Expr& expr) { found = found || mentions(expr, name); });
  each_block(node.kind(),
             [&](const Block& block) { found = found || mentions(block, name, filter); });
  return found;
}

bool mentions(const Block& block, std::string_view name, NameFilter filter) {
  const auto in_extent = [&](const Expr& extent) {
    return (extent.names() & filter) == filter && mentions(extent, name);
  };
  return std::ranges::any_of(block.locals,
                             [&](const Container& local) {
                               return local.name == name ||
                                      std::ranges::any_of(local.shape, in_extent);
                             }) ||
         std::ranges::any_of(block.nodes,
                             [&](const Node& node) { return mentions(node, name, filter); });
}

} // namespace

std::vector<const Block*> blocks(const Node& node) {
  std::vector<const Block*> found;
  each_block(node.kind(), [&](const Block& block) { found.push_back(&block); });
  return found;
}

Node map_blocks(const Node& node, const std::function<Block(const Block&, std::size_t)>& rule) {
  const std::vector<const Block*> originals = blocks(node);
  if (originals.empty()) {
    return node;
  }
  Node::Kind kind = node.kind();
  std::size_t which = 0;
  each_block(kind, [&](Block& block) {
    block = rule(*originals[which], which);
    ++which;
  });
  return {std::move(kind), node.location()};
}

std::vector<Expr> expressions(const Node& node) {
  std::vector<Expr> found;
  each_expression(node.kind(), [&](const Expr& expr) { found.push_back(expr); });
  return found;
}

Node map_expressions(const Node& node, const ExprRule& rule) {
  Node::Kind kind = node.kind();
  each_expression(kind, [&](Expr& expr) { expr = rule(expr); });
  return {std::move(kind), node.location()};
}

std::optional<std::string> declared_name(const Node& node) {
  std::optional<std::string> found;
  if (node.as<Exit>() == nullptr) {
    each_name(node.kind(), [&](const std::string& name) { found = name; });
  }
  return found;
}

std::vector<Expr> targets(const Node& node) {
  using Targets = std::vector<Expr>;
  return std::visit(Overloaded{
                        [](const Tasklet& tasklet) {
                          Targets all;
                          std::ranges::transform(tasklet.writes, std::back_inserter(all),
                                                 &Write::target);
                          return all;
                        },
                        [](const Push& push) { return Targets{push.stream}; },
                        [](const Consume& consume) { return Targets{consume.stream}; },
                        [](const Atomic& atomic) { return Targets{atomic.old, atomic.place}; },
                        [](const auto&) { return Targets{}; },
                    },
                    node.kind());
}

const Write* sole_write(const Node& node) {
  const auto* tasklet = node.as<Tasklet>();
  return tasklet != nullptr && tasklet->writes.size() == 1 ? tasklet->writes.data() : nullptr;
}

bool reads(const Node& node, std::string_view container) {
  const auto in_expr = [&](const Expr& expr) { return mentions(expr, container); };
  if (const auto* tasklet = node.as<Tasklet>()) {
    return std::ranges::any_of(tasklet->writes, [&](const Write& write) {
      return in_expr(write.value) || std::ranges::any_of(write.target.operands(), in_expr);
    });
  }
  return std::ranges::any_of(expressions(node), in_expr);
}

bool writes(const Node& node, std::string_view container) {
  return std::ranges::count(targets(node), container, &Expr::name) != 0;
}

bool repeats(const Node& node) {
  return node.as<Loop>() != nullptr || node.as<While>() != nullptr;
}

bool repeats_on_data(const Node& node) {
  const auto* consume = node.as<Consume>();
  return node.as<While>() != nullptr || (consume != nullptr && consume->until_empty);
}

void for_each(const Block& block, const std::function<void(const Node&)>& visit) {
  for (const Node& node : block.nodes) {
    visit(node);
    each_block(node.kind(), [&](const Block& inner) { for_each(inner, visit); });
  }
}

void for_each_memlet(const Block& block, const std::function<void(const Expr&)>& visit) {
  const auto if_memlet = [&](const Expr& part) {
    if (part.op() == Op::Memlet) {
      visit(part);
    }
  };
  for_each(block, [&](const Node& node) {
    for (const Expr& expr : expressions(node)) {
      for_each(expr, if_memlet);
    }
  });
}

bool any_node(const Block& block, const std::function<bool(const Node&)>& predicate) {
  return std::ranges::any_of(block.nodes, [&](const Node& node) {
    bool found = predicate(node);
    each_block(node.kind(),
               [&](const Block& inner) { found = found || any_node(inner, predicate); });
    return found;
  });
}

Block rewrite_nodes(const Block& block, const std::function<std::vector<Node>(const Node&)>& rule) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    const Node rebuilt = map_blocks(
        node, [&](const Block& inner, std::size_t) { return rewrite_nodes(inner, rule); });
    std::ranges::move(rule(rebuilt), std::back_inserter(result.nodes));
  }
  return result;
}

Block rewrite_expressions(const Block& block, const ExprRule& rule) {
  return rewrite_where(block, rule, std::nullopt);
}

Block rewrite_memlets(const Block& block, std::string_view container, const ExprRule& rule) {
  const NameFilter filter = filter_of(container);
  const auto on_memlet = [&](const Expr& expr) {
    return expr.op() == Op::Memlet && expr.name() == container ? rule(expr) : expr;
  };
  const auto on_root = [&](const Expr& expr) {
    return (expr.names() & filter) == filter ? rewrite(expr, on_memlet) : expr;
  };
  Block result = block;
  for (Node& node : result.nodes) {
    if (mentions(node, container, filter)) {
      node = map_blocks(map_expressions(node, on_root), [&](const Block& inner, std::size_t) {
        return rewrite_memlets(inner, container, rule);
      });
    }
  }
  return result;
}

ExprRule substituting(const Substitution& values) {
  return [&](const Expr& expr) {
    const Expr changed = substitute(expr, values);
    return changed == expr ? expr : simplify(changed);
  };
}

Block substitute(const Block& block, const Substitution& values) {
  NameFilter filter = 0;
  for (const auto& [name, value] : values) {
    filter |= filter_of(name);
  }
  return rewrite_where(block, substituting(values), filter);
}

Block rename(const Block& block, const std::map<std::string, std::string, std::less<>>& names) {
  const auto renamed = [&](const std::string& name) {
    const auto found = names.find(name);
    return found == names.end() ? name : found->second;
  };
  const auto on_leaf = [&](const Expr& expr) {
    if (expr.op() == Op::Memlet) {
      return memlet(renamed(expr.name()), expr.type(), expr.operands(), expr.location());
    }
    return expr.op() == Op::Symbol ? symbol(renamed(expr.name()), expr.type()) : expr;
  };
  const ExprRule on_root = [&](const Expr& expr) { return rewrite(expr, on_leaf); };

  Block result = block;
  for (Container& local : result.locals) {
    local.name = renamed(local.name);
    rewrite_shape(local, on_root);
  }
  for (Node& node : result.nodes) {
    Node::Kind kind = node.kind();
    each_name(kind, [&](std::string& name) { name = renamed(name); });
    each_expression(kind, [&](Expr& expr) { expr = on_root(expr); });
    each_block(kind, [&](Block& inner) { inner = rename(inner, names); });
    node = Node(std::move(kind), node.location());
  }
  return result;
}

bool mentions(const Node& node, std::string_view name) {
  return mentions(node, name, filter_of(name));
}

bool mentions(const Block& block, std::string_view name) {
  return mentions(block, name, filter_of(name));
}

std::vector<std::string> declared_names(const Block& block) {
  std::vector<std::string> names;
  const auto add_locals = [&](const Block& scope) {
    std::ranges::transform(scope.locals, std::back_inserter(names), &Container::name);
  };
  add_locals(block);
  for_each(block, [&](const Node& node) {
    if (node.as<Exit>() == nullptr) {
      each_name(node.kind(), [&](const std::string& name) { names.push_back(name); });
    }
    each_block(node.kind(), add_locals);
  });
  return names;
}

std::set<std::string> written_containers(const Block& block) {
  std::set<std::string> names;
  for_each(block, [&](const Node& node) {
    for (const Expr& target : targets(node)) {
      names.insert(target.name());
    }
  });
  return names;
}

bool escapes(const Block& block) {
  std::set<std::string_view> inner_labels; // a Region is visited before the Exits in it
  return any_node(block, [&](const Node& node) {
    if (const auto* region = node.as<Region>()) {
      inner_labels.insert(region->label);
    }
    const auto* exit = node.as<Exit>();
    return exit != nullptr && !inner_labels.contains(exit->label);
  });
}

void append(Block& block, const Block& more) {
  block.nodes.insert(block.nodes.end(), more.nodes.begin(), more.nodes.end());
  block.locals.insert(block.locals.end(), more.locals.begin(), more.locals.end());
}

const Loop* sole_loop(const Block& block) {
  return block.nodes.size() == 1 && block.locals.empty() ? block.nodes[0].as<Loop>() : nullptr;
}

std::vector<const Loop*> perfect_nest(const Loop& outermost) {
  std::vector<const Loop*> loops;
  for (const Loop* loop = &outermost; loop != nullptr; loop = sole_loop(loop->body)) {
    loops.push_back(loop);
  }
  return loops;
}

Block nest(std::vector<Loop> loops, Block body, const Location& where) {
  for (; !loops.empty(); loops.pop_back()) {
    loops.back().body = std::move(body);
    body = Block{{Node(std::move(loops.back()), where)}};
  }
  return body;
}

bool declares(const Program& program, std::string_view name) {
  const auto is_named = [&](const Container& container) { return container.name == name; };
  return std::ranges::any_of(program.parameters, is_named, &Parameter::container) ||
         std::ranges::any_of(program.results, is_named) ||
         std::ranges::any_of(program.constants, is_named) ||
         std::ranges::find(program.sizes, name) != program.sizes.end() ||
         mentions(program.setup, name) || mentions(program.body, name);
}

std::string fresh_name(const Program& program, std::string_view base) {
  std::string name(base);
  for (int suffix = 2; declares(program, name); ++suffix) {
    name = fmt::format("{}_{}", base, suffix);
  }
  return name;
}

} // namespace weir::ir
