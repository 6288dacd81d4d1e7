#include "codegen/passes/chase.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/misfit.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// The iterations between two links of a chain.
constexpr std::int64_t lead = 6;
/// A hint for a longer chain costs more than it saves.
constexpr int most_links = 3;
constexpr std::size_t largest_index = 128;

/// The loads, one after another, that an expression takes from the loop's index on.
int links(const Expr& expr, const std::string& index) {
  int most = 0;
  for (const Expr& operand : expr.operands()) {
    most = std::max(most, links(operand, index));
  }
  return most + (is_element(expr) && mentions(expr, index) ? 1 : 0);
}

/// What an iteration reads first, as formulas of its index alone.
class Chains {
public:
  /// Threads may be writing the `unsettled` containers, so no hint reads them.
  Chains(const Loop& loop, std::set<std::string> unsettled)
      : index_(loop.index), inner_(declared_names(loop.body)), unsettled_(std::move(unsettled)) {
    visit(loop.body);
  }

  /// The first element of each container that is found through data, if the range of a loop is too.
  std::vector<Expr> ends() const { return has_distant_rows_ ? ends_ : std::vector<Expr>{}; }

private:
  /// A guess, as a hint may be: a negative index is left as it is, and so gets none.
  Expr resolved(const Expr& expr) const {
    return rewrite(expr, [&](const Expr& part) {
      if (part.op() == Op::Checked) {
        return as_written(part[0], part[1]);
      }
      const auto known = part.operands().empty() ? values_.find(part) : values_.end();
      return known != values_.end() ? known->second : part;
    });
  }

  void define(const Expr& name, const Expr& value) {
    if (const Expr formula = resolved(value); formula.size() <= largest_index) {
      values_.insert_or_assign(name, formula);
    }
  }

  bool can_be_read_early(const Expr& index) const {
    bool can = !mentions_any(index, inner_);
    for_each(index, [&](const Expr& part) { can = can && !unsettled_.contains(part.name()); });
    return can;
  }

  void note(const Expr& part) {
    if (!is_element(part) || std::ranges::count(ends_, part.name(), &Expr::name) != 0 ||
        std::ranges::count(inner_, part.name()) != 0) {
      return;
    }
    const Expr element = resolved(part);
    const int length = links(element, index_);
    if (length > 1 && length <= most_links &&
        std::ranges::all_of(element.operands(),
                            [&](const Expr& e) { return can_be_read_early(e); })) {
      ends_.push_back(element);
    }
  }

  void visit(const Block& block) {
    for (const Node& node : block.nodes) {
      for (const Expr& expr : expressions(node)) {
        for_each(expr, [&](const Expr& part) { note(part); });
      }
      if (const auto* loop = node.as<Loop>()) {
        has_distant_rows_ = has_distant_rows_ || links(resolved(loop->end), index_) > 1;
        define(symbol(loop->index), loop->begin);
      } else if (const auto* let = node.as<Let>()) {
        define(symbol(let->name), let->value);
      } else if (const auto* tasklet = node.as<Tasklet>()) {
        for (const Write& write : tasklet->writes) {
          if (!write.wcr && !is_element(write.target)) {
            define(write.target, write.value);
          }
        }
      }
      std::ranges::for_each(blocks(node), [&](const Block* inner) { visit(*inner); });
    }
  }

  std::string index_;
  std::vector<std::string> inner_;
  std::set<std::string> unsettled_;
  /// The latest value of each scalar. A stale one only makes a hint useless.
  std::map<Expr, Expr> values_;
  std::vector<Expr> ends_;
  bool has_distant_rows_ = false;
};

/// The element in the expression that must be loaded first.
Expr first_load(const Expr& expr) {
  for (const Expr& operand : expr.operands()) {
    if (const Expr found = first_load(operand); is_element(found)) {
      return found;
    }
  }
  return expr;
}

/// Loads what the element's indices need, as long as each exists, and then prefetches it.
Block hint(const Expr& element, const Context& context, Names& names) {
  const Expr load = first_load(element);
  Block block;
  if (load == element) {
    add_prefetch(element, context.container(element.name()), block);
    return block;
  }
  block.locals.push_back({.name = names.fresh(load.name() + "_ahead"), .type = load.type()});
  const Expr loaded = memlet(block.locals.back().name, load.type(), {});
  block.nodes.emplace_back(assignment(loaded, load), element.location());
  append(block,
         hint(rewrite(element, [&](const Expr& part) { return part == load ? loaded : part; }),
              context, names));
  return block_of(If{exists(load, context.container(load.name())), block}, element.location());
}

Loop with_hints(Loop loop, const std::set<std::string>& unsettled, const Context& context,
                Names& names) {
  Block hints;
  for (const Expr& element : Chains(loop, unsettled).ends()) {
    const Expr ahead =
        symbol(loop.index) + lead * loop.step * (most_links + 1 - links(element, loop.index));
    hints.nodes.emplace_back(
        If{lt(ahead, loop.end), hint(substitute(element, {{loop.index, ahead}}), context, names)},
        element.location());
  }
  loop.body.nodes.insert(loop.body.nodes.begin(), hints.nodes.begin(), hints.nodes.end());
  return loop;
}

bool names_data(const Node& node) {
  return node.as<Let>() != nullptr && !node.as<Let>()->value.is_pure();
}

} // namespace

Block chase_indices(const Block& block, const Context& context, Names& names) {
  std::optional<std::set<std::string>> written_by_threads;
  const ContextRule rule = [&](const Node& node, const Context& here) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      return std::vector{rewrite_children(node, here, rule)};
    }
    if (loop->schedule.width != 1 || loop->step > INT32_MAX || !any_node(loop->body, names_data)) {
      return std::vector{node};
    }
    const auto outer = written_by_threads;
    const std::set<std::string> written = outer ? *outer : written_containers(loop->body);
    if (is_concurrent(loop->schedule.placement)) {
      written_by_threads = written;
    }
    const Node inner = rewrite_children(node, here, rule);
    written_by_threads = outer;
    if (sole_loop(loop->body) != nullptr) { // a nest stays whole, and its last loop has the hints
      return std::vector{inner};
    }
    return std::vector{Node(with_hints(*inner.as<Loop>(), written, here, names), node.location())};
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
