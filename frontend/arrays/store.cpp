#include "frontend/arrays/store.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/sweep.hpp"
#include "ir/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace weir::frontend {
namespace {

constexpr std::size_t largest_formula = 1000;
constexpr std::size_t deepest_formula = 64;

/// The Memlets that a view may write, without those in their indices.
std::vector<Expr> places_of(const Expr& view) {
  if (view.op() == Op::Memlet) {
    return {view};
  }
  std::vector<Expr> places;
  for (const Expr& choice : alternatives(ir::is_complex_part(view.op()) ? view[0] : view)) {
    std::ranges::move(places_of(choice), std::back_inserter(places));
  }
  return places;
}

/// The value in one arm of a choice, where an update can then be seen to read its own place.
Expr in_arm(const Expr& value, const Expr& condition, std::size_t arm) {
  return ir::rewrite(value, [&](const Expr& part) {
    return part.op() == Op::Select && part[0] == condition ? part[arm] : part;
  });
}

void nest_from(Builder& builder, const std::string& stem, const Shape& shape, bool is_map,
               std::vector<Expr>& indices, const NestBody& body) {
  const std::size_t axis = indices.size();
  if (axis == shape.size()) {
    body(indices);
    return;
  }
  const ir::Loop header{
      .index = {}, .begin = 0, .end = shape[axis], .is_map = is_map, .joined = is_map && axis > 0};
  builder.loop(header, {fmt::format("{}_{}", stem, axis)}, [&](const Expr& index) {
    indices.push_back(index);
    nest_from(builder, stem, shape, is_map, indices, body);
  });
}

/// The sweep's formulas are a place and its value.
void emit_sweep(Builder& builder, const Sweep& sweep, const std::string& stem, Order order) {
  const auto nest = [&] {
    const NestBody write = [&](const std::vector<Expr>& indices) {
      emit_write(builder, sweep.at(0, indices), sweep.at(1, indices));
    };
    emit_nest(builder, stem, sweep.shape, write, order);
  };
  const Expr& place = sweep.formulas[0];
  const Expr& value = sweep.formulas[1];
  if (order == Order::Any && place.op() == Op::Memlet && value.op() == Op::Memlet &&
      !value.operands().empty() && !sweep.shape.empty() && value != place) {
    builder.emit(ir::Library{ir::Library::Kind::Copy}, {builder.block(nest)});
  } else {
    nest();
  }
}

/// Whether no two positions of a view are one element.
bool is_one_to_one(const Expr& view, const Shape& shape) {
  const auto has_own_index = [&](const Expr& place, std::size_t axis) {
    const std::string name = position(axis, shape.size()).name();
    return shape[axis] == 1 || std::ranges::any_of(place.operands(), [&](const Expr& index) {
             return ir::stride_of(index, name).value_or(0).as_integer().value_or(0) != 0 &&
                    !has_position(ir::substitute(index, {{name, 0}}), shape.size());
           });
  };
  return std::ranges::all_of(places_of(view), [&](const Expr& place) {
    return ir::has_pure_indices(place) &&
           std::ranges::all_of(std::views::iota(0U, shape.size()),
                               [&](std::size_t axis) { return has_own_index(place, axis); });
  });
}

/// Whether the first formula names another element at each position of the mask.
bool is_one_to_one(const MaskedSweep& sweep) {
  const MaskedSweep place{{sweep.shape, {sweep.formulas[0]}}};
  return !place.counts() && is_one_to_one(place.formulas[0], place.shape);
}

/// Whether a target that arrays pick has no element twice, since those come from a mask.
bool is_picked_once(Builder& builder, const Sweep& sweep) {
  return std::ranges::any_of(std::views::iota(0U, sweep.shape.size()), [&](std::size_t axis) {
    const auto dense = over_former_mask(builder, sweep, axis);
    return dense && is_one_to_one(*dense);
  });
}

void emit_selected_store(Builder& builder, const MaskedSweep& sweep, const std::string& stem) {
  emit_selected(builder, sweep, stem, [&](const std::vector<Expr>& elements) {
    emit_write(builder, elements[0], elements[1]);
  });
}

/// Stores to `A[mask]` in a pass over the mask, which may read `A`, if it has that form.
/// `A[mask] = f(B[mask])` becomes `A[...] = where(mask, f(B), A)`.
bool store_under_mask(Builder& builder, const Sweep& sweep, const std::string& stem) {
  for (std::size_t axis = 0; axis < sweep.shape.size(); ++axis) {
    const auto dense = over_mask(builder, sweep, axis);
    if (!dense || !is_one_to_one(*dense)) {
      continue;
    }
    const Tensor target{dense->formulas[0], Tensor::Kind::View, dense->shape};
    const Expr value = ir::select(dense->formulas.back(), dense->formulas[1], target.element);
    if (!dense->counts()) {
      store(builder, target, Tensor{value, Tensor::Kind::Computed, dense->shape}, stem);
      return true;
    }
    if (sweep.shape.size() == 1 && !overlaps(target, value)) {
      note_write(builder, target);
      emit_selected_store(builder, *dense, stem);
      return true;
    }
  }
  return false;
}

bool reads_from(const Tensor& target, const Expr& element) {
  return std::ranges::any_of(places_of(target.element), [&](const Expr& place) {
    return ir::mentions(element, place.name());
  });
}

/// The target, with those of its indices stored first that writing it would change.
Tensor with_stable_indices(Builder& builder, const Tensor& target) {
  return with_indices_stored(builder, target,
                             [&](const Expr& index) { return reads_from(target, index); });
}

} // namespace

bool is_large(const Expr& formula) {
  return formula.size() > largest_formula || formula.depth() > deepest_formula;
}

void emit_nest(Builder& builder, const std::string& stem, const Shape& shape, const NestBody& body,
               Order order) {
  std::vector<Expr> indices;
  nest_from(builder, stem, shape, order == Order::Any, indices, body);
}

void emit_write(Builder& builder, const Expr& place, const Expr& value) {
  builder.spend();
  if (place.op() == Op::Select) {
    const auto write_to = [&](std::size_t arm) {
      return builder.block([&] {
        emit_write(builder, in_arm(place[arm], place[0], arm), in_arm(value, place[0], arm));
      });
    };
    builder.emit(ir::If{place[0]}, {write_to(1), write_to(2)});
  } else if (ir::is_complex_part(place.op())) {
    const bool is_real = place.op() == Op::Real;
    const Expr other = ir::apply(is_real ? Op::Imag : Op::Real, {place[0]});
    emit_write(builder, place[0],
               ir::apply(Op::Complex, {is_real ? value : other, is_real ? other : value}));
  } else {
    builder.emit(ir::Tasklet{{{place, value}}});
  }
}

void emit_store(Builder& builder, const Tensor& target, const Expr& element,
                const std::string& stem) {
  const Sweep sweep{target.shape, {target.element, element}};
  const bool is_ordered = target.kind == Tensor::Kind::Picked && !is_picked_once(builder, sweep);
  // Selected rows are better gathered by their coordinates, where each element is work of its own.
  if (auto dense = target.rank() == 1 ? over_mask(builder, sweep, 0) : std::nullopt) {
    dense->starts = is_ordered ? std::nullopt : dense->starts;
    emit_selected_store(builder, *dense, stem);
  } else {
    emit_sweep(builder, unmerged(builder, sweep, 0), stem, is_ordered ? Order::C : Order::Any);
  }
}

Tensor materialise(Builder& builder, const Tensor& value, const Hint& hint) {
  const std::string name = builder.declare(hint, value.type(), value.shape);
  Tensor result = view_of(builder.storage(name).container);
  if (value.kind != Tensor::Kind::Blank) {
    emit_store(builder, result, value.element, hint.text);
  }
  builder.storage(name).is_variable = value.is_scalar();
  // The prelude's functions do not choose layouts as NumPy's do.
  builder.storage(name).in_c_order =
      (!builder.caller || value.rank() <= 1) && is_in_c_order(builder, value);
  result.kind = value.is_scalar() ? value.kind : result.kind;
  return result;
}

void store(Builder& builder, const Tensor& target, const Tensor& value, const std::string& stem) {
  Tensor source{broadcast_to(builder, value, target.shape), value.kind, value.shape, value.wide};
  source = {convert(builder, source, target.type()), Tensor::Kind::Computed, value.shape};
  const auto evaluate_first_if = [&](bool needed) {
    if (needed) {
      source.element =
          broadcast_to(builder, materialise(builder, source, {stem + "_tmp"}), target.shape);
    }
  };
  evaluate_first_if(value.shape.empty() && target.rank() > 0 && !is_cheap(source.element));
  const bool picked = target.kind == Tensor::Kind::Picked;
  if (picked && store_under_mask(builder, {target.shape, {target.element, source.element}}, stem)) {
    return;
  }
  evaluate_first_if(picked ? reads_from(target, source.element) : overlaps(target, source.element));
  Tensor fitted = picked ? with_stable_indices(builder, target) : target;
  // An update is known by its one element, and the read has lost its indices of extent 1.
  if (reads_from(target, source.element)) {
    fitted.element = broadcast_element(fitted);
  }
  // An extent that is a product shows the axes that the value has merged.
  for (std::size_t back = 1; back <= std::min(value.rank(), target.rank()); ++back) {
    const Expr& own = value.shape[value.rank() - back];
    Expr& extent = fitted.shape[target.rank() - back];
    extent = own.op() == Op::Mul && extent.op() == Op::Symbol ? own : extent;
  }
  note_write(builder, target);
  if (!picked && target.rank() == 1 && value.rank() == 1 &&
      over_mask(builder, {value.shape, {source.element}}, 0)) {
    fitted.shape = value.shape;
  }
  emit_store(builder, fitted, source.element, stem);
}

void update_in_order(Builder& builder, const Tensor& target, Tensor value,
                     const std::function<Tensor(const Tensor&, const Tensor&)>& combine) {
  const std::string stem = stem_of(builder, target);
  if (reads_from(target, value.element)) {
    value = materialise(builder, fresh(value), {stem + "_tmp"});
  }
  value.element = broadcast_to(builder, value, target.shape);
  const Sweep sweep{target.shape, {with_stable_indices(builder, target).element, value.element}};
  note_write(builder, target);
  const NestBody update = [&](const std::vector<Expr>& all) {
    const auto kind = value.is_weak() ? value.kind : Tensor::Kind::Computed;
    const Tensor combined = combine({sweep.at(0, all)}, {sweep.at(1, all), kind});
    emit_write(builder, sweep.at(0, all), convert(builder, combined, target.type()));
  };
  emit_nest(builder, stem, sweep.shape, update, Order::C);
}

Tensor with_indices_stored(Builder& builder, Tensor place,
                           const std::function<bool(const Expr&)>& should_store) {
  place.element = ir::rewrite(place.element, [&](const Expr& part) {
    std::vector<Expr> operands = part.operands();
    for (Expr& index : operands) {
      if (part.op() == Op::Memlet && should_store(index)) {
        const Shape shape = has_position(index, place.rank()) ? place.shape : Shape{};
        index = materialise(builder, {index, Tensor::Kind::Computed, shape}, {"index"}).element;
      }
    }
    return part.with_operands(std::move(operands));
  });
  return place;
}

bool overlaps(const Tensor& target, const Expr& element) {
  if (target.shape.empty()) {
    return false;
  }
  const std::vector<Expr> places = places_of(broadcast_element(target));
  bool found = false;
  ir::for_each(
      broadcast_element({element, Tensor::Kind::Computed, target.shape}), [&](const Expr& read) {
        found = found ||
                (read.op() == Op::Memlet && std::ranges::any_of(places, [&](const Expr& place) {
                   return read.name() == place.name() && read != place;
                 }));
      });
  return found;
}

void note_write(Builder& builder, const Tensor& target) {
  for (const std::string& container : viewed_containers(target)) {
    builder.note_write(container);
  }
}

std::set<std::string> viewed_containers(const Tensor& view) {
  std::set<std::string> containers;
  for (const Expr& place : places_of(view.element)) {
    containers.insert(place.name());
  }
  return containers;
}

std::string stem_of(const Builder& builder, const Tensor& view) {
  return builder.names.hint(places_of(view.element).front().name()).text;
}

std::vector<Expr> alternatives(const Expr& view) {
  if (view.op() != Op::Select) {
    return {view};
  }
  std::vector<Expr> all = alternatives(view[1]);
  std::ranges::move(alternatives(view[2]), std::back_inserter(all));
  return all;
}

void for_each_alternative(Builder& builder, const Expr& view,
                          const std::function<void(const Expr&)>& action) {
  if (view.op() != Op::Select) {
    action(view);
    return;
  }
  const auto arm = [&](std::size_t which) {
    return builder.block([&] { for_each_alternative(builder, view[which], action); });
  };
  builder.emit(ir::If{view[0]}, {arm(1), arm(2)});
}

} // namespace weir::frontend
