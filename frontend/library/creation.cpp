// NumPy's functions that make arrays, describe them, and give other views of them.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

Expr as_extent(Builder& builder, const Value& value) {
  Expr extent = as_bound(builder, value, "a dimension");
  if (builder.prove(ir::le(0, extent))) {
    return extent;
  }
  builder.check(ir::le(0, extent),
                fmt::format("the dimension {} is negative", builder.names.spell(extent)));
  return ir::maximum(extent, 0);
}

Shape as_shape(Builder& builder, const Value& value) {
  Shape shape;
  for (const Value& item : as_items(value)) {
    shape.push_back(as_extent(builder, item));
    check_rank(builder, shape.size());
  }
  return shape;
}

/// The arguments are a shape or a model, perhaps a value to fill with, and a type.
Library::Body filled(bool has_model, Tensor::Kind kind, std::optional<double> constant) {
  return [=](const Call& call) {
    Builder& builder = call.builder;
    const Tensor fill = constant ? weak(ir::constant(*constant, Type::Float64)) : call.tensor(1);
    const Tensor model = has_model ? call.tensor(0) : fill;
    const Shape shape = has_model ? model.shape : as_shape(builder, call.arguments[0]);
    const Type type = call.type(call.arguments.size() - 1).value_or(model.type());
    return Tensor{broadcast_to(builder, astype(builder, fill, type), shape), kind, shape};
  };
}

Outcome array(const Call& call) {
  if (const auto* tuple = call.arguments[0].as<Tuple>()) {
    return stack(call.builder, *tuple, call.type(1));
  }
  const Tensor source = call.tensor(0);
  return astype(call.builder, source, call.type(1).value_or(source.type()));
}

Outcome asarray(const Call& call) {
  const auto* source = call.arguments[0].as<Tensor>();
  const bool as_it_is = source != nullptr && source->is_view() &&
                        call.type(1).value_or(source->type()) == source->type();
  return as_it_is ? *source : array(call);
}

Outcome arange(const Call& call) {
  Builder& builder = call.builder;
  const std::vector<Value> given{call.has(1) ? call.arguments[0] : weak(0),
                                 call.arguments[call.has(1) ? 1 : 0],
                                 call.has(2) ? call.arguments[2] : weak(1)};
  const auto part = [&](std::size_t i) {
    return as_bound(builder, given[i], "an argument of arange");
  };
  const Range range = make_range(builder, part(0), part(1), part(2));
  const Expr length =
      builder.simplify(ir::maximum(range_length(range.begin, range.end, range.step), 0));
  return Tensor{
      ir::cast(call.type(3).value_or(Type::Int64), range.begin + range.step * position(0, 1)),
      Tensor::Kind::Computed,
      {length}};
}

Outcome linspace(const Call& call) {
  Builder& builder = call.builder;
  const Expr count = call.has(2) ? as_extent(builder, call.arguments[2]) : 50;
  const bool closed = !call.has(3) || call.flag(3);
  if (call.tensor(0).rank() + call.tensor(1).rank() > 0) {
    builder.fail("the ends of linspace must be numbers");
  }
  const Type type =
      common_type({call.tensor(0), call.tensor(1), weak(ir::constant(0, Type::Float64))});
  const Expr start = convert(builder, call.tensor(0), type);
  const Expr stop = convert(builder, call.tensor(1), type);
  const Expr steps = ir::maximum(closed ? count - 1 : count, 1);
  const Expr k = position(0, 1);
  const Expr inner =
      ir::cast(type, k) * ir::apply(Op::Div, {stop - start, ir::cast(type, steps)}) + start;
  return Tensor{ir::select(ir::eq(k, steps), stop, inner), Tensor::Kind::Computed, {count}};
}

Outcome eye(const Call& call) {
  const Expr rows = as_extent(call.builder, call.arguments[0]);
  const Expr columns = call.has(1) ? as_extent(call.builder, call.arguments[1]) : rows;
  const Expr diagonal = ir::eq(position(0, 2), position(1, 2));
  return Tensor{ir::cast(call.type(2).value_or(Type::Float64), diagonal),
                Tensor::Kind::Computed,
                {rows, columns}};
}

Outcome outer(const Call& call) {
  const std::vector<Tensor> vectors = call.tensors();
  if (vectors[0].rank() != 1 || vectors[1].rank() != 1) {
    call.builder.fail("numpy.outer takes two arrays of rank 1");
  }
  return ufunc(call.builder, Op::Mul, {arrange(vectors[0], {0, std::nullopt}), vectors[1]});
}

Outcome transpose(const Call& call) {
  const Tensor source = call.tensor(0);
  const std::vector<Value> given = as_items(call.arguments[1]);
  const Call order{call.builder,
                   {call.has(2)         ? call.arguments[2]
                    : given.size() == 1 ? given[0]
                                        : call.arguments[1]},
                   {}};
  AxisOrder axes = same_order(source.rank());
  std::ranges::reverse(axes);
  if (order.has(0) && !as_items(order.arguments[0]).empty()) {
    const std::vector<std::size_t> named = order.axes(0, source.rank());
    axes.assign(named.begin(), named.end());
  }
  if (axes.size() != source.rank()) {
    call.builder.fail("transpose needs all {} axes", source.rank());
  }
  return arrange(source, axes);
}

Outcome swapaxes(const Call& call) {
  const Tensor source = call.tensor(0);
  const auto axis = [&](std::size_t i) {
    as_constant(call.builder, call.arguments[i], "an axis");
    return call.axes(i, source.rank()).front();
  };
  AxisOrder axes = same_order(source.rank());
  std::swap(axes[axis(1)], axes[axis(2)]);
  return arrange(source, axes);
}

Outcome shape_of(const Call& call) {
  std::vector<Value> extents;
  for (const Expr& extent : call.tensor(0).shape) {
    extents.emplace_back(weak(extent));
  }
  return Tuple(std::move(extents));
}

Outcome fill(const Call& call) {
  return call_library(call.builder, "numpy.positive",
                      {{call.arguments[1], call.arguments[0]}, {"out"}}, {});
}

} // namespace

void add_creation(Library& library) {
  using enum Tensor::Kind;
  for (const bool like : {false, true}) {
    const auto add = [&](const char* name, const char* more, Library::Body body) {
      library.add(fmt::format("numpy.{}{}", name, like ? "_like" : ""),
                  fmt::format("{} {} dtype?", like ? "a" : "shape", more), std::move(body));
    };
    add("empty", "", filled(like, Blank, 0));
    add("zeros", "", filled(like, Computed, 0));
    add("ones", "", filled(like, Computed, 1));
    add("full", "fill_value", filled(like, Computed, std::nullopt));
  }
  library.alias("numpy.ndarray", "numpy.empty");
  library.alias("weir.ndarray", "numpy.empty");
  library.add("numpy.array", "object dtype?", array);
  library.alias("numpy.copy", "numpy.array");
  library.add("numpy.asarray", "a dtype?", asarray);
  library.add("numpy.arange", "start stop? step? dtype?", arange);
  library.add("numpy.linspace", "start stop num? endpoint?", linspace);
  library.add("numpy.eye", "N M? * dtype?", eye);
  library.add("numpy.outer", "a b", outer);
  library.add("numpy.transpose", "a order... * axes?", transpose);
  library.add("numpy.swapaxes", "a axis1 axis2", swapaxes);
  library.add("numpy.ndarray.fill", "a value", fill);
  library.add("numpy.shape", "a", shape_of);
  library.add("numpy.ndim", "a",
              [](const Call& call) { return weak(std::ssize(call.tensor(0).shape)); });
  library.add("numpy.size", "a",
              [](const Call& call) { return weak(element_count(call.tensor(0).shape)); });
}

} // namespace weir::frontend
