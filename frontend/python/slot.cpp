#include "frontend/python/slot.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"

#include <algorithm>
#include <ranges>

namespace weir::frontend {
namespace {

const Tensor& tensor_of(const Value& value) {
  return std::get<Tensor>(value);
}

bool is_size(const Value& extent) {
  const Expr& element = tensor_of(extent).element;
  return element.op() == Op::Symbol && Builder::is_known_to_caller(element);
}

/// A view's position among the candidates, then its extents.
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

class Planner {
public:
  Planner(Builder& builder, const std::string& name, const Merge::Rules& rules)
      : builder_(builder), name_(name), rules_(rules) {}

  Slot plan(const std::vector<Arrival>& arrivals, bool may_change) {
    if (arrivals.empty()) {
      return {};
    }
    const Value& first = arrivals.front().value;
    for (const Arrival& arrival : arrivals) {
      if (arrival.value.as<Unusable>() != nullptr) {
        return {Slot::Kind::Fixed, arrival.value};
      }
      if (!have_one_form(first, arrival.value)) {
        return unusable(fmt::format("is {} on one path to here and {} on another", form_of(first),
                                    form_of(arrival.value)));
      }
    }
    if (first.as<Tuple>() != nullptr) {
      return plan_tuple(arrivals, may_change);
    }
    const auto* tensor = first.as<Tensor>();
    const bool is_number = tensor != nullptr && std::ranges::any_of(arrivals, [](const Arrival& a) {
                             return tensor_of(a.value).is_scalar();
                           });
    const bool all_equal =
        std::ranges::count(arrivals, first, &Arrival::value) == std::ssize(arrivals);
    if (all_equal && outlives(first) && !(is_number && may_change)) {
      return {Slot::Kind::Fixed, first};
    }
    if (tensor == nullptr) {
      return unusable(fmt::format("is {} that depends on the path to here", describe(first)));
    }
    return is_number ? plan_number(arrivals) : plan_array(arrivals);
  }

private:
  static std::string form_of(const Value& value) {
    if (const auto* tuple = value.as<Tuple>()) {
      return fmt::format("a tuple of {}", tuple->items().size());
    }
    const auto* tensor = value.as<Tensor>();
    return tensor != nullptr && tensor->rank() > 0
               ? fmt::format("an array of rank {}", tensor->rank())
               : describe(value);
  }

  static std::vector<Tensor> tensors_of(const std::vector<Arrival>& arrivals) {
    std::vector<Tensor> tensors;
    tensors.reserve(arrivals.size());
    for (const Arrival& arrival : arrivals) {
      tensors.push_back(tensor_of(arrival.value));
    }
    return tensors;
  }

  Slot unusable(std::string_view predicate) const {
    return {Slot::Kind::Fixed,
            Unusable{fmt::format("{} {}", name_ == result_name ? "the result" : "'" + name_ + "'",
                                 predicate)}};
  }

  /// A container can move out of a branch, but each iteration of a loop has its own.
  bool outlives(const Expr& expr) const {
    bool fine = true;
    ir::for_each(expr, [&](const Expr& part) {
      if (part.op() == Op::Symbol) {
        fine = fine && !Names::is_since(part.name(), rules_.mark);
      } else if (part.op() == Op::Memlet && Names::is_since(part.name(), rules_.mark)) {
        const Storage& storage = builder_.storage(part.name());
        fine = fine && (storage.role == Storage::Role::Constant ||
                        (!rules_.is_loop && all_outlive(storage.container.shape)));
      }
    });
    return fine;
  }

  bool all_outlive(const std::vector<Expr>& exprs) const {
    return std::ranges::all_of(exprs, [&](const Expr& expr) { return outlives(expr); });
  }

  bool outlives(const Value& value) const {
    if (const auto* tensor = value.as<Tensor>()) {
      return outlives(tensor->element) && all_outlive(tensor->shape);
    }
    if (const auto* range = value.as<Range>()) {
      return all_outlive({range->begin, range->end, range->step});
    }
    if (const auto* type = value.as<DataType>()) {
      return all_outlive(type->shape.value_or(Shape{}));
    }
    const auto* method = value.as<Member>();
    return (method == nullptr || !method->self) && value.as<Sequence>() == nullptr &&
           value.as<MapSpace>() == nullptr;
  }

  Slot plan_tuple(const std::vector<Arrival>& arrivals, bool may_change) {
    Slot slot{Slot::Kind::Tuple, Tuple({}, arrivals.front().value.as<Tuple>()->is_list())};
    for (std::size_t i = 0; i < arrivals.front().value.as<Tuple>()->items().size(); ++i) {
      std::vector<Arrival> items;
      items.reserve(arrivals.size());
      for (const Arrival& arrival : arrivals) {
        items.push_back({arrival.value.as<Tuple>()->items()[i], false, arrival.guard});
      }
      const Slot& part = slot.parts.emplace_back(plan(items, may_change));
      if (part.value.as<Unusable>() != nullptr) {
        return part;
      }
    }
    return slot;
  }

  /// One formula for the number, if the arms of a branch and their conditions are all pure.
  std::optional<Tensor> selected(const std::vector<Arrival>& arrivals, Tensor result) const {
    const Type type = result.type();
    for (auto arrival = arrivals.rbegin(); arrival != arrivals.rend(); ++arrival) {
      if (!arrival->guard || !result.element.is_pure() || is_large(result.element)) {
        return std::nullopt;
      }
      const Expr own = convert(builder_, tensor_of(arrival->value), type);
      result.element =
          arrival == arrivals.rbegin() ? own : ir::select(*arrival->guard, own, result.element);
    }
    return outlives(result.element) ? forwardable(result) : std::nullopt;
  }

  Slot plan_number(const std::vector<Arrival>& arrivals) {
    const std::vector<Tensor> numbers = tensors_of(arrivals);
    const Type type = holding_type(numbers);
    const auto kind = all_weak(numbers) ? Tensor::Kind::Weak : Tensor::Kind::Computed;
    if (const auto formula = selected(arrivals, {ir::constant(0, type), kind})) {
      return {Slot::Kind::Fixed, *formula};
    }
    const auto owner = std::ranges::find_if(arrivals, [&](const Arrival& arrival) {
      const Expr& element = tensor_of(arrival.value).element;
      return arrival.owned && element.type() == type && outlives(element);
    });
    const std::string cell = owner != arrivals.end() ? tensor_of(owner->value).element.name()
                                                     : builder_.declare(users(name_), type);
    builder_.storage(cell).is_variable = true;
    builder_.note_write(cell);
    return {Slot::Kind::Cell, Tensor{ir::memlet(cell, type, {}), kind}};
  }

  Slot plan_array(const std::vector<Arrival>& arrivals) {
    const std::vector<Tensor> arrays = tensors_of(arrivals);
    std::vector<Expr> views;
    for (const Tensor& array : arrays) {
      std::ranges::copy_if(alternatives(array.element), std::back_inserter(views),
                           [&](const Expr& view) { return std::ranges::count(views, view) == 0; });
    }
    constexpr std::size_t most_views = 16;
    const Type type = common_type(arrays);
    if (views.size() > most_views || !all_outlive(views) ||
        std::ranges::count(views, type, &Expr::type) != std::ssize(views)) {
      return plan_copy(arrays, type);
    }
    std::vector<Arrival> encoded = arrivals;
    for (Arrival& arrival : encoded) {
      arrival.value = encode(views, tensor_of(arrival.value));
    }
    const std::string stem = name_ + "_choice";
    Slot slot{
        Slot::Kind::Choice, {}, views, Planner(builder_, stem, rules_).plan(encoded, false).parts};
    // Arguments that a loop swaps each have sizes of their own if they are not annotated.
    for (std::size_t i = 1; rules_.is_loop && i < slot.parts.size(); ++i) {
      const auto extent = [i](const Arrival& arrival) { return as_items(arrival.value)[i]; };
      if (std::ranges::all_of(encoded, is_size, extent)) {
        slot.parts[i] = {Slot::Kind::Size, extent(encoded.front())};
      }
    }
    return slot;
  }

  Slot plan_copy(const std::vector<Tensor>& arrays, Type type) {
    const auto model =
        std::ranges::find_if(arrays, [&](const Tensor& a) { return all_outlive(a.shape); });
    if (model == arrays.end()) {
      return unusable("has a shape that is known only inside the branch or loop that assigns it; "
                      "make the array before that");
    }
    Shape shape = model->shape;
    for (Expr& extent : shape) {
      extent = builder_.simplify(ir::maximum(extent, 0));
    }
    const Tensor blank{ir::constant(0, type), Tensor::Kind::Blank, shape};
    Slot slot{.kind = Slot::Kind::Copy,
              .value = materialise(builder_, blank, users(name_)),
              .mark = rules_.mark};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      slot.parts.push_back(plan_extent(arrays, axis, model->shape[axis]));
    }
    return slot;
  }

  /// Empty if the extent is taken to be `most` on every path.
  Slot plan_extent(const std::vector<Tensor>& arrays, std::size_t axis, const Expr& most) {
    std::vector<Arrival> extents;
    bool shrinks = false;
    for (const Tensor& array : arrays) {
      const Expr& own = array.shape[axis];
      extents.push_back({weak(own)});
      shrinks = shrinks || !outlives(own) ||
                (own != most && builder_.prove(ir::either(ir::lt(own, most), ir::le(most, 1))) &&
                 builder_.prove(ir::le(own, most)));
    }
    const std::string stem = name_ + "_extent";
    return shrinks ? Planner(builder_, stem, rules_).plan(extents, true) : Slot{};
  }

  Builder& builder_;
  const std::string& name_;
  const Merge::Rules& rules_;
};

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

bool have_one_form(const Value& a, const Value& b) {
  if (a.index() != b.index()) {
    return false;
  }
  if (const auto* tuple = a.as<Tuple>()) {
    return tuple->items().size() == b.as<Tuple>()->items().size();
  }
  return a.as<Tensor>() == nullptr || tensor_of(a).rank() == tensor_of(b).rank();
}

Slot plan_slot(Builder& builder, const std::string& name, const std::vector<Arrival>& arrivals,
               const Merge::Rules& rules, bool may_change) {
  return Planner(builder, name, rules).plan(arrivals, may_change);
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
