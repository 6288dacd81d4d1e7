#include "codegen/passes/look_ahead.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/analysis/partition.hpp"
#include "ir/integers.hpp"
#include "ir/range.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weir::codegen {

using namespace ir;

namespace {

constexpr std::size_t fewest_lines = 4;
/// How far ahead to be: enough to cover memory's latency, and too little to be evicted again.
constexpr std::int64_t least_ahead_bytes = 8 << 10;
constexpr std::int64_t most_ahead_bytes = 64 << 10;

Expr with_last_index(const Expr& memlet, const Expr& index) {
  std::vector<Expr> indices = memlet.operands();
  indices.back() = simplify(index);
  return memlet.with_operands(std::move(indices));
}

/// The last of each, since an array may start anywhere in a line.
std::vector<Expr> one_for_each_line(const std::set<Expr>& memlets, const Loop& lanes) {
  std::map<Expr, std::set<std::int64_t>> rows;
  for (const Expr& memlet : memlets) {
    for (int lane = 0; lane < lanes.schedule.width; ++lane) {
      const Expr element =
          simplify(substitute(memlet, {{lanes.index, lanes.begin + lane * lanes.step}}));
      Linear last = linear(element.operands().back());
      const std::int64_t offset = std::exchange(last.offset, 0);
      rows[with_last_index(element, to_expr(last))].insert(offset);
    }
  }
  std::vector<Expr> elements;
  for (const auto& [row, offsets] : rows) {
    for (auto next = offsets.begin(); next != offsets.end();) {
      next = offsets.lower_bound(*next + line_bytes / bytes(row.type()));
      elements.push_back(with_last_index(row, row.operands().back() + *std::prev(next)));
    }
  }
  return elements;
}

/// The same iteration, but for one index that is further on by about this much data.
Substitution later_in(const Loop& loop, std::int64_t iteration_bytes) {
  return {
      {loop.index, symbol(loop.index) + ceil_div(least_ahead_bytes, iteration_bytes) * loop.step}};
}

/// A loop of one vector, and the loops of constant extent between it and an outer one.
struct Leaf {
  const Loop* lanes;
  std::vector<Loop> between{}; // without their bodies
  std::int64_t runs = 1;
  /// Which of them this is.
  Expr number = 0;

  std::int64_t work() const { return runs * std::ssize(lanes->body.nodes); }
};

/// False if the block has other control flow.
bool find_leaves(const Block& block, const Leaf& outer, std::vector<Leaf>& leaves) {
  return std::ranges::all_of(block.nodes, [&](const Node& node) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      return blocks(node).empty();
    }
    Leaf leaf = outer;
    if (is_one_vector(*loop)) {
      leaf.lanes = loop;
      leaves.push_back(std::move(leaf));
      return true;
    }
    const std::int64_t trips = trip_count(*loop).as_integer().value_or(0);
    if (trips < 1 || trips > most_ahead_bytes / leaf.runs || loop->step != 1 ||
        loop->schedule.width != 1) {
      return false;
    }
    leaf.between.push_back({loop->index, loop->begin, loop->end});
    leaf.runs *= trips;
    leaf.number = leaf.number * trips + symbol(loop->index) - loop->begin;
    return find_leaves(loop->body, leaf, leaves);
  });
}

/// Adjacent elements of one array, from `first`.
struct Stretch {
  Expr first;
  std::int64_t bytes;
};

class Scout {
public:
  Scout(const Program& program, const Machine& machine) : program_(&program), machine_(&machine) {}

  std::vector<Node> operator()(const Node& node, const Context& context) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr) {
      return {rewrite_children(node, context, std::ref(*this))};
    }
    if (loop->schedule.width == 1) {
      const std::set<std::string> before = covered_;
      share_stretches(*loop, context);
      around_.push_back(loop);
      const Node rewritten = rewrite_children(node, context, std::ref(*this));
      around_.pop_back();
      covered_ = before;
      return {rewritten};
    }
    Block block = std::exchange(shares_[loop], {});
    if (is_one_vector(*loop)) {
      add_own_lines(*loop, context, block);
    }
    block.nodes.push_back(node);
    return block.nodes;
  }

private:
  using Lines = std::map<std::string, std::vector<Expr>>;

  /// Tables are read in order.
  bool needs_hints(const Container& array) const {
    return !array.shape.empty() && !fits_in(array, 2 * machine_->l2_bytes) &&
           !covered_.contains(array.name) &&
           std::ranges::count(program_->constants, array.name, &Container::name) == 0;
  }

  /// By array, where there are many.
  Lines lines_of(const Loop& lanes, const Context& context) const {
    std::map<std::string, std::set<Expr>> memlets;
    for_each_memlet(lanes.body, [&](const Expr& memlet) {
      const Container* array = memlet.operands().empty() ? nullptr : context.find(memlet.name());
      if (array != nullptr && needs_hints(*array) && has_pure_indices(memlet)) {
        memlets[memlet.name()].insert(memlet);
      }
    });
    Lines lines;
    const std::vector<std::string> inner = declared_names(lanes.body);
    for (auto& [name, own] : memlets) {
      std::erase_if(own, [&](const Expr& memlet) { return mentions_any(memlet, inner); });
      if (std::vector<Expr> all = one_for_each_line(own, lanes); all.size() >= fewest_lines) {
        lines.emplace(name, std::move(all));
      }
    }
    return lines;
  }

  /// What a leaf's lines add up to over its runs, if that is short and has no gaps.
  static std::optional<Stretch> stretch_of(const Leaf& leaf, const std::vector<Expr>& lines) {
    const Expr row = with_last_index(lines.front(), 0);
    std::optional<Expr> least;
    std::optional<Expr> most;
    for (const Expr& line : lines) {
      const Range range = range_of(line.operands().back(), leaf.between);
      if (with_last_index(line, 0) != row || !range.least || !range.most) {
        return std::nullopt;
      }
      least = simplify(minimum(least.value_or(*range.least), *range.least));
      most = simplify(maximum(most.value_or(*range.most), *range.most));
    }
    const auto moves_the_row = [&](const Loop& loop) { return mentions(row, loop.index); };
    const std::int64_t reach = simplify(*most - *least).as_integer().value_or(most_ahead_bytes);
    const std::int64_t limit =
        std::min(leaf.runs * std::ssize(lines) * line_bytes, most_ahead_bytes);
    if (reach > (limit - line_bytes) / bytes(row.type()) ||
        std::ranges::any_of(leaf.between, moves_the_row)) {
      return std::nullopt;
    }
    return Stretch{with_last_index(row, *least), reach * bytes(row.type()) + line_bytes};
  }

  void share_stretches(const Loop& loop, const Context& context) {
    std::vector<Leaf> leaves;
    if (!find_leaves(loop.body, {}, leaves) || leaves.size() < 2) {
      return;
    }
    for (const Leaf& leaf : leaves) {
      for (const auto& [name, lines] : lines_of(*leaf.lanes, context)) {
        if (const auto stretch = stretch_of(leaf, lines);
            stretch && mentions(stretch->first, loop.index)) {
          const Expr later = substitute(stretch->first, later_in(loop, stretch->bytes));
          share({later, stretch->bytes}, context.container(name), leaves);
          covered_.insert(name);
        }
      }
    }
  }

  /// In proportion to their work.
  void share(const Stretch& stretch, const Container& array, std::span<const Leaf> leaves) {
    std::int64_t work_left = 0;
    for (const Leaf& leaf : leaves) {
      work_left += leaf.work();
    }
    std::int64_t done = 0;
    for (const Leaf& leaf : leaves) {
      const std::int64_t left =
          std::max<std::int64_t>(ceil_div(stretch.bytes, line_bytes) - done, 0);
      const std::int64_t each =
          ceil_div(left * leaf.work() / std::max<std::int64_t>(work_left, 1), leaf.runs);
      for (std::int64_t own = 0; own < each; ++own) {
        const Expr line = done + leaf.number * each + own;
        const Expr index =
            stretch.first.operands().back() + line * (line_bytes / bytes(array.type));
        add_prefetch(with_last_index(stretch.first, index), array, shares_[leaf.lanes]);
      }
      done += each * leaf.runs;
      work_left -= leaf.work();
    }
  }

  void add_own_lines(const Loop& lanes, const Context& context, Block& block) const {
    for (const auto& [name, lines] : lines_of(lanes, context)) {
      const Substitution later = a_little_later(lines);
      for (const Expr& element : later.empty() ? std::vector<Expr>{} : lines) {
        add_prefetch(simplify(substitute(element, later)), context.container(name), block);
      }
    }
  }

  /// In the outermost loop whose iterations are short.
  Substitution a_little_later(const std::vector<Expr>& lines) const {
    Substitution later;
    std::int64_t iteration_bytes = std::ssize(lines) * line_bytes;
    for (const Loop* loop : std::views::reverse(around_)) {
      if (!mentions(lines.front(), loop->index)) {
        continue;
      }
      later = later_in(*loop, iteration_bytes);
      const std::optional<std::int64_t> trips = most_trips(*loop);
      if (!trips || *trips < 1 || *trips > most_ahead_bytes / iteration_bytes) {
        break;
      }
      iteration_bytes *= *trips;
    }
    return later;
  }

  const Program* program_;
  const Machine* machine_;
  /// Outermost first.
  std::vector<const Loop*> around_;
  /// The arrays whose stretches are shared here, and the shares that wait for their leaves.
  std::set<std::string> covered_;
  std::map<const Loop*, Block> shares_;
};

} // namespace

Block look_ahead(const Block& block, const Context& context, const Machine& machine) {
  Scout scout(context.program(), machine);
  return rewrite(block, context, std::ref(scout));
}

} // namespace weir::codegen
