// NumPy's functions that put several arrays together.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Parts = std::vector<Tensor>;

/// One store for each part, so that no index has a condition.
Tensor join(Builder& builder, const Parts& parts, std::size_t axis, std::optional<Type> wanted) {
  Shape shape = parts.front().shape;
  shape[axis] = 0;
  Type type = Type::Bool;
  for (const Tensor& part : parts) {
    const auto message = [&] {
      return fmt::format("the shapes {} and {} cannot be joined along axis {}",
                         spell(builder, parts.front().shape), spell(builder, part.shape), axis);
    };
    if (part.rank() != shape.size()) {
      builder.fail("{}", message());
    }
    for (std::size_t i = 0; i < shape.size(); ++i) {
      shape[i] = i == axis ? ir::simplify(shape[i] + part.shape[i])
                           : agree(builder, shape[i], part.shape[i], message);
    }
    type = ir::promote(type, part.type());
  }
  const Tensor blank{ir::constant(0, wanted.value_or(type)), Tensor::Kind::Blank, shape};
  Tensor joined = materialise(builder, blank, {"joined"});
  std::vector<Expr> indices = positions(shape.size());
  for (const Tensor& part : parts) {
    shape[axis] = part.shape[axis];
    emit_store(builder, reindexed(joined, indices, shape), convert(builder, part, joined.type()),
               "joined");
    indices[axis] = ir::simplify(indices[axis] + part.shape[axis]);
  }
  return joined;
}

/// Gives a part the axes that it needs.
using Lift = std::function<Tensor(const Tensor&)>;
/// Finds the axis, from the rank of the lifted parts.
using Along = std::function<std::size_t(std::size_t)>;

/// The rows of one array, joined: their axis merges with the one that they are joined along.
Tensor join_rows(Builder& builder, const Sequence& rows, const Lift& lift, const Along& along) {
  const Tensor row = lift(as_tensor(builder, rows.pattern.items().front()));
  const std::size_t axis = along(row.rank());
  AxisOrder order = same_order(row.rank() + 1);
  std::rotate(order.begin(), order.begin() + 1,
              order.begin() + static_cast<std::ptrdiff_t>(axis) + 1);
  const Tensor all = as_tensor(builder, Sequence{rows.count, Tuple({row})});
  builder.check(ir::lt(0, all.shape.front()), "there is no array to join");
  Shape shape = row.shape;
  shape[axis] = all.shape.front() * shape[axis];
  return reshaped(arrange(all, order), shape);
}

/// The first argument holds the arrays, and the last is a type.
Tensor join_lifted(const Call& call, const Lift& lift, const Along& along) {
  Builder& builder = call.builder;
  const auto type = call.type(call.arguments.size() - 1);
  const auto* tuple = call.arguments[0].as<Tuple>();
  if (tuple == nullptr) {
    Tensor all = join_rows(builder, as_sequence(builder, call.arguments[0]), lift, along);
    all.element = convert(builder, all, type.value_or(all.type()));
    return all;
  }
  Parts parts;
  for (const Value& item : tuple->items()) {
    parts.push_back(lift(as_tensor(builder, item)));
    check_rank(builder, parts.back().rank());
  }
  if (parts.empty()) {
    builder.fail("there is no array to join");
  }
  return join(builder, parts, along(parts.front().rank()), type);
}

Tensor flattened(const Tensor& part) {
  return reshaped(part, {element_count(part.shape)});
}

/// With leading axes of extent 1, up to a rank.
Tensor at_least(std::size_t rank, const Tensor& part) {
  AxisOrder order = same_order(part.rank());
  order.insert(order.begin(), rank - std::min(rank, part.rank()), std::nullopt);
  return arrange(part, order);
}

Tensor as_column(const Tensor& part) {
  return part.rank() < 2 ? arrange(at_least(1, part), {0, std::nullopt}) : part;
}

Tensor as_layer(const Tensor& part) {
  return part.rank() < 3 ? arrange(at_least(2, part), {0, 1, std::nullopt}) : part;
}

Tensor as_line(const Tensor& part) {
  return at_least(1, part);
}

Tensor as_row(const Tensor& part) {
  return at_least(2, part);
}

Along given_axis(const Call& call) {
  return [axis = Call{call.builder, {call.has(1) ? call.arguments[1] : weak(0)}, {}}](
             std::size_t rank) { return axis.axis(0, rank); };
}

Outcome concatenate(const Call& call) {
  return join_lifted(call, call.written_none.contains(1) ? Lift(flattened) : std::identity{},
                     given_axis(call));
}

Outcome stack_along(const Call& call) {
  const Along along = given_axis(call);
  const auto lift = [&](const Tensor& part) {
    AxisOrder order = same_order(part.rank());
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(along(part.rank() + 1)), std::nullopt);
    return arrange(part, order);
  };
  return join_lifted(call, lift, along);
}

/// Joins along this axis, or along the last if there are fewer.
Library::Body stacked(const Lift& lift, std::size_t axis) {
  return [=](const Call& call) {
    return join_lifted(call, lift, [&](std::size_t rank) { return std::min(axis, rank - 1); });
  };
}

/// `np.r_[...]` and `np.c_[...]`, in which a Python number takes the type of the arrays.
Library::Body bracketed(const Lift& lift, std::size_t axis) {
  return [=](const Call& call) {
    const bool is_list =
        call.arguments[0].as<Tuple>() != nullptr && call.arguments[0].as<Tuple>()->is_list();
    const std::vector<Value> items = is_list ? call.arguments : as_items(call.arguments[0]);
    const Parts parts = Call{call.builder, items, {}}.tensors();
    return stacked(lift, axis)(
        {call.builder, {Tuple({parts.begin(), parts.end()}), DataType{common_type(parts)}}, {}});
  };
}

Outcome meshgrid(const Call& call) {
  Parts lines;
  Shape shape;
  for (const Value& item : as_items(call.arguments[0])) {
    lines.push_back(fresh(flattened(as_tensor(call.builder, item))));
    shape.push_back(lines.back().shape.front());
  }
  check_rank(call.builder, shape.size());
  const std::string indexing = call.text(2, "xy");
  if (indexing != "xy" && indexing != "ij") {
    call.builder.fail("the indexing must be 'xy' or 'ij'");
  }
  const bool swaps = indexing == "xy" && lines.size() > 1;
  if (swaps) {
    std::swap(shape[0], shape[1]);
  }
  std::vector<Value> grids;
  for (const Tensor& line : lines) {
    const std::size_t axis = swaps && grids.size() < 2 ? 1 - grids.size() : grids.size();
    Shape own = call.flag(1) ? Shape(shape.size(), 1) : shape;
    own[axis] = shape[axis];
    Tensor grid = reindexed(line, {position(axis, shape.size())}, own);
    grid.in_c_order = true;
    grids.emplace_back(grid);
  }
  return Tuple(std::move(grids));
}

/// `np.mgrid[...]` and `np.ogrid[...]`, whose slices have become arrays.
Library::Body grid(bool is_open) {
  return [is_open](const Call& call) -> Outcome {
    if (call.arguments[0].as<Tuple>() == nullptr) {
      return call.arguments[0];
    }
    Parts lines = Call{call.builder, as_items(call.arguments[0]), {}}.tensors();
    const Type type = common_type(lines);
    for (Tensor& line : lines) {
      line.element = convert(call.builder, line, type);
    }
    const Call mesh{call.builder,
                    {Tuple({lines.begin(), lines.end()}), weak(ir::boolean(is_open)), Text{"ij"}},
                    {}};
    const Value grids = force(call.builder, meshgrid(mesh));
    return is_open ? grids : as_tensor(call.builder, grids);
  };
}

} // namespace

void add_joining(Library& library) {
  library.add("numpy.concatenate", "arrays axis? * dtype?", concatenate);
  library.alias("numpy.concat", "numpy.concatenate");
  library.add("numpy.stack", "arrays axis? * dtype?", stack_along);
  library.add("numpy.vstack", "tup * dtype?", stacked(as_row, 0));
  library.add("numpy.hstack", "tup * dtype?", stacked(as_line, 1));
  library.add("numpy.dstack", "tup * dtype?", stacked(as_layer, 2));
  library.add("numpy.column_stack", "tup * dtype?", stacked(as_column, 1));
  for (const auto& [name, lift] : {std::pair{"1d", &as_line}, {"2d", &as_row}, {"3d", &as_layer}}) {
    library.add(fmt::format("numpy.atleast_{}", name), "a",
                [lift](const Call& call) { return lift(call.tensor(0)); });
  }
  library.add("numpy.meshgrid", "xi... * sparse? indexing?", meshgrid);
  const auto add_subscripted = [&](const std::string& path, Library::Body body) {
    library.add(path, Member{path});
    library.add(path + ".__getitem__", "index", std::move(body));
  };
  add_subscripted("numpy.mgrid", grid(false));
  add_subscripted("numpy.ogrid", grid(true));
  add_subscripted("numpy.r_", bracketed(as_line, 0));
  add_subscripted("numpy.c_", bracketed(as_column, SIZE_MAX));
}

} // namespace weir::frontend
