// Numbers and arrays as formulas: a shape, and an expression for the element at any position.
#pragma once

#include "frontend/graph/builder.hpp"

namespace weir::frontend {

using WideInteger = __int128_t;

struct Tensor {
  enum class Kind : std::uint8_t {
    Weak,     // a Python scalar, which takes the precision of what it meets
    Computed, // a NumPy scalar, or a fresh array that nothing has stored yet
    Blank,    // a fresh array whose elements do not matter
    View,     // existing elements: a Memlet, its real or imaginary part, or a Select among views
    Picked,   // the same as a target that arrays of indices pick, perhaps with an element twice
  };

  /// In terms of `position`.
  Expr element{};
  Kind kind = Kind::Computed;
  Shape shape{};
  /// A Python integer too large for 64 bits. The element is the nearest float64.
  std::optional<WideInteger> wide{};
  /// NumPy is known to lay it out in C order, with no gaps.
  bool in_c_order = false;

  Type type() const { return element.type(); }
  std::size_t rank() const { return shape.size(); }
  bool is_weak() const { return kind == Kind::Weak; }
  bool is_view() const { return kind == Kind::View; }
  bool is_place() const { return is_view() || kind == Kind::Picked; }
  /// A number, which unlike an array of rank 0 cannot be written.
  bool is_scalar() const { return shape.empty() && (is_weak() || kind == Kind::Computed); }

  bool operator==(const Tensor&) const = default;
};

inline Tensor weak(Expr value) {
  return {std::move(value), Tensor::Kind::Weak};
}

/// Stands for the index along one axis. It depends only on the distance from the last axis, so
/// operands of different ranks line up as in broadcasting. An axis of extent 1 need not use it.
Expr position(std::size_t axis, std::size_t rank);
std::vector<Expr> positions(std::size_t rank);
Expr element_at(const Tensor& tensor, const std::vector<Expr>& indices);
bool has_position(const Expr& expr, std::size_t rank);

/// The same elements, or some of them, elsewhere: `indices` are in terms of positions in `shape`.
/// A view gives a view.
Tensor reindexed(const Tensor& tensor, const std::vector<Expr>& indices, Shape shape);
/// The value as a new array.
Tensor fresh(Tensor tensor);

/// All of a container.
Tensor view_of(const ir::Container& container);
/// The container that the tensor is all of, else null.
Storage* whole_container(Builder& builder, const Tensor& tensor);

/// Whether computing it twice costs little more than loading it.
bool is_cheap(const Expr& expr);
Expr element_count(const Shape& shape);
void check_rank(const Builder& builder, std::size_t rank);
/// As Python writes a tuple.
std::string spell(const Builder& builder, const Shape& shape);

/// Checks, now or when the program runs, that two extents are equal, and returns the simpler.
/// `message` is called only if they are not evidently so.
Expr agree(Builder& builder, const Expr& a, const Expr& b,
           const std::function<std::string()>& message);

/// The shape that the operands broadcast to.
Shape common_shape(Builder& builder, const std::vector<Tensor>& operands);
/// The tensor's element as one of an array of this shape, which it is known to broadcast to.
Expr broadcast_element(const Tensor& tensor);
/// The same, with the shape checked, as for an assignment.
Expr broadcast_to(Builder& builder, const Tensor& tensor, const Shape& shape);

} // namespace weir::frontend
