#include "ir/analysis/access.hpp"

#include "ir/analysis/facts.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

class Collector {
public:
  explicit Collector(std::string_view only)
      : only_(only), filter_(only.empty() ? 0 : filter_of(only)) {}

  void visit(Context context, std::span<const Node> nodes) {
    for (const Node& node : nodes) {
      if (may_hold_wanted(node.names())) {
        visit(context, node);
      }
      context = context_after(context, node);
    }
  }

  std::vector<Access> take() { return std::move(found_); }

private:
  bool may_hold_wanted(NameFilter names) const { return (names & filter_) == filter_; }

  bool is_wanted(const Expr& memlet) const {
    return (only_.empty() || memlet.name() == only_) && !locals_.contains(memlet.name());
  }

  void visit(const Context& context, const Node& node) {
    if (const auto* tasklet = node.as<Tasklet>()) {
      visit(context, node, *tasklet);
      return;
    }
    const bool repeats = node.as<While>() != nullptr;
    const std::vector<Expr> own = expressions(node);
    const std::size_t changed = targets(node).size(); // those come first
    for (const Expr& expr : std::span(own).subspan(changed)) {
      read(repeats ? context.with({.exact = false}) : context, node, expr);
    }
    for (const Expr& target : std::span(own).first(changed)) {
      read_operands(context, node, target);
      if (is_wanted(target)) {
        const bool pushes = node.as<Push>() != nullptr;
        found_.push_back(
            {pushes ? Access::Kind::Push : Access::Kind::Exchange, target, context, node});
      }
    }
    if (const auto* consume = node.as<Consume>()) {
      locals_.insert(consume->items);
    }
    std::size_t which = 0;
    for (const Block* block : blocks(node)) {
      for (const Container& local : block->locals) {
        locals_.insert(local.name);
      }
      visit(context.inside(node, which++), block->nodes);
    }
  }

  void visit(const Context& context, const Node& node, const Tasklet& tasklet) {
    for (const Write& write : tasklet.writes) {
      read_operands(context, node, write.target);
      read(context, node, write.value);
    }
    for (const Write& write : tasklet.writes) {
      if (is_wanted(write.target)) {
        const Access::Kind kind = write.wcr ? Access::Kind::Update : Access::Kind::Store;
        found_.push_back({kind, write.target, context, node, &write});
      }
    }
  }

  void read(const Context& context, const Node& node, const Expr& expr) {
    read_operands(context, node, expr);
    if (expr.op() == Op::Memlet && is_wanted(expr)) {
      found_.push_back({Access::Kind::Read, expr, context, node});
    }
  }

  void read_operands(const Context& context, const Node& node, const Expr& expr) {
    for (std::size_t i = 0; i < expr.operands().size(); ++i) {
      if (!expr[i].is_pure() && may_hold_wanted(expr[i].names())) {
        read(operand_context(context, expr.op(), expr[0], i), node, expr[i]);
      }
    }
  }

  std::string_view only_;
  NameFilter filter_;
  std::set<std::string_view> locals_;
  std::vector<Access> found_;
};

} // namespace

std::vector<Access> accesses(const Context& context, std::span<const Node> nodes,
                             std::string_view only) {
  // An Exit to a Region outside the nodes may cut them short, which no fact inside them would say.
  const bool may_leave = !std::ranges::all_of(context.facts(), &Fact::exact) &&
                         escapes(Block{.nodes = {nodes.begin(), nodes.end()}});
  Collector collector(only);
  collector.visit(may_leave ? context.with({.exact = false}) : context, nodes);
  return collector.take();
}

} // namespace weir::ir
