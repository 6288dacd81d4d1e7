#include "frontend/arrays/sweep.hpp"

#include "frontend/arrays/reduction.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Stands for the position along one of the axes that will replace an axis.
Expr part(std::size_t which) {
  return ir::symbol(fmt::format("part {}", which));
}

/// Stands for the number of elements that a mask has selected so far.
Expr ordinal_in_mask() {
  return ir::symbol("the count");
}

/// Gives a sweep other axes in place of one. `rule` puts parts in its formulas, and `rest` takes
/// the place of the old position wherever it remains.
Sweep replace_axis(Sweep sweep, std::size_t axis, const Shape& extents,
                   const std::function<Expr(const Expr&)>& rule, const Expr& rest) {
  const std::size_t rank = sweep.shape.size() + extents.size() - 1;
  ir::Substitution values;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    values.emplace(part(i).name(), position(axis + i, rank));
  }
  values.emplace(position(axis, sweep.shape.size()).name(), ir::substitute(rest, values));
  for (std::size_t before = 0; before < axis; ++before) {
    values.emplace(position(before, sweep.shape.size()).name(), position(before, rank));
  }
  for (Expr& formula : sweep.formulas) {
    formula = ir::substitute(ir::rewrite(formula, rule), values);
  }
  const auto at = sweep.shape.erase(sweep.shape.begin() + static_cast<std::ptrdiff_t>(axis));
  sweep.shape.insert(at, extents.begin(), extents.end());
  return sweep;
}

/// The extents of the two axes that this one merges, if an index takes it apart again.
std::optional<Shape> merged_extents(const Builder& builder, const Sweep& sweep, std::size_t axis) {
  const Expr own = position(axis, sweep.shape.size());
  std::optional<Shape> found;
  for (const Expr& formula : sweep.formulas) {
    ir::for_each(formula, [&](const Expr& index) {
      if (!found && (index.op() == Op::Mod || index.op() == Op::FloorDiv) && index[0] == own) {
        const auto outer = exact_quotient(sweep.shape[axis], index[1]);
        if (outer && builder.prove(ir::le(0, index[1]))) {
          found = {*outer, index[1]};
        }
      }
    });
  }
  return found;
}

bool is_current(Builder& builder, const Selection& selection) {
  return !builder.has_changed(selection.mask, selection.time) &&
         std::ranges::none_of(selection.coordinates, [&](const std::string& container) {
           return builder.storage(container).written > selection.time;
         });
}

} // namespace

Expr Sweep::at(std::size_t formula, const std::vector<Expr>& indices) const {
  return element_at({formulas.at(formula), Tensor::Kind::Computed, shape}, indices);
}

Sweep unmerged(const Builder& builder, Sweep sweep, std::size_t first) {
  for (std::size_t axis = first; axis < sweep.shape.size();) {
    const auto extents = merged_extents(builder, sweep, axis);
    if (!extents) {
      ++axis;
      continue;
    }
    const Expr own = position(axis, sweep.shape.size());
    const Expr& inner = extents->back();
    const auto rule = [&](const Expr& index) {
      const bool divides = index.op() == Op::FloorDiv || index.op() == Op::Mod;
      return divides && index[0] == own && index[1] == inner ? part(index.op() == Op::Mod ? 1 : 0)
                                                             : index;
    };
    sweep = replace_axis(sweep, axis, *extents, rule, part(0) * inner + part(1));
  }
  return sweep;
}

bool MaskedSweep::counts() const {
  return std::ranges::any_of(formulas, [](const Expr& formula) {
    return ir::mentions(formula, ordinal_in_mask().name());
  });
}

std::optional<MaskedSweep> over_mask(Builder& builder, const Sweep& sweep, std::size_t axis) {
  if (axis >= sweep.shape.size()) {
    return std::nullopt;
  }
  const auto selection =
      std::ranges::find(builder.selections, sweep.shape[axis], &Selection::count);
  if (selection == builder.selections.end() || !is_current(builder, *selection)) {
    return std::nullopt;
  }
  const std::vector<std::string>& coordinates = selection->coordinates;
  bool is_used = false;
  const auto rule = [&](const Expr& index) {
    const auto found =
        index.op() == Op::Memlet ? std::ranges::find(coordinates, index.name()) : coordinates.end();
    if (found == coordinates.end() || index[0] != position(axis, sweep.shape.size())) {
      return index;
    }
    is_used = true;
    return part(static_cast<std::size_t>(found - coordinates.begin()));
  };
  MaskedSweep dense{replace_axis(sweep, axis, selection->shape, rule, ordinal_in_mask()),
                    coordinates.size()};
  std::vector<Expr> indices = positions(dense.shape.size());
  indices.erase(indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(axis));
  dense.formulas.push_back(Sweep{selection->shape, {selection->mask}}.at(0, indices));
  return is_used ? std::optional(dense) : std::nullopt;
}

void emit_selected(Builder& builder, const MaskedSweep& sweep, const std::string& stem,
                   const std::function<void(const std::vector<Expr>&)>& body) {
  const Expr count = materialise(builder, Tensor{0}, {stem + "_count"}).element;
  const auto middle = sweep.shape.begin() + static_cast<std::ptrdiff_t>(sweep.mask_rank);
  const auto take = [&](const std::vector<Expr>& outer, const Expr& ordinal) {
    const NestBody each = [&](const std::vector<Expr>& inner) {
      std::vector<Expr> indices = outer;
      indices.insert(indices.end(), inner.begin(), inner.end());
      std::vector<Expr> elements;
      while (elements.size() + 1 < sweep.formulas.size()) {
        elements.push_back(ir::substitute(sweep.at(elements.size(), indices),
                                          {{ordinal_in_mask().name(), ordinal}}));
      }
      body(elements);
    };
    emit_nest(builder, stem + "_row", {middle, sweep.shape.end()}, each, Order::C);
    emit_write(builder, count, count + 1);
  };
  const NestBody test = [&](const std::vector<Expr>& outer) {
    std::vector<Expr> indices = outer;
    indices.resize(sweep.shape.size());
    builder.emit(ir::If{sweep.at(sweep.formulas.size() - 1, indices)},
                 {builder.block([&] { take(outer, count); }), {}});
  };
  emit_nest(builder, stem, {sweep.shape.begin(), middle}, test, Order::C);
}

Selection selection_of(Builder& builder, const Tensor& mask) {
  for (const Selection& known : builder.selections) {
    if (known.mask == mask.element && known.shape == mask.shape && is_current(builder, known)) {
      return known;
    }
  }
  Selection selection{mask.element, mask.shape, {}, {}, builder.now()};
  Draft counting = builder.block([&] {
    const Tensor ones{ir::cast(Type::Int64, mask.element), Tensor::Kind::Computed, mask.shape};
    const Tensor sum = materialise(builder, sum_of_terms(ones, 0), {"selected"});
    selection.count = builder.let(ir::maximum(sum.element, 0), {"count"});
  });
  builder.emit_on_demand(std::move(counting), {selection.count.name()});
  Draft listing = builder.block([&] {
    MaskedSweep sweep{{mask.shape, positions(mask.rank())}, mask.rank()};
    sweep.formulas.insert(sweep.formulas.end(), {ordinal_in_mask(), mask.element});
    while (selection.coordinates.size() < mask.rank()) {
      selection.coordinates.push_back(builder.declare({"nonzero"}, Type::Int64, {selection.count}));
    }
    emit_selected(builder, sweep, "nonzero", [&](const std::vector<Expr>& elements) {
      for (std::size_t axis = 0; axis < mask.rank(); ++axis) {
        const Expr place = ir::memlet(selection.coordinates[axis], Type::Int64, {elements.back()},
                                      builder.location());
        emit_write(builder, place, elements[axis]);
      }
    });
  });
  builder.emit_on_demand(std::move(listing), selection.coordinates);
  return builder.selections.emplace_back(std::move(selection));
}

std::vector<Tensor> coordinates_of(Builder& builder, const Selection& selection) {
  std::vector<Tensor> all;
  all.reserve(selection.coordinates.size());
  for (const std::string& container : selection.coordinates) {
    all.push_back(fresh(view_of(builder.storage(container).container)));
  }
  return all;
}

} // namespace weir::frontend
