#include "codegen/passes/work.hpp"

#include "codegen/passes/marks.hpp"
#include "codegen/passes/support.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// Stands for a trip count that depends on data.
constexpr double guessed_trips = 32;

double cost(const Expr& expr) {
  if (expr.operands().empty() || (expr.is_pure() && expr.type() == Type::Int64)) {
    return 0;
  }
  double own = 0.25;
  if (is_division(expr.op()) || expr.op() == Op::Sqrt) {
    own = 5;
  } else if (expr.op() == Op::Pow || is_elementary(expr.op())) {
    own = 25;
  }
  double total = is_complex(expr.type()) ? 2 * own : own;
  for (const Expr& operand : expr.operands()) {
    total += cost(operand);
  }
  return total;
}

const Expr& counter_in(const Expr& expr) {
  return expr.op() == Op::Cast ? expr[0] : expr;
}

bool counts_up(const Block& body, const Expr& counter) {
  bool does = false;
  for_each_write(body, [&](const Write& write) {
    const Expr next = write.wcr ? write.wcr->combine(write.target, write.value) : write.value;
    does = does || (write.target == counter && next.op() == Op::Add && next[0] == counter &&
                    next[1].as_integer() == 1);
  });
  return does;
}

/// Sums the cycles of a block. Each scope works on a copy, so what it learns stays in it.
class Estimator {
public:
  /// Guesses every trip count that depends on data.
  Estimator() = default;
  /// Guesses only those that depend on `inner`, the names that the outermost block declares, in a
  /// way that it cannot follow.
  explicit Estimator(std::vector<std::string> inner)
      : unknown_(std::move(inner)), follows_data_(true) {}

  Expr of(const Loop& loop) const {
    const Expr begin = resolved(loop.begin);
    const Expr trips = simplify(maximum(resolved(trip_count(loop)), 0));
    Estimator inside = *this;
    inside.typical_.emplace(loop.index,
                            is_uneven(loop) ? floor_div(begin + resolved(loop.end), 2) : begin);
    const Expr count =
        mentions_any(trips, unknown_) ? real(guessed_trips) : cast(Type::Float64, trips);
    // The copies of a wholly unrolled body share their loads.
    const double sharing =
        loop.schedule.unroll == LoopSchedule::whole && loop.schedule.width == 1 ? 0.5 : 1;
    return count * (inside.of(loop.body) * real(sharing / loop.schedule.width));
  }

  Expr of(const Block& block) const {
    Estimator here = *this;
    double straight = 0;
    std::optional<Expr> nested;
    const auto add = [&](const Expr& more) { nested = nested ? *nested + more : more; };
    for (const Node& node : block.nodes) {
      if (const auto* loop = node.as<Loop>()) {
        add(here.of(*loop));
        continue;
      }
      for (const Expr& expr : expressions(node)) {
        straight += cost(expr);
      }
      here.learn(node);
      for (const Block* inner : blocks(node)) {
        if (is_rare(*inner)) {
          continue;
        }
        const Expr once = here.of(*inner);
        add(node.as<While>() != nullptr ? once * here.trips_of(*node.as<While>()) : once);
      }
    }
    if (straight > 0 || !nested) {
      add(real(straight));
    }
    return nested.value_or(real(0));
  }

private:
  /// One that counts up to a limit is as good as a `for`.
  Expr trips_of(const While& loop) const {
    const Expr& test = loop.condition;
    if (!follows_data_ || test.op() != Op::Lt || !counts_up(loop.body, counter_in(test[0]))) {
      return real(guessed_trips);
    }
    const Expr trips = resolved(cast(Type::Int64, test[1]) - cast(Type::Int64, test[0]));
    return mentions_any(trips, unknown_) ? real(guessed_trips)
                                         : cast(Type::Float64, maximum(trips, 0));
  }

  void learn(const Node& node) {
    if (const auto name = declared_name(node); name && !follows_data_) {
      unknown_.push_back(*name);
    } else if (const auto* let = node.as<Let>()) {
      remember(let->name, let->value);
    } else if (const auto* tasklet = node.as<Tasklet>(); tasklet != nullptr && follows_data_) {
      for (const Write& write : tasklet->writes) {
        if (write.target.operands().empty() && is_integer(write.target.type()) && !write.wcr) {
          remember(write.target.name(), write.value);
        }
      }
    }
  }

  void remember(const std::string& name, const Expr& value) {
    constexpr std::size_t largest_formula = 48;
    if (const Expr formula = resolved(value); formula.size() <= largest_formula) {
      typical_.insert_or_assign(name, formula);
    } else {
      typical_.erase(name);
    }
  }

  Expr resolved(const Expr& expr) const {
    return rewrite(expr, [&](const Expr& part) {
      const bool is_name = part.op() == Op::Symbol || part.op() == Op::Memlet;
      const auto known = is_name ? typical_.find(part.name()) : typical_.end();
      return known == typical_.end() ? part : known->second;
    });
  }

  /// A value for each enclosing symbol and scalar that the result may not mention.
  Substitution typical_;
  std::vector<std::string> unknown_;
  bool follows_data_ = false;
};

} // namespace

Expr estimated_cycles(const Loop& loop) {
  return Estimator().of(loop);
}

Expr cycles_from_data(const Loop& loop) {
  return Estimator(declared_names(loop.body)).of(loop.body) * real(1.0 / loop.schedule.width);
}

bool is_uneven(const Loop& loop) {
  return is_ragged(loop) || any_node(loop.body, [&](const Node& node) {
           if (const auto* inner = node.as<Loop>()) {
             const Expr trips = trip_count(*inner);
             return mentions(trips, loop.index) && !evident_maximum(trips);
           }
           return node.as<Let>() != nullptr;
         });
}

bool is_ragged(const Loop& loop) {
  return any_node(loop.body, [](const Node& node) {
    if (const auto* inner = node.as<Loop>()) {
      return escapes(inner->body);
    }
    if (const auto* let = node.as<Let>()) {
      return !let->value.is_pure() && holds<Loop>(let->body);
    }
    if (const auto* branch = node.as<If>()) {
      return !branch->condition.is_pure() && holds<Loop>({{node}});
    }
    return node.as<While>() != nullptr || node.as<Consume>() != nullptr;
  });
}

} // namespace weir::codegen
