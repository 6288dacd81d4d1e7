// Applying a function across arrays: `outer`, `at`, and along lines.
#include "frontend/arrays/picking.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"

namespace weir::frontend {
namespace {

Tensor apply(const Call& call, std::vector<Value> operands) {
  return as_tensor(call.builder, call.invoke(call.arguments[0], {std::move(operands)}));
}

/// NumPy makes arrays of both operands, so neither is weak.
Outcome outer(const Call& call) {
  const Tensor a = call.tensor(1);
  const Tensor b = call.tensor(2);
  check_rank(call.builder, a.rank() + b.rank());
  AxisOrder order = same_order(a.rank());
  order.resize(a.rank() + b.rank());
  return apply(call, {arrange(a, order), arrange(b, same_order(b.rank()))});
}

/// `np.outer`, which flattens its operands.
Outcome outer_product(const Call& call) {
  Arguments lines;
  for (const Tensor& operand : call.tensors()) {
    lines.values.emplace_back(reshaped(operand, {element_count(operand.shape)}));
  }
  return call.numpy("multiply.outer", lines);
}

Outcome at(const Call& call) {
  Builder& builder = call.builder;
  const Tensor array = as_tensor(builder, settle(builder, call.arguments[1], {}));
  if (call.arguments[1].as<Tensor>() == nullptr || !array.is_view()) {
    builder.fail("the first argument of 'at' must be an existing array");
  }
  const std::vector<Index> indices = as_indices(builder, call.arguments[2]);
  const std::string name = stem_of(builder, array);
  const Tensor target = has_array(indices) ? pick(builder, array, indices, name)
                                           : subscript(builder, array, indices, name);
  update_in_order(builder, target, call.has(3) ? call.tensor(3) : weak(0),
                  [&](const Tensor& old, const Tensor& value) {
                    return call.has(3) ? apply(call, {old, value}) : apply(call, {old});
                  });
  return None{};
}

/// For the prelude: calls a function on each line along an axis, of arrays that differ only in
/// their extent along it. The calls are independent.
Outcome for_each_line(const Call& call) {
  const std::vector<Tensor> arrays = Call{call.builder, as_items(call.arguments[2]), {}}.tensors();
  const std::size_t axis = call.axis(1, arrays.front().rank());
  const auto place = static_cast<std::ptrdiff_t>(axis);
  Shape others = arrays.front().shape;
  others.erase(others.begin() + place);
  emit_nest(call.builder, "line", others, [&](std::vector<Expr> indices) {
    indices.insert(indices.begin() + place, position(0, 1));
    Arguments lines;
    for (const Tensor& array : arrays) {
      lines.values.emplace_back(reindexed(array, indices, {array.shape[axis]}));
    }
    call.invoke(call.arguments[0], lines);
  });
  return None{};
}

} // namespace

void add_ufunc_methods(Library& library) {
  library.add("numpy.ufunc.outer", "ufunc a b", outer);
  library.add("numpy.outer", "a b", outer_product);
  library.add("numpy.ufunc.at", "ufunc a indices b?", at);
  library.add("numpy._for_each_line", "function axis arrays...", for_each_line);
}

} // namespace weir::frontend
