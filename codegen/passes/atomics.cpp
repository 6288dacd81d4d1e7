#include "codegen/passes/atomics.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

using Containers = std::set<std::string>;

/// Those of the loop's atomic operations that its iterations share.
Containers met_in(const Loop& loop) {
  Containers shared = atomic_containers(loop.body);
  for_each_local(loop.body, [&](const Container& local) { shared.erase(local.name); });
  return shared;
}

Containers shared_by(const Node& node) {
  const auto* loop = node.as<Loop>();
  return loop != nullptr && is_concurrent(loop->schedule.placement) ? met_in(*loop) : Containers{};
}

/// Lanes would all read before any writes, once an Atomic has become a plain tasklet.
Node without_meeting_lanes(const Node& node, const Containers& shared) {
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || loop->schedule.width == 1 ||
      std::ranges::includes(shared, met_in(*loop))) {
    return node;
  }
  Loop scalar = *loop;
  scalar.schedule.width = 1;
  return {std::move(scalar), node.location()};
}

/// Makes the accesses of one node atomic. An element that it names twice is loaded once.
class Loader {
public:
  Loader(const Containers& shared, Prologue& prologue) : shared_(&shared), prologue_(&prologue) {}

  Node::Kind with_atomic_accesses(const Node& node) {
    if (const auto* original = node.as<Tasklet>()) {
      Tasklet tasklet = *original;
      for (Write& write : tasklet.writes) {
        write.target = read_indices(write.target);
        write.value = read(write.value);
        if (shared_->contains(write.target.name())) {
          write.wcr = {write.wcr ? write.wcr->function : symbol("b", write.value.type()), true};
        }
      }
      return tasklet;
    }
    if (const auto* original = node.as<Atomic>()) {
      return Atomic{original->operation, original->old, read_indices(original->place),
                    read(original->value),
                    original->expected ? std::optional(read(*original->expected)) : std::nullopt};
    }
    return map_expressions(node, [&](const Expr& expr) { return read(expr); }).kind();
  }

private:
  Expr read(const Expr& expr) {
    return rewrite(expr, [&](const Expr& part) {
      if (part.op() != Op::Memlet || !shared_->contains(part.name())) {
        return part;
      }
      const auto [seen, is_new] = seen_.try_emplace(part);
      if (is_new) {
        seen->second = prologue_->variable(part.type(), part.name() + "_seen");
        prologue_->add(
            Atomic{Atomic::Operation::Load, seen->second, part, constant(0, part.type())});
      }
      return seen->second;
    });
  }

  Expr read_indices(const Expr& target) {
    std::vector<Expr> indices = target.operands();
    for (Expr& index : indices) {
      index = read(index);
    }
    return target.with_operands(std::move(indices));
  }

  const Containers* shared_;
  Prologue* prologue_;
  std::map<Expr, Expr> seen_;
};

Block settle(const Block& block, const Containers& shared, Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    Containers inside = shared_by(node);
    inside.insert(shared.begin(), shared.end());
    Node whole =
        map_blocks(without_meeting_lanes(node, inside),
                   [&](const Block& inner, std::size_t) { return settle(inner, inside, names); });
    if (const auto* atomic = node.as<Atomic>();
        atomic != nullptr && !shared.contains(atomic->place.name())) {
      whole = Node(
          Tasklet{{{atomic->old, atomic->place}, {atomic->place, atomic->result(atomic->place)}}},
          node.location());
    }
    Prologue prologue(names, node.location());
    if (!shared.empty()) {
      whole = Node(Loader(shared, prologue).with_atomic_accesses(whole), node.location());
    }
    prologue.finish(whole, result);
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
