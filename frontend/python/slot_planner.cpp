// Chooses the cheapest kind of slot that can hold every value that arrives at a join.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/python/slot.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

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
    if (const auto* slice = value.as<Slice>()) {
      return all_outlive(
          {slice->start.value_or(0), slice->stop.value_or(0), slice->step.value_or(0)});
    }
    if (const auto* tuple = value.as<Tuple>()) {
      return std::ranges::all_of(tuple->items(), [&](const Value& item) { return outlives(item); });
    }
    if (const auto* sequence = value.as<Sequence>()) {
      return outlives(sequence->count) && outlives(Value(sequence->pattern));
    }
    const auto* method = value.as<Member>();
    return (method == nullptr || !method->self) && value.as<MapSpace>() == nullptr;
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
              .value = is_stream(builder_, *model) ? new_stream(builder_, type, users(name_))
                                                   : materialise(builder_, blank, users(name_)),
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

} // namespace weir::frontend
