#include "codegen/gpu/barriers.hpp"

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/phases.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/passes/atomics.hpp"
#include "ir/analysis/dependence.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// Past this many questions about two statements, a barrier is cheaper than the answer.
constexpr std::size_t most_queries = 64;

/// The accesses that no barrier has followed yet, by their numbers. Those that use one container in
/// one manner stand under the first such of the kernel, and only as many as could be asked about.
using Pending = std::map<std::size_t, std::set<std::size_t>>;

void add(Pending& pending, const Pending& more) {
  for (const auto& [manner, numbers] : more) {
    if (std::set<std::size_t>& known = pending[manner]; known.size() <= most_queries) {
      known.insert(numbers.begin(), numbers.end());
    }
  }
}

bool have_one_manner(const Access& a, const Access& b) {
  return a.kind == b.kind &&
         (a.write == nullptr ||
          (a.write->wcr == b.write->wcr && is_contended(*a.write) == is_contended(*b.write)));
}

class Placer {
public:
  Placer(const Block& block, Context context, Expr thread)
      : outside_(std::move(context)), thread_(std::move(thread)),
        atomic_(atomic_containers(block)) {
    note_locals(block, false);
  }

  Block place(const Block& block, const Context& context, Pending& pending) {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      const Pending own = own_accesses(node, context);
      if (intrinsic_of(node) == Intrinsic::Barrier) {
        pending.clear();
      } else if (conflict(pending, own)) {
        result.nodes.push_back(barrier());
        pending.clear();
      }
      add(pending, own);
      result.nodes.push_back(is_thread_nest(node) ? node : inside(node, context, own, pending));
    }
    return result;
  }

private:
  void note_locals(const Block& block, bool is_in_phase) {
    for (const Container& local : block.locals) {
      const bool is_common =
          !is_in_phase && local.storage == Storage::Shared && !local.shape.empty();
      (is_common ? shared_ : unguarded_).insert(local.name);
    }
    for (const Node& node : block.nodes) {
      for (const Block* inner : blocks(node)) {
        note_locals(*inner, is_in_phase || is_thread_nest(node));
      }
    }
  }

  /// All those of a phase. Any other node is run by every thread, and its blocks come separately.
  Pending own_accesses(const Node& node, const Context& context) {
    const auto emptied = [](const Block&, std::size_t) { return Block{}; };
    const Node whole = is_thread_nest(node)
                           ? node
                           : phase(thread_, Gpu::most_threads, {{map_blocks(node, emptied)}}, {});
    Pending found;
    for (Access& use : accesses(context, std::span(&whole, 1))) {
      if (!unguarded_.contains(use.container())) {
        accesses_.push_back(std::move(use));
        found[manner_of(accesses_.size() - 1)].insert(accesses_.size() - 1);
      }
    }
    return found;
  }

  std::size_t manner_of(std::size_t number) {
    std::vector<std::size_t>& known = manners_[accesses_[number].container()];
    const auto same = std::ranges::find_if(known, [&](std::size_t first) {
      return have_one_manner(accesses_[first], accesses_[number]);
    });
    return same == known.end() ? known.emplace_back(number) : *same;
  }

  bool commute(const Access& a, const Access& b) const {
    if (a.write == nullptr || b.write == nullptr) {
      return a.kind == b.kind && a.kind != Access::Kind::Exchange;
    }
    return is_contended(*a.write) && a.write->wcr == b.write->wcr &&
           !atomic_.contains(a.container());
  }

  /// A shared array exists for threads to meet in, and each iteration's lies where the last did.
  bool conflict(const Pending& earlier, const Pending& later) const {
    std::size_t queries = 0;
    for (const auto& [manner, seconds] : later) {
      const std::string& container = accesses_[manner].container();
      for (const std::size_t other : manners_.at(container)) {
        const auto firsts = earlier.find(other);
        if (firsts == earlier.end() || commute(accesses_[other], accesses_[manner])) {
          continue;
        }
        queries += firsts->second.size() * seconds.size();
        if (shared_.contains(container) || queries > most_queries ||
            meet(firsts->second, seconds)) {
          return true;
        }
      }
    }
    return false;
  }

  /// Whether two threads may take one element in any two of these accesses.
  bool meet(const std::set<std::size_t>& firsts, const std::set<std::size_t>& seconds) const {
    const Expr apart = ne(thread_, primed(thread_.name()));
    return std::ranges::any_of(firsts, [&](std::size_t first) {
      return std::ranges::any_of(seconds, [&](std::size_t second) {
        return overlap(outside_, accesses_[first], accesses_[second], apart).possible();
      });
    });
  }

  Node inside(const Node& node, const Context& context, const Pending& own, Pending& pending) {
    if (const auto* exit = node.as<Exit>()) {
      add(at_exits_[exit->label], pending);
    }
    const Pending before = pending;
    if (node.as<Let>() != nullptr && !intrinsic_of(node)) {
      pending.clear(); // its body cannot be skipped
    }
    Node result = map_blocks(node, [&](const Block& block, std::size_t which) {
      const Context here = context.inside(node, which);
      Pending after = before;
      Block placed = place(block, here, after);
      if (repeats(node)) {
        placed = repeated(placed, here, own, after);
      }
      add(pending, after);
      return placed;
    });
    if (const auto* region = node.as<Region>()) {
      add(pending, at_exits_[region->label]);
    }
    return result;
  }

  /// Guards a loop's body against what its last iteration left pending.
  Block repeated(Block body, const Context& context, const Pending& test, Pending& pending) {
    if (conflict(pending, test)) {
      body.nodes.push_back(barrier());
      pending.clear();
    }
    add(pending, test);
    Pending again = pending;
    body = place(body, context, again);
    add(pending, again);
    return body;
  }

  Context outside_;
  Expr thread_;
  std::set<std::string> atomic_;
  std::vector<Access> accesses_;
  /// For each container, the first access in each manner.
  std::map<std::string, std::vector<std::size_t>> manners_;
  std::set<std::string> shared_;
  /// Private containers, and double buffers, which have their barriers already.
  std::set<std::string> unguarded_;
  std::map<std::string, Pending> at_exits_;
};

bool is_check(const Node& node) {
  return node.as<Check>() != nullptr;
}

bool is_collective(const Node& node) {
  return intrinsic_of(node) == Intrinsic::Barrier || intrinsic_of(node) == Intrinsic::Exchange ||
         intrinsic_of(node) == Intrinsic::WarpProduct;
}

/// The check as a branch that records its fault, sets the flag and goes to the label.
Node skipping(const Node& node, const Expr& failed, const std::string& label) {
  const Check& check = *node.as<Check>();
  const Location& where = node.location();
  const Block record = block_of(Check{boolean(false), check.message, check.misfit}, where);
  const Block leave{{intrinsic(Intrinsic::Record, 0, record, where),
                     Node(assignment(failed, boolean(true)), where), Node(Exit{label}, where)}};
  return {If{negation(check.condition), leave}, where};
}

bool is_barrier(const Node& node) {
  return intrinsic_of(node) == Intrinsic::Barrier;
}

/// A barrier at which no thread leaves adds nothing to one just before it.
Block without_idle_barriers(const Block& block) {
  const auto repeats = [](const Node& first, const Node& second) {
    return is_barrier(first) && is_barrier(second) && second.as<Let>()->value == 0;
  };
  std::vector<Node> kept;
  for (const Node& node : block.nodes) {
    if (kept.empty() || !repeats(kept.back(), node)) {
      kept.push_back(map_blocks(
          node, [](const Block& inner, std::size_t) { return without_idle_barriers(inner); }));
    }
  }
  return {std::move(kept), block.locals};
}

} // namespace

Block place_barriers(const Block& block, const Context& context, const Expr& thread) {
  Pending pending;
  return Placer(block, context, thread).place(block, context.declaring(block.locals), pending);
}

Block leave_together(const Block& block, Names& names) {
  if (!any_node(block, is_collective) || !any_node(block, is_check)) {
    return block;
  }
  const Container flag{.name = names.fresh("failed"), .type = Type::Bool};
  const Expr failed = memlet(flag.name, flag.type, {});
  Block result = block_of(assignment(failed, boolean(false)), {});
  result.locals.push_back(flag);
  append(result, rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
           if (!is_thread_nest(node) || !any_node({{node}}, is_check)) {
             return {node};
           }
           const std::string label = names.fresh("phase_end");
           const Block leaving = rewrite_nodes({{node}}, [&](const Node& inner) {
             return std::vector{is_check(inner) ? skipping(inner, failed, label) : inner};
           });
           return {Node(Region{label, leaving}, node.location()), barrier(failed)};
         }));
  return without_idle_barriers(result);
}

} // namespace weir::codegen::gpu
