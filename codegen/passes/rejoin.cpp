#include "codegen/passes/rejoin.hpp"

namespace weir::codegen {

using namespace ir;

namespace {

Expr rejoined(const Expr& part, const Context& context) {
  const bool has_rows = part.op() == Op::Memlet && part.operands().size() > 1;
  const Container* array = has_rows ? context.find(part.name()) : nullptr;
  if (array == nullptr || array->layout != Layout{}) {
    return part;
  }
  std::vector<Expr> indices = part.operands();
  for (std::size_t axis = 1; axis < indices.size(); ++axis) {
    const Expr column = indices[axis];
    if (column.op() == Op::Mod && column[1] == array->shape[axis] &&
        indices[axis - 1] == floor_div(column[0], column[1])) {
      indices[axis - 1] = 0;
      indices[axis] = column[0];
    }
  }
  return part.with_operands(std::move(indices));
}

} // namespace

Block rejoin_indices(const Block& block, const Context& context) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    const Node own = map_expressions(node, [&](const Expr& expr) {
      return rewrite(expr, [&](const Expr& part) { return rejoined(part, here); });
    });
    return std::vector{rewrite_children(own, here, rule)};
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
