// The `simplify` functions of prove.hpp.
#include "ir/analysis/facts.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/dft.hpp"
#include "ir/misfit.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::ir {
namespace {

bool has_operation(const Expr& expr, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, expr.op()) != ops.end() ||
         std::ranges::any_of(expr.operands(),
                             [&](const Expr& operand) { return has_operation(operand, ops); });
}

bool is_piecewise(const Expr& expr) {
  return has_operation(expr, {Op::Min, Op::Max, Op::Select, Op::Abs});
}

std::optional<bool> decide(const Context& context, const Expr& condition) {
  if (prove(context, condition)) {
    return true;
  }
  return prove(context, negation(condition)) ? std::optional(false) : std::nullopt;
}

/// Whether the expression calculates with an int64 that the caller or the data may set to anything.
bool may_wrap(const Context& context, const Expr& expr) {
  if (!has_operation(expr, {Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Pow, Op::ShiftLeft, Op::Abs})) {
    return false;
  }
  const auto is_wide_parameter = [&](const Parameter& parameter) {
    return parameter.by_value && parameter.container.type == Type::Int64 &&
           mentions(expr, parameter.container.name);
  };
  const auto is_data = [&](const Fact& fact) {
    return !fact.symbol.empty() && !fact.condition.is_pure() && mentions(expr, fact.symbol);
  };
  return std::ranges::any_of(context.program().parameters, is_wide_parameter) ||
         std::ranges::any_of(context.facts(), is_data);
}

Expr tidy_index(const Context& context, const Expr& expr);

/// Tidies the ends of a range on the assumption that it is not empty, if it then is empty whenever
/// it was. This turns the length of `A[1:-1]` into `N - 2`.
std::pair<Expr, Expr> tidy_range(const Context& context, const Expr& begin, const Expr& end) {
  const Context running = context.assuming(lt(begin, end));
  const Expr first = tidy_index(running, begin);
  const Expr last = tidy_index(running, end);
  if ((first == begin && last == end) || prove(context.assuming(le(end, begin)), le(last, first))) {
    return {first, last};
  }
  return {tidy_index(context, begin), tidy_index(context, end)};
}

Expr combine(Op op, std::span<const Expr> operands) {
  Expr result = operands.front();
  for (const Expr& operand : operands.subspan(1)) {
    result = apply(op, {result, operand});
  }
  return result;
}

/// Of two candidates that are equal here, the one that follows the inner loop stays, so that a tile
/// keeps its constant extent.
Expr drop_candidates(const Context& context, Op op, std::vector<Expr> candidates) {
  const std::vector<std::string> symbols = symbols_of(context.facts());
  std::ranges::sort(candidates, {}, [&](const Expr& candidate) {
    std::size_t depth = symbols.size();
    while (depth > 0 && !mentions(candidate, symbols[depth - 1])) {
      --depth;
    }
    return std::pair(depth, candidate);
  });
  for (std::size_t i = 0; i < candidates.size() && candidates.size() > 1;) {
    std::vector<Expr> others = candidates;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    const Expr rest = combine(op, others);
    if (prove(context, op == Op::Min ? le(rest, candidates[i]) : le(candidates[i], rest))) {
      candidates = std::move(others);
    } else {
      ++i;
    }
  }
  return simplify(combine(op, candidates));
}

Expr tidy_extremum(const Context& context, const Expr& expr) {
  std::vector<Expr> candidates = operands_of(expr.op(), expr);
  const bool is_length =
      expr.op() == Op::Max && std::ranges::find(candidates, Expr(0)) != candidates.end();
  for (Expr& candidate : candidates) {
    candidate = is_length && is_piecewise(candidate) ? tidy_range(context, 0, candidate).second
                                                     : tidy_index(context, candidate);
  }
  return drop_candidates(context, expr.op(), std::move(candidates));
}

bool lies_below(const Context& context, const Expr& index, const Expr& extent) {
  return prove(context, in_range(index, extent));
}

/// For an expression whose operands are tidy.
Expr tidy_operation(const Context& context, const Expr& expr) {
  if (expr.op() == Op::Checked) {
    return lies_below(context, expr[0], expr[1]) ? expr[0] : expr;
  }
  if (!expr.is_pure()) {
    return expr;
  }
  if (affine::compares_integers(expr)) {
    const auto truth = decide(context, expr);
    return truth ? boolean(*truth) : expr;
  }
  if (expr.type() != Type::Int64) {
    return expr;
  }
  if ((expr.op() == Op::Mod || expr.op() == Op::FloorDiv) &&
      lies_below(context, expr[0], expr[1])) {
    return expr.op() == Op::Mod ? expr[0] : Expr(0);
  }
  if (expr.op() == Op::Abs) {
    if (prove(context, le(0, expr[0]))) {
      return expr[0];
    }
    return prove(context, le(expr[0], 0)) ? -expr[0] : expr;
  }
  return expr;
}

/// A check that stays must keep its wrap from the end, to report the index as the user had it.
bool loses_given_index(const Context& context, const Expr& original, const Expr& tidied) {
  return original.op() == Op::Checked && tidied.op() == Op::Checked && original[0].is_pure() &&
         as_written(original[0], original[1]) != original[0] && tidied[0].op() != Op::Select &&
         prove(context, original[0][0]);
}

Expr tidy_value(const Context& context, const Expr& expr);

Expr tidy_index(const Context& context, const Expr& expr) {
  if (expr.operands().empty()) {
    return expr;
  }
  if (is_extremum(expr.op()) && expr.is_pure() && expr.type() == Type::Int64) {
    return tidy_extremum(context, expr);
  }
  const auto tidy = [](const Context& inner, const Expr& operand) {
    const bool is_index = operand.type() == Type::Int64 || operand.type() == Type::Bool;
    return is_index ? tidy_index(inner, operand) : tidy_value(inner, operand);
  };
  const Expr rebuilt = map_operands(context, expr, tidy);
  const Expr tidied = rebuilt.op() == expr.op() ? tidy_operation(context, rebuilt) : rebuilt;
  return loses_given_index(context, expr, tidied) ? expr : tidied;
}

/// Touches only indices and integer conditions.
Expr tidy_value(const Context& context, const Expr& expr) {
  const bool is_index = expr.op() == Op::Memlet || expr.op() == Op::Checked;
  if (is_index || (affine::compares_integers(expr) && expr.is_pure() && !may_wrap(context, expr))) {
    return tidy_index(context, expr);
  }
  return map_operands(context, expr, tidy_value);
}

/// Each change makes the expression smaller, and may let either kind of simplifying go further.
Expr to_fixed_point(const Context& context, const Expr& expr,
                    Expr (*tidy)(const Context&, const Expr&)) {
  const Expr before = simplify(expr);
  const Expr after = simplify(tidy(context, before));
  return after.size() < before.size() ? to_fixed_point(context, after, tidy) : after;
}

Expr simplify_value(const Context& context, const Expr& expr) {
  return to_fixed_point(context, expr, tidy_value);
}

Loop with_tidy_range(const Context& context, Loop loop) {
  loop.begin = simplify(loop.begin);
  loop.end = simplify(loop.end);
  for (bool shrinks = true; shrinks;) {
    const std::size_t before = loop.begin.size() + loop.end.size();
    const auto [begin, end] = tidy_range(context, loop.begin, loop.end);
    loop.begin = simplify(begin);
    loop.end = simplify(end);
    shrinks = loop.begin.size() + loop.end.size() < before;
  }
  return loop;
}

/// Simplifies a sequence of nodes.
class BlockTidier {
public:
  /// The loops that define a Library node stay, whether or not they run.
  static Block run(const Context& context, const Block& block, bool keep_loops) {
    BlockTidier tidier(context, keep_loops);
    tidier.append(block);
    return std::move(tidier.result_);
  }

private:
  BlockTidier(Context context, bool keep_loops)
      : context_(std::move(context)), keep_loops_(keep_loops) {}

  void append(const Block& block) {
    for (Container local : block.locals) {
      for (Expr& extent : local.shape) {
        extent = simplify(context_, extent);
      }
      result_.locals.push_back(std::move(local));
    }
    for (const Node& node : block.nodes) {
      append(with_tidy_expressions(node));
    }
  }

  Node with_tidy_expressions(const Node& node) const {
    if (const auto* loop = node.as<Loop>()) {
      return {with_tidy_range(context_, *loop), node.location()};
    }
    return map_expressions(node, [&](const Expr& expr) {
      return node.as<Let>() != nullptr ? simplify(context_, expr) : simplify_value(context_, expr);
    });
  }

  void append(const Node& node) {
    if (const auto* branch = node.as<If>();
        branch != nullptr && branch->condition.op() == Op::Constant) {
      const Block& taken = branch->condition.value().truth() ? branch->then : branch->otherwise;
      context_ = context_.declaring(taken.locals);
      append(taken);
      return;
    }
    if (does_nothing(node)) {
      return;
    }
    if (is_dft(node)) { // its form is its meaning
      result_.nodes.push_back(node);
      return;
    }
    const Node tidy = map_blocks(node, [&](const Block& block, std::size_t which) {
      return run(context_.inside(node, which), block, keep_loops_ || node.as<Library>() != nullptr);
    });
    if (!is_hollow(tidy)) {
      result_.nodes.push_back(tidy);
      context_ = context_after(context_, tidy);
    }
  }

  bool does_nothing(const Node& node) const {
    if (const auto* loop = node.as<Loop>()) {
      return !keep_loops_ && prove(context_, le(loop->end, loop->begin));
    }
    if (const auto* loop = node.as<While>()) {
      return loop->condition.as_integer() == 0;
    }
    const auto* check = node.as<Check>();
    return check != nullptr && check->condition.as_integer() == 1;
  }

  static bool is_hollow(const Node& node) {
    if (const auto* branch = node.as<If>()) {
      return branch->condition.is_pure() && branch->then.nodes.empty() &&
             branch->otherwise.nodes.empty();
    }
    const auto* loop = node.as<Loop>();
    return loop != nullptr && loop->body.nodes.empty();
  }

  Context context_;
  bool keep_loops_;
  Block result_;
};

} // namespace

Expr simplify(const Context& context, const Expr& expr) {
  return to_fixed_point(context, expr, expr.type() == Type::Int64 ? tidy_index : tidy_value);
}

Block simplify(const Context& context, const Block& block) {
  return BlockTidier::run(context, block, false);
}

} // namespace weir::ir
