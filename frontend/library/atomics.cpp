// weir.atomic_add, weir.atomic_min and weir.atomic_cas.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"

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

Expr operand(const Call& call, std::size_t position, Type type) {
  const Tensor number = call.tensor(position);
  if (number.rank() > 0 || category(number) > category(type)) {
    call.builder.fail("an atomic operation on {} needs a number of that kind, but this is {}",
                      ir::name(type), describe(number));
  }
  return adopt(call.builder, number, type);
}

Outcome exchange(const Call& call, Operation operation) {
  Builder& builder = call.builder;
  const Tensor place = place_of(call);
  const Tensor old = materialise(builder, Tensor{ir::constant(0, place.type())}, {"old"});
  ir::Atomic atomic{
      operation, old.element, {}, operand(call, call.arguments.size() - 1, place.type())};
  if (operation == Operation::CompareAndSwap) {
    atomic.expected = operand(call, 1, place.type());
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
