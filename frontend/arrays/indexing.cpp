#include "frontend/arrays/indexing.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// The elements `first + step * k` for `k` below `length`.
struct Progression {
  Expr first;
  Expr step;
  Expr length;
};

class Axis {
public:
  Axis(Builder& builder, const Tensor& tensor, std::size_t axis, const std::string& name)
      : builder_(builder), tensor_(tensor), axis_(axis), extent_(tensor.shape[axis]), name_(name) {}

  /// `as_view` asks for a pure result.
  Expr index(const Tensor& value, bool as_view) const {
    Expr index = convert(builder_, value, Type::Int64);
    if (as_view) {
      index = builder_.pin(index, {"index"});
    } else if (is_large(index)) {
      index =
          materialise(builder_, {index, Tensor::Kind::Computed, value.shape}, {"index"}).element;
    }
    const Expr given = index;
    index = ir::is_unsigned(value.type()) ? index : by_sign(index, index + extent_, index);
    if (is_whole()) {
      return index;
    }
    const std::string subject = fmt::format("axis {} of {}", axis_, name_);
    if (!as_view) {
      return builder_.prove(in_range(index, extent_))
                 ? index
                 : ir::checked(index, extent_, subject, builder_.location());
    }
    builder_.check(in_range(index, extent_), "index out of range for " + subject,
                   ir::Misfit{given, extent_});
    return index;
  }

  Progression slice(const Slice& slice) const {
    if (const auto only = sole_element(slice)) {
      return {index(weak(*only), true), 0, 1};
    }
    const Expr step = slice.step.value_or(1);
    builder_.check(ir::ne(step, 0), "the step of a slice cannot be zero");
    // Where a bound overshoots on the side that is not clamped here, the slice is empty.
    const auto bound = [&](const std::optional<Expr>& given, const Expr& absent,
                           const std::optional<Expr>& lowest, const std::optional<Expr>& highest) {
      return !given ? absent
                    : by_sign(*given,
                              lowest ? ir::maximum(*given + extent_, *lowest) : *given + extent_,
                              highest ? ir::minimum(*given, *highest) : *given);
    };
    const Expr first = by_sign(step, bound(slice.start, extent_ - 1, {}, extent_ - 1),
                               bound(slice.start, 0, 0, {}));
    const Expr end =
        by_sign(step, bound(slice.stop, -1, -1, {}), bound(slice.stop, extent_, {}, extent_));
    const Expr length = ir::simplify(range_length(first, end, step));
    return {tidied(first), step, length == extent_ ? length : tidied(ir::maximum(length, 0))};
  }

private:
  Expr tidied(const Expr& expr) const { return builder_.pin(builder_.simplify(expr)); }

  Expr by_sign(const Expr& value, const Expr& negative, const Expr& otherwise) const {
    return builder_.prove(ir::le(0, value)) ? otherwise
                                            : ir::select(ir::lt(value, 0), negative, otherwise);
  }

  /// Whether the axis is all of one of a container, whose own bounds check then covers it.
  bool is_whole() const {
    if (!tensor_.is_view() || tensor_.element.op() != Op::Memlet) {
      return false;
    }
    const auto& indices = tensor_.element.operands();
    const auto found = std::ranges::find(indices, position(axis_, tensor_.rank()));
    const Shape& shape = builder_.storage(tensor_.element.name()).container.shape;
    return found != indices.end() && *(shape.begin() + (found - indices.begin())) == extent_;
  }

  /// The `a` of `a:a + 1`.
  std::optional<Expr> sole_element(const Slice& slice) const {
    Expr start = slice.start.value_or(0);
    if (slice.step.value_or(1) != 1 || (start == -1 && slice.stop) ||
        ir::simplify(slice.stop.value_or(0) - start) != 1) {
      return std::nullopt;
    }
    if (slice.stop && !builder_.prove(ir::ne(start, -1))) {
      builder_.check(ir::ne(start, -1), fmt::format("the slice -1:0 of {} is empty", name_));
    }
    return start;
  }

  Builder& builder_;
  const Tensor& tensor_;
  std::size_t axis_;
  Expr extent_;
  const std::string& name_;
};

template <class Kind>
std::size_t count_of(const std::vector<Index>& indices) {
  return static_cast<std::size_t>(std::ranges::count_if(
      indices, [](const Index& index) { return std::holds_alternative<Kind>(index); }));
}

/// Writes out the `:` that an ellipsis, or the end, stands for.
void complete(const Builder& builder, std::vector<Index>& indices, std::size_t rank,
              const std::string& name) {
  const std::size_t given = count_of<Tensor>(indices) + count_of<Slice>(indices);
  if (given > rank) {
    builder.fail("too many indices: {} has rank {}, but {} are given", name, rank, given);
  }
  if (count_of<Ellipsis>(indices) > 1) {
    builder.fail("an index can have only one '...'");
  }
  auto at = std::ranges::find(indices, Index(Ellipsis{}));
  at = at == indices.end() ? at : indices.erase(at);
  indices.insert(at, rank - given, Slice{});
}

} // namespace

Tensor subscript(Builder& builder, const Tensor& tensor, std::vector<Index> indices,
                 const std::string& name) {
  const bool as_view =
      count_of<Tensor>(indices) != tensor.rank() || indices.size() != tensor.rank();
  complete(builder, indices, tensor.rank(), name);
  const std::size_t rank = indices.size() - count_of<Tensor>(indices);
  check_rank(builder, rank);
  Shape shape;
  std::vector<Expr> source;
  for (const Index& index : indices) {
    if (std::holds_alternative<None>(index)) {
      shape.emplace_back(1);
      continue;
    }
    const Axis axis(builder, tensor, source.size(), name);
    if (const auto* slice = std::get_if<Slice>(&index)) {
      const auto [first, step, length] = axis.slice(*slice);
      source.push_back(first + step * position(shape.size(), rank));
      shape.push_back(length);
    } else {
      source.push_back(axis.index(std::get<Tensor>(index), as_view));
    }
  }
  return {element_at(tensor, source), tensor.is_view() ? tensor.kind : Tensor::Kind::Computed,
          std::move(shape)};
}

Expr index_along(Builder& builder, const Tensor& tensor, std::size_t axis, const Tensor& index,
                 const std::string& name) {
  return Axis(builder, tensor, axis, name).index(index, false);
}

AxisOrder same_order(std::size_t rank) {
  AxisOrder order;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    order.emplace_back(axis);
  }
  return order;
}

Tensor arrange(const Tensor& tensor, const AxisOrder& order) {
  Shape shape;
  std::vector<Expr> source(tensor.rank());
  for (const auto& axis : order) {
    if (axis) {
      source.at(*axis) = position(shape.size(), order.size());
    }
    shape.push_back(axis ? tensor.shape.at(*axis) : 1);
  }
  return reindexed(tensor, source, std::move(shape));
}

Expr range_length(const Expr& begin, const Expr& end, const Expr& step) {
  const Expr descends = ir::lt(step, 0);
  const Expr distance = ir::select(descends, begin - end, end - begin);
  return ir::floor_div(distance - 1, ir::select(descends, -step, step)) + 1;
}

} // namespace weir::frontend
