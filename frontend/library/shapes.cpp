// NumPy's functions that describe an array, or give its elements in another arrangement.
#include "frontend/arrays/reshape.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// The arguments of `a.f(1, 2)` or of `a.f((1, 2))`.
Value one_tuple(const Value& arguments) {
  const std::vector<Value> given = as_items(arguments);
  return given.size() == 1 ? given[0] : arguments;
}

Tensor reversed_axes(const Tensor& source) {
  AxisOrder axes = same_order(source.rank());
  std::ranges::reverse(axes);
  return arrange(source, axes);
}

Outcome transpose(const Call& call) {
  const Tensor source = call.tensor(0);
  const Call order{
      call.builder, {call.has(2) ? call.arguments[2] : one_tuple(call.arguments[1])}, {}};
  if (!order.has(0) || as_items(order.arguments[0]).empty()) {
    return reversed_axes(source);
  }
  const std::vector<std::size_t> axes = order.axes(0, source.rank());
  if (axes.size() != source.rank()) {
    call.builder.fail("transpose needs all {} axes", source.rank());
  }
  return arrange(source, {axes.begin(), axes.end()});
}

Outcome swapaxes(const Call& call) {
  const Tensor source = call.tensor(0);
  AxisOrder axes = same_order(source.rank());
  std::swap(axes[call.axis(1, source.rank())], axes[call.axis(2, source.rank())]);
  return arrange(source, axes);
}

/// Puts each of the `moved` axes at its place, and the source's others in order around them.
Tensor with_axes_at(const Tensor& source, const AxisOrder& moved,
                    const std::vector<std::size_t>& places) {
  AxisOrder order = same_order(source.rank());
  std::erase_if(order, [&](const auto& axis) { return std::ranges::count(moved, axis) > 0; });
  std::map<std::size_t, std::optional<std::size_t>> sorted;
  for (std::size_t i = 0; i < places.size(); ++i) {
    sorted.emplace(places[i], moved[i]);
  }
  for (const auto& [place, axis] : sorted) {
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(place), axis);
  }
  return arrange(source, order);
}

Outcome moveaxis(const Call& call) {
  const Tensor source = call.tensor(0);
  const std::vector<std::size_t> moved = call.axes(1, source.rank());
  const std::vector<std::size_t> places = call.axes(2, source.rank());
  if (moved.size() != places.size()) {
    call.builder.fail("moveaxis needs one destination for each source");
  }
  return with_axes_at(source, {moved.begin(), moved.end()}, places);
}

Outcome expand_dims(const Call& call) {
  const Tensor source = call.tensor(0);
  const std::size_t added = as_items(call.arguments[1]).size();
  check_rank(call.builder, source.rank() + added);
  return with_axes_at(source, AxisOrder(added), call.axes(1, source.rank() + added));
}

/// Without `axis`, the rank of the result must not depend on the sizes.
Outcome squeeze(const Call& call) {
  const Tensor source = call.tensor(0);
  const auto named = call.has(1) ? call.axes(1, source.rank()) : std::vector<std::size_t>{};
  AxisOrder kept;
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    const Expr& extent = source.shape[axis];
    if (std::ranges::count(named, axis) > 0) {
      agree(call.builder, extent, 1, [] { return "squeeze can remove only an axis of extent 1"; });
    } else if (call.has(1)) {
      kept.emplace_back(axis);
    } else if (extent != 1) {
      call.builder.check(ir::ne(extent, 1), "this squeeze removes an axis that is not always 1; "
                                            "name it with `axis=`");
      kept.emplace_back(axis);
    }
  }
  return arrange(source, kept);
}

/// A shape in which one extent may be -1.
Shape completed(Builder& builder, const Value& given, const Shape& source) {
  std::vector<Value> items = as_items(given);
  const auto is_open = [](const Value& item) {
    return item.as<Tensor>() != nullptr && item.as<Tensor>()->element.as_integer() == -1;
  };
  const auto open = std::ranges::find_if(items, is_open) - items.begin();
  const std::size_t unknown = std::erase_if(items, is_open);
  if (unknown > 1) {
    builder.fail("only one dimension can be -1");
  }
  Shape shape = as_shape(builder, Tuple(items));
  if (unknown == 1) {
    const Expr total = element_count(source);
    const Expr known = element_count(shape);
    builder.check(ir::ne(known, 0), "an empty shape does not determine its dimension -1");
    shape.insert(shape.begin() + open,
                 exact_quotient(total, known).value_or(ir::floor_div(total, known)));
  }
  return shape;
}

/// Fortran's order is C's, with the axes reversed before and after.
Tensor reshape_in_order(const Call& call, const Tensor& source, Shape shape, std::size_t order) {
  const std::string name = call.text(order, "C");
  if (name == "C") {
    return reshape(call.builder, source, shape);
  }
  if (name != "F") {
    call.builder.fail("the order must be 'C' or 'F'");
  }
  std::ranges::reverse(shape);
  return reversed_axes(reshape(call.builder, reversed_axes(source), shape));
}

Outcome reshape_function(const Call& call) {
  const Tensor source = call.tensor(0);
  const Value given = call.has(3) ? call.arguments[3] : one_tuple(call.arguments[1]);
  return reshape_in_order(call, source, completed(call.builder, given, source.shape), 2);
}

Outcome flatten(const Call& call) {
  const Tensor source = fresh(call.tensor(0));
  return reshape_in_order(call, source, {element_count(source.shape)}, 1);
}

Outcome ravel(const Call& call) {
  const Tensor source = call.tensor(0);
  const Shape flat{element_count(source.shape)};
  // Unlike `reshape`, it copies a line whose elements are not adjacent.
  const bool is_line = std::ranges::count(source.shape, Expr(1)) + 1 >= std::ssize(source.shape);
  const Tensor line = reshape_in_order(call, source, flat, 1);
  return is_line ? contiguous(call.builder, line) : line;
}

Outcome flat(const Call& call) {
  const Tensor source = call.tensor(0);
  return reshaped(source, {element_count(source.shape)});
}

Outcome item(const Call& call) {
  const Tensor source = call.tensor(0);
  agree(call.builder, element_count(source.shape), 1,
        [] { return "only an array of one element converts to a number"; });
  const Type type = ir::is_complex(source.type()) ? Type::Complex128
                    : ir::is_float(source.type()) ? Type::Float64
                    : ir::is_integer(source.type()) && source.type() != Type::UInt64
                        ? Type::Int64
                        : source.type();
  return weak(ir::cast(type, element_at(source, Shape(source.rank()))));
}

Outcome flip(const Call& call) {
  const Tensor source = call.tensor(0);
  std::vector<Index> indices(source.rank(), Slice{.step = call.has(1) ? 1 : -1});
  for (const std::size_t axis :
       call.has(1) ? call.axes(1, source.rank()) : std::vector<std::size_t>{}) {
    indices[axis] = Slice{.step = -1};
  }
  return subscript(call.builder, source, indices, "the array");
}

Tensor rolled(Builder& builder, const Tensor& source, std::size_t axis, const Value& amount) {
  const Expr& extent = source.shape[axis];
  const Expr shift = as_bound(builder, amount, "a shift");
  std::vector<Expr> indices = positions(source.rank());
  Expr& index = indices[axis];
  // A step to a neighbour passes no end twice, whatever the extent.
  index = index - (shift == 1 || shift == -1 ? shift : ir::mod(shift, extent));
  index = shift == -1 ? ir::select(ir::lt(index, extent), index, index - extent)
                      : ir::select(ir::lt(index, 0), index + extent, index);
  return reindexed(fresh(source), indices, source.shape);
}

Outcome roll(const Call& call) {
  Builder& builder = call.builder;
  const Tensor source = call.tensor(0);
  Tensor result = call.has(2) ? source : reshaped(source, {element_count(source.shape)});
  const std::vector<Value> shifts = as_items(call.arguments[1]);
  const Call axes{builder, as_items(call.has(2) ? call.arguments[2] : weak(0)), {}};
  const std::size_t count = std::max(shifts.size(), axes.arguments.size());
  const auto fits = [&](std::size_t size) { return size == 1 || size == count; };
  if (!fits(shifts.size()) || !fits(axes.arguments.size())) {
    builder.fail("roll needs one shift for each axis");
  }
  for (std::size_t i = 0; i < count; ++i) {
    result = rolled(builder, result, axes.axis(i % axes.arguments.size(), result.rank()),
                    shifts[i % shifts.size()]);
  }
  return fresh(reshaped(result, source.shape));
}

Outcome diagonal(const Call& call) {
  const Tensor source = call.tensor(0);
  const Call named{call.builder,
                   {Tuple({call.has(2) ? call.arguments[2] : weak(0),
                           call.has(3) ? call.arguments[3] : weak(1)})},
                   {}};
  const std::vector<std::size_t> axes = named.axes(0, source.rank());
  const std::size_t rank = source.rank() - 1;
  const Tensor planes = with_axes_at(source, {axes.begin(), axes.end()}, {rank - 1, rank});
  const Expr offset = call.has(1) ? as_bound(call.builder, call.arguments[1], "the offset") : 0;
  const Expr row = ir::maximum(-offset, 0);
  const Expr column = ir::maximum(offset, 0);
  Shape shape = planes.shape;
  const Expr length = ir::minimum(shape[rank - 1] - row, shape[rank] - column);
  shape.pop_back();
  shape.back() = call.builder.simplify(ir::maximum(length, 0));
  std::vector<Expr> indices = positions(rank);
  indices.push_back(indices.back() + column);
  indices[rank - 1] = indices[rank - 1] + row;
  return reindexed(planes, indices, shape);
}

Outcome broadcast(const Call& call) {
  const Tensor source = call.tensor(0);
  const Shape shape = as_shape(call.builder, call.arguments[1]);
  if (source.rank() > shape.size()) {
    call.builder.fail("an array of rank {} cannot broadcast to rank {}", source.rank(),
                      shape.size());
  }
  return Tensor{broadcast_to(call.builder, source, shape),
                source.is_view() ? source.kind : Tensor::Kind::Computed, shape};
}

Outcome sliding_window_view(const Call& call) {
  const Tensor source = call.tensor(0);
  const Shape window = as_shape(call.builder, call.arguments[1]);
  const Call axes{call.builder, as_items(call.arguments[2]), {}};
  if (window.size() != (call.has(2) ? axes.arguments.size() : source.rank())) {
    call.builder.fail("a window needs one extent for each axis");
  }
  Shape shape = source.shape;
  const std::size_t rank = shape.size() + window.size();
  check_rank(call.builder, rank);
  std::vector<Expr> indices = positions(rank);
  for (std::size_t i = 0; i < window.size(); ++i) {
    const std::size_t axis = call.has(2) ? axes.axis(i, source.rank()) : i;
    call.builder.check(ir::le(window[i], shape[axis]), "the window is larger than the array");
    shape[axis] = call.builder.simplify(ir::maximum(shape[axis] - window[i] + 1, 0));
    shape.push_back(window[i]);
    indices[axis] = indices[axis] + indices[source.rank() + i];
  }
  return reindexed(source, indices, shape);
}

Outcome shape_of(const Call& call) {
  std::vector<Value> extents;
  for (const Expr& extent : call.tensor(0).shape) {
    extents.emplace_back(weak(extent));
  }
  return Tuple(std::move(extents));
}

Outcome size_of(const Call& call) {
  const Shape shape = call.tensor(0).shape;
  return weak(call.has(1) ? shape[call.axis(1, shape.size())] : element_count(shape));
}

} // namespace

void add_shapes(Library& library) {
  library.add("numpy.shape", "a", shape_of);
  library.add("numpy.size", "a axis?", size_of);
  library.add("numpy.ndim", "a",
              [](const Call& call) { return weak(std::ssize(call.tensor(0).shape)); });
  library.add("numpy.transpose", "a order... * axes?", transpose);
  library.alias("numpy.permute_dims", "numpy.transpose");
  library.add("numpy.swapaxes", "a axis1 axis2", swapaxes);
  library.add("numpy.ndarray.mT", "a", [](const Call& call) {
    return call.numpy("swapaxes", {{call.arguments[0], weak(-1), weak(-2)}});
  });
  library.add("numpy.moveaxis", "a source destination", moveaxis);
  library.add("numpy.expand_dims", "a axis", expand_dims);
  library.add("numpy.squeeze", "a axis?", squeeze);
  library.add("numpy.reshape", "a shape? order? * newshape?", reshape_function);
  library.add("numpy.ndarray.reshape", "a extents... * order? shape?", reshape_function);
  library.add("numpy.ravel", "a order?", ravel);
  library.add("numpy.ndarray.flatten", "a order?", flatten);
  library.add("numpy.ndarray.flat", "a", flat);
  library.add("numpy.ndarray.item", "a", item);
  library.add("numpy.flip", "m axis?", flip);
  library.add("numpy.roll", "a shift axis?", roll);
  library.add("numpy.diagonal", "a offset? axis1? axis2?", diagonal);
  library.add("numpy.broadcast_to", "array shape", broadcast);
  for (const char* module : {"numpy.lib", "numpy.lib.stride_tricks"}) {
    library.add(module, Member{module});
  }
  library.add("numpy.lib.stride_tricks.sliding_window_view", "x window_shape axis?",
              sliding_window_view);
  // For the prelude: an axis, counted from the front.
  library.add("numpy._axis", "axis rank", [](const Call& call) {
    const auto rank = as_constant(call.builder, call.arguments[1], "a rank");
    return weak(static_cast<std::int64_t>(call.axis(0, static_cast<std::size_t>(rank))));
  });
}

} // namespace weir::frontend
