#include "frontend/arrays/reduction.hpp"

#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/indexing.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/arrays/sweep.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

Shape reduced_extents(const Reduction& reduction) {
  return {reduction.source.shape.begin() + std::ssize(reduction.shape),
          reduction.source.shape.end()};
}

/// The source with its reduced axes as one, less the first `skipped` elements along it.
Tensor flattened(const Reduction& reduction, std::int64_t skipped) {
  const Shape extents = reduced_extents(reduction);
  Shape shape = reduction.shape;
  shape.push_back(element_count(extents) - skipped);
  std::vector<Expr> indices = positions(shape.size());
  const Expr flat = indices.back() + skipped;
  indices.pop_back();
  std::ranges::move(unravel(flat, extents), std::back_inserter(indices));
  return {element_at(reduction.source, indices), Tensor::Kind::Computed, shape};
}

/// The same reduction, over whole masks rather than what they select, and over axes rather than
/// what they merge into.
Reduction plainest(Builder& builder, Reduction reduction) {
  const auto* wcr = std::get_if<ir::Wcr>(&reduction.combine);
  if (wcr == nullptr || !reduction.start) {
    return reduction;
  }
  Sweep sweep{reduction.source.shape, {reduction.source.element}};
  const auto identity = wcr->identity();
  for (std::size_t axis = reduction.shape.size(); identity && axis < sweep.shape.size(); ++axis) {
    if (const auto dense = over_mask(builder, sweep, axis); dense && !dense->counts()) {
      sweep = {dense->shape, {ir::select(dense->formulas[1], dense->formulas[0], *identity)}};
    }
  }
  sweep = unmerged(builder, sweep, reduction.shape.size());
  reduction.source = {sweep.formulas[0], Tensor::Kind::Computed, sweep.shape};
  return reduction;
}

/// Whether a view's indices are linear in its positions.
bool has_strides(const Tensor& view) {
  const Expr& place = ir::is_complex_part(view.element.op()) ? view.element[0] : view.element;
  return place.op() == Op::Memlet && std::ranges::all_of(place.operands(), [&](const Expr& index) {
           return std::ranges::all_of(positions(view.rank()), [&](const Expr& own) {
             return ir::stride_of(index, own.name()).has_value();
           });
         });
}

void emit_start(Builder& builder, const Tensor& target, const Reduction& reduction,
                const std::string& stem) {
  emit_nest(builder, stem + "_init", target.shape, [&](std::vector<Expr> indices) {
    const Expr place = element_at(target, indices);
    indices.resize(reduction.source.rank(), 0);
    emit_write(builder, place, reduction.start.value_or(element_at(reduction.source, indices)));
  });
}

void emit_updates(Builder& builder, const Tensor& target, const Reduction& reduction,
                  const std::string& stem) {
  const std::int64_t skipped = reduction.start ? 0 : 1;
  if (const auto* wcr = std::get_if<ir::Wcr>(&reduction.combine)) {
    const Tensor source = reduction.start ? reduction.source : flattened(reduction, skipped);
    emit_nest(builder, stem, source.shape, [&](const std::vector<Expr>& indices) {
      builder.emit(ir::Tasklet{{{element_at(target, indices), element_at(source, indices), *wcr}}});
    });
    return;
  }
  const Tensor source = flattened(reduction, skipped);
  emit_nest(builder, stem, target.shape, [&](std::vector<Expr> indices) {
    const Expr place = element_at(target, indices);
    const Hint hint{fmt::format("{}_{}", stem, target.rank())};
    builder.loop({.index = {}, .begin = 0, .end = source.shape.back()}, hint,
                 [&](const Expr& index) {
                   indices.push_back(index);
                   emit_write(builder, place,
                              std::get<1>(reduction.combine)(place, element_at(source, indices)));
                 });
  });
}

void emit_reduction(Builder& builder, const Tensor& target, const Reduction& given,
                    const std::string& stem) {
  const Reduction reduction = plainest(builder, given);
  Draft nests = builder.block([&] {
    emit_start(builder, target, reduction, stem);
    emit_updates(builder, target, reduction, stem);
  });
  if (reduction.is_contraction || !std::holds_alternative<ir::Wcr>(reduction.combine)) {
    builder.emit(std::move(nests));
  } else {
    builder.emit(ir::Library{ir::Library::Kind::Reduce}, {std::move(nests)});
  }
}

} // namespace

Reduction reduce_axes(const Tensor& source, const std::vector<bool>& reduced, bool keep_dimensions,
                      const ir::Wcr& wcr) {
  std::vector<std::optional<std::size_t>> order;
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    if (!reduced[axis] || keep_dimensions) {
      order.push_back(reduced[axis] ? std::nullopt : std::optional(axis));
    }
  }
  const auto kept = std::ssize(order);
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    if (reduced[axis]) {
      order.emplace_back(axis);
    }
  }
  const Tensor arranged = arrange(source, order);
  return {arranged, {arranged.shape.begin(), arranged.shape.begin() + kept}, wcr, wcr.identity()};
}

void check_not_empty(Builder& builder, const Reduction& reduction) {
  for (const Expr& extent : reduced_extents(reduction)) {
    builder.check(ir::lt(0, extent), "this reduction is empty, and has no identity");
  }
}

Reduction matrix_product(Builder& builder, Tensor a, Tensor b) {
  if (a.shape.empty() || b.shape.empty()) {
    builder.fail("'@' does not take a scalar; write `*`");
  }
  for (Tensor* operand : {&a, &b}) {
    const bool is_matrix_product = a.rank() > 1 && b.rank() > 1;
    if (operand->is_view() ? is_matrix_product && !has_strides(*operand)
                           : a.rank() + b.rank() > 2) {
      *operand = materialise(builder, *operand, {});
    }
  }
  const std::size_t inner_axis = b.rank() - std::min<std::size_t>(b.rank(), 2);
  const Expr inner = agree(builder, a.shape.back(), b.shape[inner_axis], [&] {
    return fmt::format("the shapes {} and {} do not fit a matrix product", spell(builder, a.shape),
                       spell(builder, b.shape));
  });
  a.shape.back() = b.shape[inner_axis] = inner;
  // The operands become (..., row, 1, inner) and (..., 1, column, inner).
  auto left = same_order(a.rank());
  auto right = same_order(b.rank());
  std::swap(right.at(inner_axis), right.back());
  if (a.rank() > 1 && b.rank() > 1) {
    left.insert(left.end() - 1, std::nullopt);
    right.insert(right.end() - 2, std::nullopt);
  }
  const Tensor terms = ufunc(builder, Op::Mul, {arrange(a, left), arrange(b, right)});
  return sum_of_terms(terms, terms.rank() - 1);
}

Reduction sum_of_terms(const Tensor& terms, std::size_t rank) {
  const Op sum = terms.type() == Type::Bool ? on_bools(Op::Add) : Op::Add;
  const ir::Wcr wcr = ir::Wcr::of(sum, terms.type());
  Shape shape = terms.shape;
  shape.resize(rank);
  return {terms, std::move(shape), wcr, wcr.identity(), true};
}

Tensor materialise(Builder& builder, const Reduction& reduction, const Hint& hint) {
  const Tensor blank{ir::constant(0, reduction.source.type()), Tensor::Kind::Blank,
                     reduction.shape};
  Tensor result = materialise(builder, blank, hint);
  emit_reduction(builder, result, reduction, hint.text);
  if (result.shape.empty()) {
    builder.storage(result.element.name()).is_variable = true;
    result.kind = Tensor::Kind::Computed;
  }
  return result;
}

void store(Builder& builder, const Tensor& target, const Reduction& reduction,
           const std::string& stem) {
  const Expr& place = target.element;
  const auto broadcasts = [](const Expr& own, const Expr& wanted) {
    return own == 1 && wanted != 1;
  };
  const bool direct = target.is_view() && place.op() == Op::Memlet &&
                      place.type() == reduction.source.type() && ir::has_pure_indices(place) &&
                      std::ranges::equal(reduction.shape, target.shape, std::not_fn(broadcasts)) &&
                      !ir::mentions(reduction.source.element, place.name()) &&
                      !ir::mentions(reduction.start.value_or(0), place.name());
  if (!direct) {
    store(builder, target, materialise(builder, reduction, {stem + "_tmp"}), stem);
    return;
  }
  broadcast_to(builder, {0, Tensor::Kind::Computed, reduction.shape}, target.shape);
  note_write(builder, target);
  Reduction fitted = reduction;
  std::ranges::copy(target.shape, fitted.source.shape.begin());
  fitted.shape = target.shape;
  emit_reduction(builder, target, fitted, stem);
}

} // namespace weir::frontend
