#include "transforms/loops/update.hpp"

#include "ir/traverse.hpp"

#include <algorithm>
#include <array>

namespace weir::transforms {
namespace {

using ir::Expr;
using ir::Op;

Op resolution_of(const Expr& expr) {
  return expr.op() == Op::Sub ? Op::Add : expr.op();
}

/// The `v` for which `expr` is `place op v`.
std::optional<Expr> contribution(const Expr& expr, Op op, const Expr& place) {
  if (resolution_of(expr) != op) {
    return std::nullopt;
  }
  const bool subtracts = expr.op() == Op::Sub;
  if (expr[0] == place) {
    return subtracts ? -expr[1] : expr[1];
  }
  if (const std::optional<Expr> left = contribution(expr[0], op, place)) {
    return expr.with_operands({*left, expr[1]});
  }
  if (subtracts) {
    return std::nullopt;
  }
  if (expr[1] == place) {
    return expr[0];
  }
  const std::optional<Expr> right = contribution(expr[1], op, place);
  return right ? std::optional(expr.with_operands({expr[0], *right})) : std::nullopt;
}

} // namespace

std::optional<ir::Write> as_update(const ir::Write& store) {
  constexpr std::array resolutions{Op::Add,    Op::Mul,   Op::Min,   Op::Max,
                                   Op::BitAnd, Op::BitOr, Op::BitXor};
  const Op op = resolution_of(store.value);
  if (store.wcr || std::ranges::count(resolutions, op) == 0) {
    return std::nullopt;
  }
  const std::optional<Expr> value = contribution(store.value, op, store.target);
  if (!value) {
    return std::nullopt;
  }
  return ir::Write{store.target, *value, ir::Wcr::of(op, store.target.type())};
}

ir::Block with_updates(const ir::Block& block, std::string_view container) {
  const auto targets_it = [&](const ir::Write& write) { return write.target.name() == container; };
  return ir::rewrite_nodes(block, [&](const ir::Node& node) {
    // A store does not see the tasklet's earlier writes, and an update would.
    const auto* found = node.as<ir::Tasklet>();
    if (found == nullptr || std::ranges::count_if(found->writes, targets_it) != 1) {
      return std::vector{node};
    }
    ir::Tasklet tasklet = *found;
    ir::Write& write = *std::ranges::find_if(tasklet.writes, targets_it);
    write = as_update(write).value_or(write);
    return std::vector{ir::Node(std::move(tasklet), node.location())};
  });
}

} // namespace weir::transforms
