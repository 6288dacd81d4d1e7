// The two ends of an explicit tasklet: what its connectors stand for, and how its outputs land.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/resolution.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Kind = syntax::Expression::Kind;

/// A connector may leave out all the axes of extent 1, and may index a single element by 0.
Tensor fitted(Builder& builder, const Tensor& data, std::size_t indices, const std::string& name) {
  if (data.is_view() && data.shape.empty() && indices == 1) {
    return arrange(data, {std::nullopt});
  }
  const auto units = static_cast<std::size_t>(std::ranges::count(data.shape, Expr(1)));
  if (units == 0 || data.rank() - units != indices) {
    return data;
  }
  std::vector<Index> squeezing;
  for (const Expr& extent : data.shape) {
    squeezing.push_back(extent == 1 ? Index(weak(0)) : Slice{});
  }
  return subscript(builder, data, squeezing, name);
}

/// `target[...] = wcr(target, value)`, for a view.
void resolve(Builder& builder, const Tensor& target, Tensor value, const ir::Wcr& wcr,
             const std::string& stem) {
  if (overlaps(target, value.element)) {
    value = materialise(builder, value, {stem + "_tmp"});
  }
  value.element = broadcast_to(builder, value, target.shape);
  const Tensor source{convert(builder, value, target.type()), Tensor::Kind::Computed, target.shape};
  note_write(builder, target);
  emit_nest(builder, stem, target.shape, [&](const std::vector<Expr>& indices) {
    const Expr place = element_at(target, indices);
    if (place.op() == Op::Memlet) {
      builder.emit(ir::Tasklet{{{place, element_at(source, indices), wcr}}});
    } else {
      emit_write(builder, place, wcr.combine(place, element_at(source, indices)));
    }
  });
}

} // namespace

bool Translator::run(const syntax::Connect& statement, const Statement& /*whole*/) {
  const Expression& place = statement.place;
  const Override here(builder_.where, place.location);
  const Value value =
      place.kind == Kind::Subscript ? evaluate_subscript(place, true) : evaluate(place);
  Tensor data = fitted(builder_, as_tensor(builder_, value), statement.indices, stem_of(place));
  if (data.is_view() && data.shape.empty()) {
    data.kind = Tensor::Kind::Computed;
  }
  bind(statement.connector.text, data);
  return true;
}

/// A variable that holds a number first gets a container of its own, to be written like an array.
Tensor Translator::destination_of(const syntax::Send& send, const Tensor& value) {
  const Expression& target = send.place;
  if (target.kind != Kind::Name) {
    return place(target);
  }
  Tensor current = as_tensor(builder_, evaluate(target));
  if (current.is_view()) {
    return value.rank() == 0 ? fitted(builder_, current, 0, target.text) : current;
  }
  Binding& binding = frame().variables.at(target.text);
  const Type type = current.is_weak() ? holding_type({current, value}) : current.type();
  const auto kind = all_weak({current, value}) ? Tensor::Kind::Weak : Tensor::Kind::Computed;
  if (!binding.owns || type != current.type()) {
    current = materialise(builder_, Tensor{convert(builder_, current, type)}, users(target.text));
  }
  binding = {Tensor{current.element, kind}, ir::boolean(true), true};
  return {current.element, Tensor::Kind::View};
}

ir::Wcr Translator::resolution_of(const Expression& function, Type type) {
  const Override here(builder_.where, function.location);
  const Value callee = evaluate(function);
  const auto combine = [&](const Expr& a, const Expr& b) {
    const Value result = force(builder_, call(callee, {{Tensor{a}, Tensor{b}}}));
    return convert(builder_, as_tensor(builder_, result), type);
  };
  const auto wcr = as_wcr(builder_, combine, type);
  if (!wcr) {
    builder_.fail("a conflict resolution must be one formula of its two arguments alone, such as "
                  "`lambda a, b: a + b`");
  }
  return *wcr;
}

bool Translator::run(const syntax::Send& statement, const Statement& /*whole*/) {
  Expr assigned = ir::boolean(true);
  if (statement.if_assigned) {
    // Reading the variable is then no fault, and only matters where it was assigned.
    Binding& binding = frame().variables[statement.value.text];
    if (!binding.value || binding.assigned == ir::boolean(false)) {
      return true;
    }
    std::swap(assigned, binding.assigned);
  }
  Value value = as_tensor(builder_, evaluate(statement.value));
  Tensor target;
  keeping({&value, 1}, [&] { target = destination_of(statement, std::get<Tensor>(value)); });
  const Action write = [&] {
    const std::string stem = stem_of(statement.place);
    if (is_stream(builder_, target) && !statement.resolution) {
      push(builder_, target, std::get<Tensor>(value));
    } else if (statement.resolution) {
      resolve(builder_, target, std::get<Tensor>(value),
              resolution_of(*statement.resolution, target.type()), stem);
    } else {
      store(builder_, target, std::get<Tensor>(value), stem);
    }
  };
  if (assigned == ir::boolean(true)) {
    write();
  } else {
    builder_.emit(ir::If{assigned}, {builder_.block(write), {}});
  }
  return true;
}

} // namespace weir::frontend
