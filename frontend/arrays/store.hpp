// Turns formulas into the nests that store them. A nest's loops are named after its target.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

/// Whether a formula should be stored before it becomes part of another.
bool is_large(const Expr& formula);

using NestBody = std::function<void(const std::vector<Expr>&)>;
enum class Order : std::uint8_t { Any, C };
/// Loops named `stem_0`, `stem_1`, ... over a shape. For any order, they are maps.
void emit_nest(Builder& builder, const std::string& stem, const Shape& shape, const NestBody& body,
               Order order = Order::Any);

/// Stores one element of a view.
void emit_write(Builder& builder, const Expr& place, const Expr& value);

/// Stores `element`, a formula of the target's type and positions, with no checks.
void emit_store(Builder& builder, const Tensor& target, const Expr& element,
                const std::string& stem);

/// The value, in a new container. An array gives a view of it, and a scalar stays one.
Tensor materialise(Builder& builder, const Tensor& value, const Hint& hint);

/// `target[...] = value`, for a place. The value is evaluated first, also where the two overlap.
void store(Builder& builder, const Tensor& target, const Tensor& value, const std::string& stem);

/// `ufunc.at`: combines each element of the value with that of the target as it is by then.
void update_in_order(Builder& builder, const Tensor& target, Tensor value,
                     const std::function<Tensor(const Tensor&, const Tensor&)>& combine);

/// The same place, with some of its indices evaluated now.
Tensor with_indices_stored(Builder& builder, Tensor place,
                           const std::function<bool(const Expr&)>& should_store);

/// Whether storing into the view element by element could change what the formula reads later.
bool overlaps(const Tensor& target, const Expr& element);

/// Notes that the source writes the view.
void note_write(Builder& builder, const Tensor& target);

/// The containers whose elements a view has.
std::set<std::string> viewed_containers(const Tensor& view);

/// What the loops that write a view are named after, where the source gives it no name.
std::string stem_of(const Builder& builder, const Tensor& view);

/// The views among which a view chooses, or just itself.
std::vector<Expr> alternatives(const Expr& view);
/// Emits what `action` does for each of those, in a branch that chooses it.
void for_each_alternative(Builder& builder, const Expr& view,
                          const std::function<void(const Expr&)>& action);

} // namespace weir::frontend
