// weir.atomic_add, weir.atomic_min and weir.atomic_cas.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Operation = ir::Atomic::Operation;

Tensor place_of(const Call& call) {
  const auto* place = call.arguments.front().as<Tensor>();
  if (place == nullptr || !place->is_view() || place->rank() > 0 ||
      alternatives(place->element).front().op() != Op::Memlet) {
    call.builder.fail("an atomic operation needs one element of a real array, such as `count[0]`");
  }
  return *place;
}

Tensor operand(const Call& call, std::size_t position, Type type) {
  Tensor number = call.tensor(position);
  if (number.rank() > 0 || category(number) > category(type)) {
    call.builder.fail("an atomic operation on {} needs a number of that kind, but this is {}",
                      ir::name(type), describe(number));
  }
  return number;
}

/// The integer of the number's type that is nearest to the limit.
Expr nearest(const Tensor& number, WideInteger limit) {
  const Type type = number.type();
  const WideInteger value = std::clamp(limit, lowest(type), highest(type));
  return ir::constant(ir::Scalar::of_integer(static_cast<std::int64_t>(value), type));
}

bool may_not_fit(const Tensor& number, Type type) {
  const bool follows_element = number.is_weak() && ir::is_float(type);
  return !follows_element && ir::promote(number.type(), type) != type;
}

/// An integer that is too great for the element lowers nothing, and so must not wrap.
Expr lower_bound(Builder& builder, const Tensor& number, Type type) {
  if (!ir::is_integer(type) || !may_not_fit(number, type)) {
    return adopt(builder, number, type);
  }
  builder.check(ir::le(nearest(number, lowest(type)), number.element),
                fmt::format("the minimum is out of range for {}", ir::name(type)));
  return cast(type, minimum(number.element, nearest(number, highest(type))));
}

/// Whether some element of the type equals the number.
Expr is_representable(const Tensor& number, Type type) {
  const Expr& value = number.element;
  if (!may_not_fit(number, type)) {
    return ir::boolean(true);
  }
  if (ir::is_float(type)) {
    return ir::eq(cast(Type::Float64, cast(type, value)), cast(Type::Float64, value));
  }
  return both(ir::le(nearest(number, lowest(type)), value),
              ir::le(value, nearest(number, highest(type))));
}

Outcome exchange(const Call& call, Operation operation) {
  Builder& builder = call.builder;
  const Tensor place = place_of(call);
  const Type type = place.type();
  const Tensor value = operand(call, call.arguments.size() - 1, type);
  // As a variable of the user's, it is copied to a result rather than made one.
  Tensor old = materialise(builder, Tensor{ir::constant(0, type)}, users("old"));
  ir::Atomic atomic{operation,
                    old.element,
                    {},
                    operation == Operation::Min ? lower_bound(builder, value, type)
                                                : adopt(builder, value, type)};
  if (operation == Operation::CompareAndSwap) {
    const Tensor expected = operand(call, 1, type);
    atomic.expected = adopt(builder, expected, type);
    atomic.value = select(is_representable(expected, type), atomic.value, *atomic.expected);
  }
  note_write(builder, place);
  for_each_alternative(builder, place.element, [&](const Expr& chosen) {
    atomic.place = chosen;
    builder.emit(atomic);
  });
  return old;
}

} // namespace

void add_atomics(Library& library) {
  const auto add = [&](const char* path, const char* signature, Operation operation) {
    library.add(path, signature,
                [operation](const Call& call) { return exchange(call, operation); });
  };
  add("weir.atomic_add", "place value", Operation::Add);
  add("weir.atomic_min", "place value", Operation::Min);
  add("weir.atomic_cas", "place expected new", Operation::CompareAndSwap);
}

} // namespace weir::frontend
