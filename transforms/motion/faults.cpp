#include "transforms/motion/faults.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

std::set<ir::Expr> checks_in(const ir::Expr& expr) {
  std::set<ir::Expr> checks;
  ir::for_each(ir::simplify(expr), [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Checked) {
      checks.insert(part);
    }
  });
  return checks;
}

} // namespace

bool may_fault(const ir::Expr& expr) {
  return expr.op() == ir::Op::Checked ||
         (!expr.is_pure() && std::ranges::any_of(expr.operands(), [](const ir::Expr& part) {
           return may_fault(part);
         }));
}

bool may_fault(const ir::Write& write) {
  return may_fault(write.target) || may_fault(write.value);
}

bool may_fault(const ir::Node& node) {
  return ir::any_node({{node}}, [](const ir::Node& inner) {
    return inner.as<ir::Check>() != nullptr ||
           std::ranges::any_of(ir::expressions(inner),
                               [](const ir::Expr& expr) { return may_fault(expr); });
  });
}

bool keeps_checks(const ir::Expr& before, const ir::Expr& after) {
  return std::ranges::includes(checks_in(after), checks_in(before));
}

bool may_leave(std::span<const ir::Node> nodes) {
  return ir::escapes({{nodes.begin(), nodes.end()}});
}

} // namespace weir::transforms
