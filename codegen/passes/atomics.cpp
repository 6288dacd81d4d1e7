#include "codegen/passes/atomics.hpp"

namespace weir::codegen {

using namespace ir;

namespace {

using Containers = std::set<std::string>;

/// Those of the node's atomic operations, if it is a loop whose iterations share them.
Containers shared_by(const Node& node) {
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || !is_concurrent(loop->schedule.placement)) {
    return {};
  }
  Containers shared = atomic_containers(loop->body);
  for_each_local(loop->body, [&](const Container& local) { shared.erase(local.name); });
  return shared;
}

Expr with_loads(const Expr& expr, const Containers& shared, Prologue& prologue) {
  return rewrite(expr, [&](const Expr& part) {
    if (part.op() != Op::Memlet || !shared.contains(part.name())) {
      return part;
    }
    Expr seen = prologue.variable(part.type(), part.name() + "_seen");
    prologue.add(Atomic{Atomic::Operation::Load, seen, part, constant(0, part.type())});
    return seen;
  });
}

Expr with_loads_in_indices(const Expr& target, const Containers& shared, Prologue& prologue) {
  std::vector<Expr> indices = target.operands();
  for (Expr& index : indices) {
    index = with_loads(index, shared, prologue);
  }
  return target.with_operands(std::move(indices));
}

Node::Kind with_atomic_accesses(const Node& node, const Containers& shared, Prologue& prologue) {
  const auto read = [&](const Expr& expr) { return with_loads(expr, shared, prologue); };
  if (const auto* original = node.as<Tasklet>()) {
    Tasklet tasklet = *original;
    for (Write& write : tasklet.writes) {
      write.target = with_loads_in_indices(write.target, shared, prologue);
      write.value = read(write.value);
      if (shared.contains(write.target.name())) {
        write.wcr = {write.wcr ? write.wcr->function : symbol("b", write.value.type()), true};
      }
    }
    return tasklet;
  }
  if (const auto* original = node.as<Atomic>()) {
    return Atomic{original->operation, original->old,
                  with_loads_in_indices(original->place, shared, prologue), read(original->value),
                  original->expected ? std::optional(read(*original->expected)) : std::nullopt};
  }
  return map_expressions(node, read).kind();
}

Block settle(const Block& block, const Containers& shared, Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    Containers inside = shared_by(node);
    inside.insert(shared.begin(), shared.end());
    Node whole = map_blocks(
        node, [&](const Block& inner, std::size_t) { return settle(inner, inside, names); });
    if (const auto* atomic = node.as<Atomic>();
        atomic != nullptr && !shared.contains(atomic->place.name())) {
      whole = Node(
          Tasklet{{{atomic->old, atomic->place}, {atomic->place, atomic->result(atomic->place)}}},
          node.location());
    }
    Prologue prologue(names, node.location());
    prologue.finish(shared.empty()
                        ? whole
                        : Node(with_atomic_accesses(whole, shared, prologue), node.location()),
                    result);
  }
  return result;
}

} // namespace

Containers atomic_containers(const Block& block) {
  Containers found;
  for_each(block, [&](const Node& node) {
    if (const auto* atomic = node.as<Atomic>()) {
      found.insert(atomic->place.name());
    }
  });
  return found;
}

Block settle_atomics(const Block& block, Names& names) {
  return atomic_containers(block).empty() ? block : settle(block, {}, names);
}

} // namespace weir::codegen
