#include "frontend/arrays/blocks.hpp"

#include "ir/simplify.hpp"

namespace weir::frontend {
namespace {

/// Short enough to give a GPU many threads, and long enough for a sequential pass over the blocks
/// to cost little.
constexpr std::int64_t block_length = 2048;

/// Passes a bound through a variable. The analyses need not know it, and would take seconds over
/// its products and quotients of sizes.
Expr hidden(Builder& builder, const Expr& value, const Hint& hint) {
  return builder.let(materialise(builder, Tensor{value}, hint).element, {hint.text + "_value"});
}

std::size_t sizes_in(const Expr& expr) {
  std::size_t count = 0;
  ir::for_each(expr, [&](const Expr& part) { count += part.op() == Op::Symbol ? 1 : 0; });
  return count;
}

/// `first` is where the block begins, counted from the element at `indices`.
void nest_from(Builder& builder, const std::string& stem, const Shape& shape, const Expr& first,
               std::vector<Expr>& indices, const NestBody& body, Order order) {
  const std::size_t axis = indices.size();
  if (axis == shape.size()) {
    body(indices);
    return;
  }
  const Expr stride = element_count({shape.begin() + std::ssize(indices) + 1, shape.end()});
  const auto bound = [&](const Expr& value, const std::string& name) {
    return stride == 1 ? value : hidden(builder, value, {name});
  };
  const Expr begin = bound(ir::floor_div(first, stride), "first_row");
  const Expr last = bound(ir::floor_div(first + (block_length - 1), stride), "last_row");
  const ir::Loop header{.index = {},
                        .begin = ir::maximum(begin, 0),
                        .end = ir::minimum(last + 1, shape[axis]),
                        .is_map = order == Order::Any};
  builder.loop(header, {fmt::format("{}_{}", stem, axis)}, [&](const Expr& index) {
    indices.push_back(index);
    nest_from(builder, stem, shape, bound(first - index * stride, "offset"), indices, body, order);
  });
}

} // namespace

Expr block_count(Builder& builder, const Shape& shape) {
  const Expr count = ir::ceil_div(element_count(shape), block_length);
  return sizes_in(count) > 2 ? ir::maximum(hidden(builder, count, {"blocks"}), 0) : count;
}

bool is_one_block(const Shape& shape) {
  const auto elements = ir::evident_maximum(ir::simplify(element_count(shape)));
  return elements && *elements <= block_length;
}

void emit_block(Builder& builder, const std::string& stem, const Shape& shape, const Expr& block,
                const NestBody& body, Order order) {
  std::vector<Expr> indices;
  nest_from(builder, stem, shape, block * block_length, indices, body, order);
}

} // namespace weir::frontend
