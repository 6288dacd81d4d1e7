#include "transforms/auto/fusion/temporaries.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/fusion/inlining.hpp"
#include "transforms/motion/handover.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms {
namespace {

/// How the body uses one container.
struct Usage {
  std::string name;
  bool is_temporary = false;
  bool is_array = false;
  int stores = 0;
  int reads = 0;
  int copies = 0;  // reads that are all of a stored value
  int reduced = 0; // reads for an update that some loop of theirs does not move
  /// Whether no node of the declaring block but one, a loop or a branch, uses it.
  bool is_nested = false;
};

/// Counts every container's uses in one walk, so that steps are tried only where they may apply.
class Census {
public:
  explicit Census(const ir::Program& program) { visit(program.body); }

  /// In the order of the first uses. Temporaries that are never used come last.
  std::vector<Usage> take() && {
    std::ranges::sort(entries_, {}, &Entry::first_use);
    std::vector<Usage> usages;
    std::ranges::transform(entries_, std::back_inserter(usages), &Entry::usage);
    return usages;
  }

private:
  struct Entry {
    Usage usage;
    std::size_t first_use = SIZE_MAX;
    std::size_t depth = 0; // of the declaring block
    const ir::Node* holder = nullptr;
  };

  Entry& entry(const std::string& name) {
    const auto [position, is_new] = positions_.emplace(name, entries_.size());
    if (is_new) {
      entries_.push_back({{name}});
    }
    return entries_[position->second];
  }

  Usage& use(const ir::Expr& memlet) {
    Entry& used = entry(memlet.name());
    const ir::Node* holder = path_[used.depth];
    used.usage.is_nested = used.holder == nullptr ? path_.size() > used.depth + 1
                                                  : used.usage.is_nested && used.holder == holder;
    used.holder = holder;
    used.first_use = std::min(used.first_use, uses_++);
    return used.usage;
  }

  bool is_reduced(const ir::Expr& read, const ir::Write& write) const {
    return write.wcr && std::ranges::any_of(path_, [&](const ir::Node* node) {
             const auto* loop = node->as<ir::Loop>();
             return loop != nullptr && ir::mentions(read, loop->index) &&
                    !ir::mentions(write.target, loop->index);
           });
  }

  void count_reads(const ir::Expr& expr, const ir::Write* write = nullptr) {
    ir::for_each(expr, [&](const ir::Expr& part) {
      if (part.op() == ir::Op::Memlet) {
        Usage& usage = use(part);
        ++usage.reads;
        usage.copies += write != nullptr && !write->wcr && &part == &expr ? 1 : 0;
        usage.reduced += write != nullptr && is_reduced(part, *write) ? 1 : 0;
      }
    });
  }

  void visit(const ir::Tasklet& tasklet) {
    for (const ir::Write& write : tasklet.writes) {
      count_reads(write.value, &write);
      for (const ir::Expr& index : write.target.operands()) {
        count_reads(index);
      }
      use(write.target).stores += write.wcr ? 0 : 1;
    }
  }

  void visit(const ir::Block& block) {
    for (const ir::Container& local : block.locals) {
      Entry& declared = entry(local.name);
      declared.usage.is_temporary = true;
      declared.usage.is_array = !local.shape.empty();
      declared.depth = path_.size();
    }
    for (const ir::Node& node : block.nodes) {
      path_.push_back(&node);
      if (const auto* tasklet = node.as<ir::Tasklet>()) {
        visit(*tasklet);
      } else {
        std::ranges::for_each(ir::expressions(node),
                              [&](const ir::Expr& expr) { count_reads(expr); });
      }
      std::ranges::for_each(ir::blocks(node), [&](const ir::Block* inner) { visit(*inner); });
      path_.pop_back();
    }
  }

  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> positions_;
  std::vector<const ir::Node*> path_;
  std::size_t uses_ = 0;
};

std::vector<Usage> usages(const Planner& planner) {
  return Census(planner.program()).take();
}

/// The containers that the writes to one read.
std::set<std::string> inputs_of(const ir::Program& program, const std::string& name) {
  std::set<std::string> inputs;
  for (const ir::Cursor& use : ir::find_uses(program, name)) {
    if (ir::writes(use.node(), name)) {
      for (const ir::Access& access : own_accesses(use)) {
        inputs.insert(access.container());
      }
    }
  }
  return inputs;
}

} // namespace

void drop_dead_stores(Planner& planner, const HandMade& hand_made) {
  const std::vector<Usage> all = usages(planner);
  std::set<std::string> weakened; // these may have lost their readers; going backwards finds them
  for (const Usage& usage : std::views::reverse(all)) {
    const bool is_suspect =
        usage.stores > 1 ||
        (usage.is_temporary && (usage.reads == 0 || weakened.contains(usage.name)));
    if (!is_suspect || hand_made.has(usage.name)) {
      continue;
    }
    std::set<std::string> inputs = inputs_of(planner.program(), usage.name);
    if (planner.attempt({"RemoveDeadStores", {usage.name}})) {
      weakened.merge(inputs);
    }
  }
}

void remove_copies(Planner& planner, const HandMade& hand_made) {
  for (const Usage& usage : usages(planner)) {
    if (usage.is_array && usage.copies > 0 && !hand_made.pins(usage.name)) {
      planner.attempt({"RemoveCopy", {usage.name}});
    }
  }
}

void sink_temporaries(Planner& planner, const HandMade& hand_made) {
  for (const Usage& usage : usages(planner)) {
    if (usage.is_temporary && usage.is_nested && !hand_made.has(usage.name)) {
      planner.attempt({"Shrink", {usage.name}});
    }
  }
}

void fuse_reductions(Planner& planner, const HandMade& hand_made) {
  for (const Usage& usage : usages(planner)) {
    if (usage.is_array && usage.reads > 0 && usage.reduced == usage.reads &&
        !hand_made.has(usage.name)) {
      planner.attempt({"MapReduceFusion", {usage.name}});
    }
  }
}

void inline_temporaries(Planner& planner, const HandMade& hand_made) {
  constexpr int most_uses = 32;
  for (const Usage& usage : usages(planner)) {
    if (usage.is_temporary && usage.reads > 0 && usage.reads + usage.stores <= most_uses &&
        !hand_made.has(usage.name) && is_worth_inlining(planner.program(), usage.name)) {
      planner.attempt({"Inline", {usage.name}});
    }
  }
}

} // namespace weir::transforms
