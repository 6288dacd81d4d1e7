#include "ir/analysis/partition.hpp"

#include "ir/analysis/access.hpp"
#include "ir/analysis/facts.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

/// Values for the symbols far from every edge: large extents, small offsets, loops half way
/// through. They only guide the choice of cuts, and any cuts are correct.
class Typical {
public:
  explicit Typical(const Context& context) {
    for (const std::string& size : context.program().sizes) {
      values_.emplace(size, large);
    }
    for (const Fact& fact : context.facts()) {
      if (const auto ends = ends_of(fact)) {
        const Expr last = value(ends->second, large);
        values_.emplace(fact.symbol, floor_div(value(ends->first, 1) + last, 2));
      }
    }
  }

  std::int64_t operator()(const Expr& expr) { return value(expr, 1).as_integer().value_or(0); }

private:
  static constexpr std::int64_t large = 1 << 20;

  Expr value(const Expr& expr, std::int64_t unknown) {
    return rewrite(expr, [&](const Expr& part) {
      return part.op() == Op::Symbol
                 ? values_.try_emplace(part.name(), cast(part.type(), unknown)).first->second
                 : part;
    });
  }

  Substitution values_;
};

/// A loop's last index is at most any of the candidates of its `min`, and likewise the first. The
/// one that moves with `index` tells where a tile meets an edge.
Expr moving_bound(const Expr& bound, std::string_view index) {
  return rewrite(bound, [&](const Expr& part) {
    const bool moves = is_extremum(part.op()) && mentions(part, index);
    return moves ? part[mentions(part[0], index) ? 0 : 1] : part;
  });
}

/// The part of a loop's range in which every choice in its body falls the usual way.
class SteadyRange {
public:
  SteadyRange(const Context& context, const Node& node)
      : loop_(node.as<Loop>()), body_(context.inside(node)), begin_(loop_->begin),
        end_(loop_->end) {
    visit(body_, loop_->body, false);
  }

  const Expr& begin() const { return begin_; }
  const Expr& end() const { return end_; }

private:
  void visit(const Context& context, const Block& block, bool is_masked) {
    for (const Node& node : block.nodes) {
      const auto* loop = node.as<Loop>();
      if (loop == nullptr) {
        for (const Expr& expr : expressions(node)) {
          if (is_masked) {
            visit_indices(context, expr);
          } else {
            visit(context, expr, node.as<Let>() != nullptr);
          }
        }
      }
      std::size_t which = 0;
      for (const Block* inner : blocks(node)) {
        visit(context.inside(node, which++), *inner,
              is_masked || (loop != nullptr && is_one_vector(*loop)));
      }
    }
  }

  void visit_indices(const Context& context, const Expr& expr) {
    if (expr.op() == Op::Memlet) {
      visit(context, expr, true);
    } else if (!expr.is_pure()) {
      for (const Expr& operand : expr.operands()) {
        visit_indices(context, operand);
      }
    }
  }

  /// Gives what is left of the expression in the steady range, so that nested clamps resolve too.
  Expr visit(const Context& context, const Expr& original, bool in_index) {
    std::vector<Expr> operands = original.operands();
    for (Expr& operand : operands) {
      operand = visit(context, operand, in_index || original.op() == Op::Memlet);
    }
    Expr expr = original.with_operands(std::move(operands));
    const auto is_index = [](const Expr& e) { return e.type() == Type::Int64 && e.is_pure(); };
    if (expr.operands().empty() || !std::ranges::all_of(expr.operands(), is_index)) {
      return expr;
    }
    const Op op = expr.op();
    if (affine::compares_integers(expr)) {
      keep_order(context, op, expr[0], expr[1]);
      return boolean(Typical(context)(expr) != 0);
    }
    return in_index ? steady_index(context, expr) : expr;
  }

  Expr steady_index(const Context& context, const Expr& expr) {
    switch (expr.op()) {
    case Op::Min:
    case Op::Max:
      return expr[keep_order(context, expr.op(), expr[0], expr[1]) == (expr.op() == Op::Min) ? 0
                                                                                             : 1];
    case Op::Abs:
      return keep_order(context, Op::Max, 0, expr[0]) ? expr[0] : -expr[0];
    case Op::Mod:
    case Op::Checked:
      return keep_within(context, expr[0], expr[1]) ? expr[0] : expr;
    default:
      return expr;
    }
  }

  /// Returns whether `a` is the one that usually comes first.
  bool keep_order(const Context& context, Op op, const Expr& a, const Expr& b) {
    const std::int64_t gap = Typical(context)(b - a);
    const bool a_leads = op == Op::Lt ? gap > 0 : gap >= 0;
    const bool allows_ties = is_extremum(op) || op == (a_leads ? Op::Le : Op::Lt);
    keep_non_negative(context, (a_leads ? b - a : a - b) - (allows_ties ? 0 : 1));
    return a_leads;
  }

  /// Returns whether the index usually is within the extent.
  bool keep_within(const Context& context, const Expr& index, const Expr& extent) {
    Typical typical(context);
    if (typical(index) < 0 || typical(index) >= typical(extent)) {
      return false;
    }
    keep_non_negative(context, index);
    keep_non_negative(context, extent - 1 - index);
    return true;
  }

  /// Narrows the range to where `margin` is not negative in any iteration of the inner loops.
  void keep_non_negative(const Context& context, Expr margin) {
    const std::vector<Fact> inner = facts_beyond(body_, context);
    for (std::size_t i = inner.size(); i-- > 0;) {
      if (const auto ends = ends_of(inner[i])) {
        const Expr& worst = slope(margin, inner[i].symbol) > 0 ? ends->first : ends->second;
        margin = substitute(margin, {{inner[i].symbol, moving_bound(worst, loop_->index)}});
      }
    }
    const std::int64_t scale = slope(margin, loop_->index);
    if (scale == 0 || mentions_any(margin, symbols_of(inner))) {
      return;
    }
    const Expr rest = substitute(margin, {{loop_->index, 0}});
    if (scale > 0) {
      begin_ = simplify(maximum(begin_, ceil_div(-rest, scale)));
    } else {
      end_ = simplify(minimum(end_, floor_div(rest, -scale) + 1));
    }
  }

  /// 0 unless it is a constant.
  static std::int64_t slope(const Expr& expr, std::string_view name) {
    return affine::modest_constant(stride_of(expr, name).value_or(0)).value_or(0);
  }

  const Loop* loop_;
  Context body_;
  Expr begin_;
  Expr end_;
};

/// Splitting would cost such a loop the constant extent by which it is unrolled, and would deal
/// the iterations of a Thread loop to other threads.
bool stays_whole(const Context& context, const Node& node) {
  constexpr std::int64_t short_loop = 16;
  const Loop& loop = *node.as<Loop>();
  const auto most = most_trips(loop);
  const auto indexes_register = [&](const Access& access) {
    return mentions(access.memlet, loop.index) &&
           access.context.container(access.container()).storage == Storage::Register;
  };
  return loop.schedule.unroll == LoopSchedule::whole || is_one_vector(loop) ||
         (most && loop.schedule.placement == Placement::Thread) || (most && *most <= short_loop) ||
         (most && std::ranges::any_of(accesses(context, std::span(&node, 1)), indexes_register));
}

bool has_long_loop(const Context& context, const Node& node) {
  std::size_t which = 0;
  return std::ranges::any_of(blocks(node), [&](const Block* block) {
    const Context inner = context.inside(node, which++);
    return std::ranges::any_of(block->nodes, [&](const Node& child) {
      return (child.as<Loop>() != nullptr && !stays_whole(inner, child)) ||
             has_long_loop(inner, child);
    });
  });
}

class Splitter {
public:
  Splitter(const Program& program, const Block& block) {
    for (const Block* scope : {&program.setup, &program.body, &block}) {
      std::ranges::move(declared_names(*scope), std::inserter(taken_, taken_.end()));
    }
    taken_.insert(program.sizes.begin(), program.sizes.end());
    for (const Parameter& parameter : program.parameters) {
      taken_.insert(parameter.container.name);
    }
    for (const auto* containers : {&program.results, &program.constants}) {
      for (const Container& container : *containers) {
        taken_.insert(container.name);
      }
    }
  }

  std::vector<Node> operator()(const Node& node, const Context& context) {
    const Loop* loop = node.as<Loop>();
    const bool is_vector = loop != nullptr && loop->schedule.width != 1;
    if (loop == nullptr || (!is_vector && has_long_loop(context, node))) {
      return {rewrite_children(node, context, std::ref(*this))};
    }
    return stays_whole(context, node) ? std::vector{node} : split(context, node);
  }

private:
  std::vector<Node> split(const Context& context, const Node& node) {
    const Loop& loop = *node.as<Loop>();
    const SteadyRange steady(context, node);
    if (steady.begin() == loop.begin && steady.end() == loop.end) {
      return {node};
    }
    const Expr first = simplify(context, steady.begin());
    const Expr last = simplify(context, steady.end());
    const bool has_head = !prove(context, le(first, loop.begin));
    const bool has_tail = !prove(context, le(loop.end, last));
    if (!has_head && !has_tail) {
      return {node};
    }
    Block pieces;
    if (has_head) {
      pieces.nodes.push_back(renamed(piece(node, loop.begin, minimum(first, loop.end)), "head"));
    }
    pieces.nodes.push_back(piece(node, first, last));
    if (has_tail) {
      pieces.nodes.push_back(renamed(piece(node, maximum(first, last), loop.end), "tail"));
    }
    return simplify(context, pieces).nodes;
  }

  /// The iterations from `begin`, which is not before the loop's own, up to `end`.
  static Node piece(const Node& node, const Expr& begin, const Expr& end) {
    Loop loop = *node.as<Loop>();
    // A cut far past the end could wrap as it is rounded up to a whole step.
    const Expr distance = minimum(begin, maximum(loop.begin, loop.end)) - loop.begin;
    loop.begin = loop.step == 1 ? begin : loop.begin + ceil_div(distance, loop.step) * loop.step;
    loop.end = end;
    return {std::move(loop), node.location()};
  }

  Node renamed(const Node& node, std::string_view suffix) {
    const Block block{.nodes = {node}};
    std::map<std::string, std::string, std::less<>> names;
    for (const std::string& name : declared_names(block)) {
      std::string fresh = fmt::format("{}_{}", name, suffix);
      for (int count = 2; !taken_.insert(fresh).second; ++count) {
        fresh = fmt::format("{}_{}{}", name, suffix, count);
      }
      names.emplace(name, std::move(fresh));
    }
    return rename(block, names).nodes.front();
  }

  std::set<std::string> taken_;
};

} // namespace

bool is_one_vector(const Loop& loop) {
  return loop.schedule.width > 1 && trip_count(loop).as_integer() == loop.schedule.width;
}

Block split_wraps(const Context& context, const Block& block) {
  Splitter splitter(context.program(), block);
  return rewrite(block, context, std::ref(splitter));
}

} // namespace weir::ir
