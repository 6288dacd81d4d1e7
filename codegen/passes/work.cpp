#include "codegen/passes/work.hpp"

#include "codegen/passes/support.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// Stands for a trip count that depends on data.
constexpr double guessed_trips = 32;

Expr cycles(double count) {
  return constant(count, Type::Float64);
}

double cost(const Expr& expr) {
  if (expr.operands().empty() || (expr.is_pure() && expr.type() == Type::Int64)) {
    return 0;
  }
  double own = 0.25;
  if (expr.op() == Op::Div || expr.op() == Op::Sqrt || expr.op() == Op::FloorDiv ||
      expr.op() == Op::Mod) {
    own = 5;
  } else if (expr.op() == Op::Pow || expr.op() > Op::Sqrt) {
    own = 25;
  }
  double total = is_complex(expr.type()) ? 2 * own : own;
  for (const Expr& operand : expr.operands()) {
    total += cost(operand);
  }
  return total;
}

/// `typical` holds a value for each enclosing symbol that the result may not mention.
Expr block_cycles(const Block& block, const Substitution& typical,
                  const std::vector<std::string>& unknown);

Expr loop_cycles(const Loop& loop, Substitution typical, const std::vector<std::string>& unknown) {
  const Expr begin = substitute(loop.begin, typical);
  const Expr end = substitute(loop.end, typical);
  const Expr trips = simplify(maximum(substitute(trip_count(loop), typical), 0));
  typical.emplace(loop.index, is_uneven(loop) ? floor_div(begin + end, 2) : begin);
  const Expr count =
      mentions_any(trips, unknown) ? cycles(guessed_trips) : cast(Type::Float64, trips);
  // The copies of a wholly unrolled body share their loads.
  const double sharing =
      loop.schedule.unroll == LoopSchedule::whole && loop.schedule.width == 1 ? 0.5 : 1;
  return count *
         (block_cycles(loop.body, typical, unknown) * cycles(sharing / loop.schedule.width));
}

Expr block_cycles(const Block& block, const Substitution& typical,
                  const std::vector<std::string>& unknown) {
  double straight = 0;
  std::optional<Expr> nested;
  const auto add = [&](const Expr& more) { nested = nested ? *nested + more : more; };
  for (const Node& node : block.nodes) {
    if (const auto* loop = node.as<Loop>()) {
      add(loop_cycles(*loop, typical, unknown));
      continue;
    }
    for (const Expr& expr : expressions(node)) {
      straight += cost(expr);
    }
    std::vector<std::string> hidden = unknown;
    if (const auto name = declared_name(node)) {
      hidden.push_back(*name);
    }
    for (const Block* inner : blocks(node)) {
      const Expr once = block_cycles(*inner, typical, hidden);
      add(node.as<While>() != nullptr ? once * cycles(guessed_trips) : once);
    }
  }
  if (straight > 0 || !nested) {
    add(cycles(straight));
  }
  return nested.value_or(cycles(0));
}

} // namespace

Expr estimated_cycles(const Loop& loop) {
  return loop_cycles(loop, {}, {});
}

bool is_uneven(const Loop& loop) {
  return any_node(loop.body, [&](const Node& node) {
    if (const auto* inner = node.as<Loop>()) {
      const Expr trips = trip_count(*inner);
      return mentions(trips, loop.index) && !evident_maximum(trips);
    }
    return node.as<While>() != nullptr || node.as<Let>() != nullptr ||
           node.as<Consume>() != nullptr;
  });
}

} // namespace weir::codegen
