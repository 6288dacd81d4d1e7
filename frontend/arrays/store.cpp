#include "frontend/arrays/store.hpp"

#include "frontend/arrays/promotion.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

constexpr std::size_t largest_formula = 1000;
constexpr std::size_t deepest_formula = 64;

bool is_part(const Expr& view) {
  return view.op() == Op::Real || view.op() == Op::Imag;
}

/// The Memlets that a view may write, without those in their indices.
std::vector<Expr> places_of(const Expr& view) {
  if (view.op() == Op::Memlet) {
    return {view};
  }
  std::vector<Expr> places;
  for (const Expr& choice : alternatives(is_part(view) ? view[0] : view)) {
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

void nest_from(Builder& builder, const std::string& stem, const Shape& shape,
               std::vector<Expr>& indices, const NestBody& body) {
  const std::size_t axis = indices.size();
  if (axis == shape.size()) {
    body(indices);
    return;
  }
  const ir::Loop header{
      .index = {}, .begin = 0, .end = shape[axis], .is_map = true, .joined = axis > 0};
  builder.loop(header, {fmt::format("{}_{}", stem, axis)}, [&](const Expr& index) {
    indices.push_back(index);
    nest_from(builder, stem, shape, indices, body);
  });
}

} // namespace

bool is_large(const Expr& formula) {
  return formula.size() > largest_formula || formula.depth() > deepest_formula;
}

void emit_nest(Builder& builder, const std::string& stem, const Shape& shape,
               const NestBody& body) {
  std::vector<Expr> indices;
  nest_from(builder, stem, shape, indices, body);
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
  } else if (is_part(place)) {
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
  const Tensor value{element, Tensor::Kind::Computed, target.shape};
  const auto nest = [&] {
    emit_nest(builder, stem, target.shape, [&](const std::vector<Expr>& indices) {
      emit_write(builder, element_at(target, indices), element_at(value, indices));
    });
  };
  const bool copies = target.element.op() == Op::Memlet && element.op() == Op::Memlet &&
                      !element.operands().empty() && target.rank() > 0 && element != target.element;
  if (copies) {
    builder.emit(ir::Library{ir::Library::Kind::Copy}, {builder.block(nest)});
  } else {
    nest();
  }
}

Tensor materialise(Builder& builder, const Tensor& value, const Hint& hint) {
  const std::string name = builder.declare(hint, value.type(), value.shape);
  Tensor result = view_of(builder.storage(name).container);
  if (value.kind != Tensor::Kind::Blank) {
    emit_store(builder, result, value.element, hint.text);
  }
  builder.storage(name).is_variable = value.is_scalar();
  result.kind = value.is_scalar() ? value.kind : result.kind;
  return result;
}

void store(Builder& builder, const Tensor& target, const Tensor& value, const std::string& stem) {
  Tensor source{broadcast_to(builder, value, target.shape), value.kind, value.shape, value.wide};
  source.element = convert(builder, source, target.type());
  const bool repeats = value.shape.empty() && target.rank() > 0 && !is_cheap(source.element);
  if (repeats || overlaps(target, source.element)) {
    source.kind = Tensor::Kind::Computed;
    source.element = broadcast_element(materialise(builder, source, {stem + "_tmp"}));
  }
  note_write(builder, target);
  emit_store(builder, target, source.element, stem);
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
  for (const Expr& place : places_of(target.element)) {
    builder.note_write(place.name());
  }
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

} // namespace weir::frontend
