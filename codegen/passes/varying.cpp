#include "codegen/passes/varying.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

Varying::Varying(const Loop& loop) : index_(loop.index) {
  const std::vector<std::string> names = declared_names(loop.body);
  const Set declared(names.begin(), names.end());
  for (std::size_t known = SIZE_MAX; known != scalars_.size();) {
    known = scalars_.size();
    add_scalars(loop.body, declared, false);
  }
}

void Varying::add_scalars(const Block& block, const Set& declared, bool is_masked) {
  for (const Node& node : block.nodes) {
    if (const auto* tasklet = node.as<Tasklet>()) {
      for (const Write& write : tasklet->writes) {
        const std::string& name = write.target.name();
        if (declared.contains(name) && !has_scalar(name) && (is_masked || in(write.value))) {
          scalars_.insert(name);
        }
      }
    }
    const bool diverges = node.as<If>() != nullptr && in(node.as<If>()->condition);
    for (const Block* inner : blocks(node)) {
      add_scalars(*inner, declared, is_masked || diverges);
    }
  }
}

bool Varying::in(const Expr& expr) const {
  return !index_.empty() && (has_scalar_in(expr) || mentions(expr, index_));
}

bool Varying::has_scalar_in(const Expr& expr) const {
  return !expr.is_pure() &&
         ((expr.op() == Op::Memlet && has_scalar(expr.name())) ||
          std::ranges::any_of(expr.operands(), [&](const Expr& e) { return has_scalar_in(e); }));
}

std::optional<std::int64_t> Varying::stride(const Expr& expr) const {
  const std::optional<Expr> step = has_scalar_in(expr) ? std::nullopt : stride_of(expr, index_);
  return step ? step->as_integer() : std::nullopt;
}

} // namespace weir::codegen
