#include "frontend/arrays/tensor.hpp"

#include "ir/limits.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {

Expr position(std::size_t axis, std::size_t rank) {
  return ir::symbol(fmt::format("axis -{}", rank - axis));
}

std::vector<Expr> positions(std::size_t rank) {
  std::vector<Expr> result;
  result.reserve(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    result.push_back(position(axis, rank));
  }
  return result;
}

Expr element_at(const Tensor& tensor, const std::vector<Expr>& indices) {
  ir::Substitution values;
  for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
    values.emplace(position(axis, tensor.rank()).name(), indices.at(axis));
  }
  return ir::substitute(tensor.element, values);
}

bool has_position(const Expr& expr, std::size_t rank) {
  return std::ranges::any_of(positions(rank),
                             [&](const Expr& own) { return ir::mentions(expr, own.name()); });
}

Tensor reindexed(const Tensor& tensor, const std::vector<Expr>& indices, Shape shape) {
  return {element_at(tensor, indices), tensor.is_weak() ? Tensor::Kind::Computed : tensor.kind,
          std::move(shape)};
}

Tensor fresh(Tensor tensor) {
  tensor.kind = Tensor::Kind::Computed;
  return tensor;
}

Tensor view_of(const ir::Container& container) {
  return {ir::memlet(container.name, container.type, positions(container.shape.size()),
                     container.location),
          Tensor::Kind::View, container.shape};
}

Storage* whole_container(Builder& builder, const Tensor& tensor) {
  if (tensor.element.op() != Op::Memlet) {
    return nullptr;
  }
  Storage& storage = builder.storage(tensor.element.name());
  const bool whole = tensor.shape == storage.container.shape &&
                     tensor.element.operands() == positions(tensor.rank());
  return whole ? &storage : nullptr;
}

bool is_cheap(const Expr& expr) {
  const bool divides =
      (ir::is_division(expr.op()) || expr.op() == Op::Pow) && !ir::is_integer(expr.type());
  return !divides && !ir::is_elementary(expr.op()) &&
         std::ranges::all_of(expr.operands(), is_cheap);
}

Expr element_count(const Shape& shape) {
  Expr count = 1;
  for (const Expr& extent : shape) {
    count = count * extent;
  }
  return count;
}

void check_rank(const Builder& builder, std::size_t rank) {
  if (rank > ir::limits::rank) {
    builder.fail("a rank of {} exceeds the limit of {}", rank, ir::limits::rank);
  }
}

std::string spell(const Builder& builder, const Shape& shape) {
  std::vector<std::string> extents;
  for (const Expr& extent : shape) {
    extents.push_back(builder.names.spell(extent));
  }
  return fmt::format("({}{})", fmt::join(extents, ", "), shape.size() == 1 ? "," : "");
}

Expr agree(Builder& builder, const Expr& a, const Expr& b,
           const std::function<std::string()>& message) {
  const auto difference = a == b ? 0 : ir::simplify(a - b).as_integer();
  if (!difference) {
    const bool is_from_data = !Builder::is_known_to_caller(a) || !Builder::is_known_to_caller(b);
    builder.check(ir::eq(a, b), message(),
                  is_from_data ? std::optional(ir::Misfit{a, b}) : std::nullopt);
  } else if (*difference != 0) {
    builder.fail("{}", message());
  }
  if (Builder::is_known_to_caller(a) != Builder::is_known_to_caller(b)) {
    return Builder::is_known_to_caller(a) ? a : b;
  }
  return b.size() < a.size() || b.op() == Op::Constant ? b : a;
}

Shape common_shape(Builder& builder, const std::vector<Tensor>& operands) {
  Shape shape;
  for (const Tensor& operand : operands) {
    const Shape before = shape;
    const auto message = [&] {
      return fmt::format("the shapes {} and {} do not broadcast", spell(builder, before),
                         spell(builder, operand.shape));
    };
    shape.insert(shape.begin(), std::max(operand.rank(), shape.size()) - shape.size(), Expr(1));
    auto extent = shape.end() - std::ssize(operand.shape);
    for (const Expr& own : operand.shape) {
      if (own != 1) {
        *extent = *extent == 1 ? own : agree(builder, *extent, own, message);
      }
      ++extent;
    }
  }
  return shape;
}

Expr broadcast_element(const Tensor& tensor) {
  ir::Substitution zeros;
  for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape[axis] == 1) {
      zeros.emplace(position(axis, tensor.rank()).name(), 0);
    }
  }
  return ir::substitute(tensor.element, zeros);
}

Expr broadcast_to(Builder& builder, const Tensor& tensor, const Shape& shape) {
  const auto message = [&] {
    return fmt::format("a value of shape {} does not fit the shape {}",
                       spell(builder, tensor.shape), spell(builder, shape));
  };
  Tensor fitted = tensor;
  for (std::size_t back = 1; back <= tensor.rank(); ++back) {
    if (Expr& own = fitted.shape[tensor.rank() - back]; own != 1) {
      own = agree(builder, own, back <= shape.size() ? shape[shape.size() - back] : 1, message);
    }
  }
  return broadcast_element(fitted);
}

} // namespace weir::frontend
