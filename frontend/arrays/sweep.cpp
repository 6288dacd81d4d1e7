#include "frontend/arrays/sweep.hpp"

#include "frontend/arrays/blocks.hpp"
#include "frontend/arrays/reduction.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "ir/misfit.hpp"
#include "ir/rounding.hpp"
#include "ir/simplify.hpp"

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

/// A selection in blocks keeps the container of their starts after those of its coordinates.
std::optional<std::string> starts_of(const Selection& selection) {
  return selection.coordinates.size() > selection.shape.size()
             ? std::optional(selection.coordinates.back())
             : std::nullopt;
}

bool keeps_coordinates(Builder& builder, const Selection& selection) {
  return std::ranges::none_of(selection.coordinates, [&](const std::string& container) {
    return builder.storage(container).written > selection.time;
  });
}

const Selection* selection_along(Builder& builder, const Sweep& sweep, std::size_t axis) {
  const auto found = std::ranges::find(builder.selections, sweep.shape.at(axis), &Selection::count);
  return found != builder.selections.end() && keeps_coordinates(builder, *found) ? &*found
                                                                                 : nullptr;
}

Expr start_of(const Builder& builder, const std::string& starts, const Expr& block) {
  return ir::memlet(starts, Type::Int64, {block}, builder.location());
}

/// A map, whose body gets the number of a block.
void for_each_block(Builder& builder, const std::string& stem, const std::string& starts,
                    const std::function<void(const Expr&)>& body) {
  const Expr blocks = ir::simplify(builder.storage(starts).container.shape.front() - 1);
  builder.loop({.index = {}, .begin = 0, .end = blocks, .is_map = true}, {stem + "_block"}, body);
}

/// Counts what the mask selects in each block, and then before each and in all. Gives the container
/// of those starts, the last of which is also the `total`.
std::string scan_blocks(Builder& builder, const Tensor& mask, const Expr& total) {
  const Expr blocks = block_count(builder, mask.shape);
  const std::string counts = builder.declare({"counts"}, Type::Int32, {blocks});
  std::string starts = builder.declare({"starts"}, Type::Int64, {blocks + 1});
  const Sweep ones = unmerged(builder, {mask.shape, {ir::cast(Type::Int32, mask.element)}}, 0);
  const auto count_of = [&](const Expr& block) {
    return ir::memlet(counts, Type::Int32, {block}, builder.location());
  };
  for_each_block(builder, "selected", starts, [&](const Expr& block) {
    const NestBody count = [&](const std::vector<Expr>& indices) {
      builder.emit(
          ir::Tasklet{{{count_of(block), ones.at(0, indices), ir::Wcr::of(Op::Add, Type::Int32)}}});
    };
    emit_write(builder, count_of(block), ir::constant(0, Type::Int32));
    emit_block(builder, "selected", ones.shape, block, count, Order::Any);
  });
  const NestBody scan = [&](const std::vector<Expr>& block) {
    emit_write(builder, start_of(builder, starts, block[0]), total);
    emit_write(builder, total, total + ir::cast(Type::Int64, count_of(block[0])));
  };
  emit_write(builder, total, 0);
  emit_nest(builder, "starts", {blocks}, scan, Order::C);
  emit_write(builder, start_of(builder, starts, blocks), total);
  return starts;
}

/// Gives the selection its count. That takes a plain sum, unless the starts turn out to be used.
std::optional<std::string> emit_count(Builder& builder, const Tensor& mask, Selection& selection) {
  const Tensor ones{ir::cast(Type::Int64, mask.element), Tensor::Kind::Computed, mask.shape};
  const Expr total = ir::memlet(builder.declare({"selected"}, Type::Int64), Type::Int64, {});
  Draft sum = builder.block(
      [&] { store(builder, {total, Tensor::Kind::View}, sum_of_terms(ones, 0), "selected"); });
  std::optional<std::string> starts;
  if (!is_one_block(mask.shape)) {
    Draft scan = builder.block([&] { starts = scan_blocks(builder, mask, total); });
    const Draft offer =
        builder.capture([&] { builder.emit_on_demand(std::move(scan), {*starts}); });
    *std::get<Gap>(offer.front().content) = std::exchange(sum, offer);
  }
  builder.emit(std::move(sum));
  selection.count = builder.let(ir::maximum(total, 0), {"count"});
  return starts;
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
  const Selection* selection = selection_along(builder, sweep, axis);
  return selection == nullptr || builder.has_changed(selection->mask, selection->time)
             ? std::nullopt
             : over_former_mask(builder, sweep, axis);
}

std::optional<MaskedSweep> over_former_mask(Builder& builder, const Sweep& sweep,
                                            std::size_t axis) {
  const Selection* selection = selection_along(builder, sweep, axis);
  if (selection == nullptr) {
    return std::nullopt;
  }
  const std::vector<std::string>& coordinates = selection->coordinates;
  bool is_used = false;
  const auto rule = [&](const Expr& index) {
    for (std::size_t i = 0; index.op() == Op::Checked && i < selection->shape.size(); ++i) {
      if (index[1] == selection->shape[i] && ir::if_not_negative(index[0]) == part(i)) {
        return part(i);
      }
    }
    const auto found =
        index.op() == Op::Memlet ? std::ranges::find(coordinates, index.name()) : coordinates.end();
    if (found == coordinates.end() || index[0] != position(axis, sweep.shape.size())) {
      return index;
    }
    is_used = true;
    return part(static_cast<std::size_t>(found - coordinates.begin()));
  };
  MaskedSweep dense{replace_axis(sweep, axis, selection->shape, rule, ordinal_in_mask()),
                    starts_of(*selection)};
  std::vector<Expr> indices = positions(dense.shape.size());
  indices.erase(indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(axis));
  dense.formulas.push_back(Sweep{selection->shape, {selection->mask}}.at(0, indices));
  return is_used ? std::optional(dense) : std::nullopt;
}

void emit_selected(Builder& builder, const MaskedSweep& sweep, const std::string& stem,
                   const std::function<void(const std::vector<Expr>&)>& body) {
  const Sweep plain = unmerged(builder, sweep, 0);
  const auto counting_from = [&](const Expr& start) -> NestBody {
    const Expr count = materialise(builder, Tensor{start}, {stem + "_count"}).element;
    return [&, count](const std::vector<Expr>& indices) {
      std::vector<Expr> elements;
      while (elements.size() + 1 < plain.formulas.size()) {
        elements.push_back(ir::substitute(plain.at(elements.size(), indices),
                                          {{ordinal_in_mask().name(), count}}));
      }
      const Action take = [&] {
        body(elements);
        emit_write(builder, count, count + 1);
      };
      builder.emit(ir::If{plain.at(elements.size(), indices)}, {builder.block(take), {}});
    };
  };
  if (!sweep.starts) {
    emit_nest(builder, stem, plain.shape, counting_from(0), Order::C);
    return;
  }
  for_each_block(builder, stem, *sweep.starts, [&](const Expr& block) {
    const Expr start = start_of(builder, *sweep.starts, block);
    const Action compact = [&] {
      emit_block(builder, stem, plain.shape, block, counting_from(start), Order::C);
    };
    builder.emit(ir::If{ir::lt(start, start_of(builder, *sweep.starts, block + 1))},
                 {builder.block(compact), {}});
  });
}

Selection selection_of(Builder& builder, const Tensor& mask) {
  if (!ir::is_reproducible(mask.element)) {
    return selection_of(builder, materialise(builder, mask, {"mask"}));
  }
  for (const Selection& known : builder.selections) {
    if (known.mask == mask.element && known.shape == mask.shape &&
        !builder.has_changed(known.mask, known.time) && keeps_coordinates(builder, known)) {
      return known;
    }
  }
  Selection selection{mask.element, mask.shape, {}, {}, builder.now()};
  MaskedSweep sweep{{mask.shape, positions(mask.rank())}};
  sweep.formulas.insert(sweep.formulas.end(), {ordinal_in_mask(), mask.element});
  Draft counting = builder.block([&] { sweep.starts = emit_count(builder, mask, selection); });
  builder.emit_on_demand(std::move(counting),
                         {selection.count.name(), sweep.starts.value_or(selection.count.name())});
  Draft listing = builder.block([&] {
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
  if (sweep.starts) {
    selection.coordinates.push_back(*sweep.starts);
  }
  return builder.selections.emplace_back(std::move(selection));
}

std::vector<Tensor> coordinates_of(Builder& builder, const Selection& selection) {
  std::vector<Tensor> all;
  all.reserve(selection.shape.size());
  for (std::size_t axis = 0; axis < selection.shape.size(); ++axis) {
    all.push_back(fresh(view_of(builder.storage(selection.coordinates[axis]).container)));
  }
  return all;
}

} // namespace weir::frontend
