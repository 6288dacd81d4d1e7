#include "frontend/arrays/reshape.hpp"

#include "frontend/arrays/store.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// A product, in a form that does not depend on the order of its factors.
struct Product {
  Expr constant = 1;
  std::multiset<Expr> factors{};

  bool operator==(const Product&) const = default;
};

Product product_of(const Expr& expr) {
  Product product;
  for (const Expr& factor : ir::operands_of(Op::Mul, expr)) {
    if (factor.op() == Op::Constant) {
      product.constant = product.constant * factor;
    } else {
      product.factors.insert(factor);
    }
  }
  return product;
}

/// An axis whose extent is not 1.
struct Axis {
  std::size_t number;
  Expr extent;
};
using Axes = std::span<const Axis>;

std::vector<Axis> long_axes(const Shape& shape) {
  std::vector<Axis> axes;
  for (std::size_t number = 0; number < shape.size(); ++number) {
    if (shape[number] != 1) {
      axes.push_back({number, shape[number]});
    }
  }
  return axes;
}

Shape extents_of(Axes axes) {
  Shape extents;
  std::ranges::transform(axes, std::back_inserter(extents), &Axis::extent);
  return extents;
}

bool have_one_size(Axes a, Axes b) {
  return product_of(element_count(extents_of(a))) == product_of(element_count(extents_of(b)));
}

/// Axes of the source, and those of the result that hold the same elements.
struct Group {
  Axes from;
  Axes to;
};

/// Cuts the group wherever the extents show that it can be cut.
void add_smallest(const Group& group, std::vector<Group>& groups) {
  const auto& [from, to] = group;
  for (std::size_t i = 1; i < from.size(); ++i) {
    for (std::size_t j = 1; j < to.size(); ++j) {
      if (have_one_size(from.first(i), to.first(j)) ||
          have_one_size(from.subspan(i), to.subspan(j))) {
        add_smallest({from.first(i), to.first(j)}, groups);
        add_smallest({from.subspan(i), to.subspan(j)}, groups);
        return;
      }
    }
  }
  groups.push_back(group);
}

Expr ravel(const std::vector<Expr>& indices, const Shape& shape) {
  Expr flat = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat = flat * shape[axis] + indices[axis];
  }
  return flat;
}

struct Reshaping {
  /// Into the source.
  std::vector<Expr> indices;
  bool merges = false;
};

Reshaping plan(const Shape& source, const Shape& shape) {
  const std::vector<Axis> from = long_axes(source);
  const std::vector<Axis> to = long_axes(shape);
  std::vector<Group> groups;
  add_smallest({from, to}, groups);
  Reshaping result{std::vector<Expr>(source.size())};
  for (const Group& group : groups) {
    std::vector<Expr> own;
    for (const Axis& axis : group.to) {
      own.push_back(position(axis.number, shape.size()));
    }
    const std::vector<Expr> indices =
        unravel(ravel(own, extents_of(group.to)), extents_of(group.from));
    for (std::size_t i = 0; i < indices.size(); ++i) {
      result.indices[group.from[i].number] = indices[i];
    }
    result.merges = result.merges || group.from.size() > 1;
  }
  return result;
}

/// Whether a view is known to be one run of memory, in C order.
bool is_contiguous(Builder& builder, const Tensor& view) {
  if (view.in_c_order || view.element.op() != Op::Memlet) {
    return view.in_c_order;
  }
  const Storage& storage = builder.storage(view.element.name());
  const Expr address = ravel(view.element.operands(), storage.container.shape);
  Expr stride = 1;
  for (std::size_t axis = view.rank(); axis-- > 0; stride = stride * view.shape[axis]) {
    const auto actual = ir::stride_of(address, position(axis, view.rank()).name());
    if (view.shape[axis] != 1 &&
        (!actual || product_of(*actual) != product_of(ir::simplify(stride)))) {
      return false;
    }
  }
  return storage.in_c_order;
}

/// Sizes that only a call relates often turn out to be the same, and then need no division.
Tensor with_shortcut(Builder& builder, const Tensor& source, const Tensor& general) {
  const std::vector<Axis> from = long_axes(source.shape);
  const std::vector<Axis> to = long_axes(general.shape);
  if (from.size() != to.size()) {
    return general;
  }
  Expr same = ir::boolean(true);
  std::vector<Expr> indices(source.rank());
  for (std::size_t i = 0; i < from.size(); ++i) {
    same = ir::both(same, ir::eq(from[i].extent, to[i].extent));
    indices[from[i].number] = position(to[i].number, general.rank());
  }
  Tensor result = general;
  result.element = ir::select(builder.simplify(same), element_at(source, indices), general.element);
  return result;
}

Tensor stand_in(Builder& builder, const Tensor& view, std::string_view advice) {
  const std::string stem = stem_of(builder, view);
  Tensor copy = materialise(builder, {view.element, Tensor::Kind::Blank, view.shape}, {stem});
  std::string reason = fmt::format("only the layout of {} decides whether NumPy copies it at line "
                                   "{}, and this write would tell; "
                                   "{}",
                                   stem, builder.location().line, advice);
  builder.emit_stand_ins(builder.block([&] { emit_store(builder, copy, view.element, stem); }),
                         {{copy.element.name(), viewed_containers(view), std::move(reason)}});
  return copy;
}

} // namespace

Tensor reshaped(const Tensor& tensor, const Shape& shape) {
  return reindexed(tensor, plan(tensor.shape, shape).indices, shape);
}

Tensor reshape(Builder& builder, const Tensor& tensor, const Shape& shape) {
  const Expr before = element_count(tensor.shape);
  const Expr after = element_count(shape);
  if (product_of(before) != product_of(after)) {
    agree(builder, before, after, [&] {
      return fmt::format("an array of shape {} cannot take the shape {}",
                         spell(builder, tensor.shape), spell(builder, shape));
    });
  }
  const auto [indices, merges] = plan(tensor.shape, shape);
  Tensor result = reindexed(tensor, indices, shape);
  result.in_c_order =
      tensor.is_view() ? is_contiguous(builder, tensor) : is_in_c_order(builder, tensor);
  if (!merges) {
    return result;
  }
  result = with_shortcut(builder, tensor, result);
  return !tensor.is_view() || result.in_c_order
             ? result
             : stand_in(builder, result, "write through `.flat`, or take a `.copy()` there");
}

Tensor contiguous(Builder& builder, const Tensor& tensor) {
  Tensor result = tensor;
  if (!tensor.is_view()) {
    result.in_c_order = true;
  } else if (!is_contiguous(builder, tensor)) {
    result = perhaps_copied(builder, tensor);
    builder.storage(result.element.name()).in_c_order = true;
  }
  return result;
}

Tensor perhaps_copied(Builder& builder, const Tensor& view) {
  return stand_in(builder, view, "take a `.copy()` there");
}

bool is_in_c_order(Builder& builder, const Tensor& tensor) {
  if (tensor.in_c_order || long_axes(tensor.shape).size() <= 1) {
    return true;
  }
  if (!tensor.is_view() || tensor.element.op() != Op::Memlet ||
      !builder.storage(tensor.element.name()).in_c_order) {
    return false;
  }
  // Each position is in an index of its own, and those come in order.
  const std::vector<Expr>& indices = tensor.element.operands();
  auto next = indices.begin();
  for (const Axis& axis : long_axes(tensor.shape)) {
    const auto uses_it = [name = position(axis.number, tensor.rank()).name()](const Expr& index) {
      return ir::mentions(index, name);
    };
    next = std::find_if(next, indices.end(), uses_it);
    if (next++ == indices.end() || std::ranges::count_if(indices, uses_it) > 1) {
      return false;
    }
  }
  return true;
}

std::vector<Expr> unravel(Expr flat, const Shape& shape) {
  std::vector<Expr> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat = ir::floor_div(flat, shape[axis])) {
    indices[axis] = axis == 0 ? flat : ir::mod(flat, shape[axis]);
  }
  return indices;
}

std::optional<Expr> exact_quotient(const Expr& product, const Expr& divisor) {
  const Product whole = product_of(product);
  const Product part = product_of(divisor);
  if (part.constant == 0 || ir::mod(whole.constant, part.constant) != 0 ||
      !std::ranges::includes(whole.factors, part.factors)) {
    return std::nullopt;
  }
  Shape rest{ir::floor_div(whole.constant, part.constant)};
  std::ranges::set_difference(whole.factors, part.factors, std::back_inserter(rest));
  return element_count(rest);
}

} // namespace weir::frontend
