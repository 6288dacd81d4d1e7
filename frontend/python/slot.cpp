// Reads slots, and moves values into them.
#include "frontend/python/slot.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"

#include <algorithm>
#include <ranges>

namespace weir::frontend {
namespace {

bool all_fit(const std::vector<Slot>& parts, const Tuple& tuple) {
  return std::ranges::equal(parts, tuple.items(), fits);
}

/// The part of a Copy's container that an array of these extents takes, where they can shrink.
Tensor within(const Slot& slot, const Shape& extents) {
  Tensor view = tensor_of(slot.value);
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    if (slot.parts[axis].kind != Slot::Kind::Empty) {
      view.shape[axis] = ir::maximum(ir::minimum(extents[axis], view.shape[axis]), 0);
    }
  }
  return view;
}

bool has_room(const Slot& slot, const Tensor& array) {
  return std::ranges::equal(slot.parts, array.shape, [&](const Slot& part, const Expr& extent) {
    bool is_local = false;
    ir::for_each(extent, [&](const Expr& term) {
      is_local = is_local || (term.op() == Op::Symbol && Names::is_since(term.name(), slot.mark));
    });
    return part.kind != Slot::Kind::Empty || !is_local;
  });
}

/// Whether the array has the extents of a Copy, wherever those are fixed.
bool only_shrinks(const Slot& slot, const Tensor& array) {
  const Shape& own = tensor_of(slot.value).shape;
  return std::ranges::all_of(std::views::iota(0U, own.size()), [&](std::size_t axis) {
    return slot.parts[axis].kind != Slot::Kind::Empty || array.shape[axis] == own[axis];
  });
}

Tuple extents_of(const Tensor& array) {
  std::vector<Value> extents;
  std::ranges::transform(array.shape, std::back_inserter(extents), weak);
  return Tuple(std::move(extents));
}

Tensor copied_view(Builder& builder, const Slot& slot) {
  Shape extents;
  for (const Slot& part : slot.parts) {
    extents.push_back(part.kind != Slot::Kind::Empty ? builder.pin(tensor_of(part.value).element)
                                                     : 0);
  }
  return within(slot, extents);
}

Tensor chosen_view(Builder& builder, const Slot& slot) {
  Shape parts;
  for (const Slot& part : slot.parts) {
    parts.push_back(builder.pin(tensor_of(part.value).element));
  }
  Expr element = slot.views.back();
  for (auto view = slot.views.rbegin() + 1; view != slot.views.rend(); ++view) {
    element = ir::select(ir::eq(parts.front(), slot.views.rend() - view - 1), *view, element);
  }
  return {element, Tensor::Kind::View, {parts.begin() + 1, parts.end()}};
}

} // namespace

bool is_size(const Value& extent) {
  const Expr& element = tensor_of(extent).element;
  return element.op() == Op::Symbol && Builder::is_known_to_caller(element);
}

Tuple encode(const std::vector<Expr>& views, const Tensor& view) {
  const std::function<Expr(const Expr&)> which = [&](const Expr& element) -> Expr {
    return element.op() == Op::Select ? ir::select(element[0], which(element[1]), which(element[2]))
                                      : std::ranges::find(views, element) - views.begin();
  };
  std::vector<Value> parts{weak(which(view.element))};
  for (const Expr& extent : view.shape) {
    parts.emplace_back(weak(extent));
  }
  return Tuple(std::move(parts));
}

bool fits(const Slot& slot, const Value& value) {
  const auto* tensor = value.as<Tensor>();
  switch (slot.kind) {
  case Slot::Kind::Empty:
    return false;
  case Slot::Kind::Fixed:
    return slot.value.as<Unusable>() != nullptr || slot.value == value;
  case Slot::Kind::Size:
    return is_size(value);
  case Slot::Kind::Tuple:
    return value.as<Tuple>() != nullptr && all_fit(slot.parts, *value.as<Tuple>());
  case Slot::Kind::Choice:
    return tensor != nullptr && tensor->is_view() &&
           std::ranges::all_of(
               alternatives(tensor->element),
               [&](const Expr& view) { return std::ranges::count(slot.views, view) > 0; }) &&
           all_fit(slot.parts, encode(slot.views, *tensor));
  default:
    const Tensor& own = tensor_of(slot.value);
    return tensor != nullptr && tensor->rank() == own.rank() &&
           holding_type({own, *tensor}) == own.type() && (tensor->is_weak() || !own.is_weak()) &&
           has_room(slot, *tensor);
  }
}

Value read_slot(Builder& builder, const Slot& slot) {
  if (slot.kind == Slot::Kind::Choice) {
    return chosen_view(builder, slot);
  }
  if (slot.kind == Slot::Kind::Copy) {
    return copied_view(builder, slot);
  }
  if (slot.kind != Slot::Kind::Tuple) {
    return slot.value;
  }
  std::vector<Value> items;
  items.reserve(slot.parts.size());
  for (const Slot& part : slot.parts) {
    items.push_back(read_slot(builder, part));
  }
  return Tuple(std::move(items), slot.value.as<Tuple>()->is_list());
}

void add_moves(const Builder& builder, const Slot& slot, const Value* value, Moves& moves) {
  if (slot.kind == Slot::Kind::Cell) {
    const Expr& cell = tensor_of(slot.value).element;
    const Expr number =
        convert(builder, value != nullptr ? tensor_of(*value) : weak(0), cell.type());
    if (number != cell) {
      moves.numbers.push_back({cell, number});
    }
  } else if (slot.kind == Slot::Kind::Copy && value != nullptr) {
    const Tensor target = within(slot, tensor_of(*value).shape);
    if (tensor_of(*value).element != target.element || !only_shrinks(slot, tensor_of(*value))) {
      moves.arrays.emplace_back(target, tensor_of(*value));
    }
  } else if (slot.kind == Slot::Kind::Size && value != nullptr) {
    moves.sizes.emplace_back(tensor_of(slot.value).element, tensor_of(*value).element);
  }
  std::vector<Value> items;
  if (value != nullptr && !slot.parts.empty()) {
    items = as_items(slot.kind == Slot::Kind::Choice ? encode(slot.views, tensor_of(*value))
                     : slot.kind == Slot::Kind::Copy ? extents_of(tensor_of(*value))
                                                     : *value);
  }
  for (std::size_t i = 0; i < slot.parts.size(); ++i) {
    add_moves(builder, slot.parts[i], value != nullptr ? &items.at(i) : nullptr, moves);
  }
}

} // namespace weir::frontend
