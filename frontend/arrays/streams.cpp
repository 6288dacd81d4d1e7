#include "frontend/arrays/streams.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"

namespace weir::frontend {
namespace {

using ItemsBody = std::function<void(const Tensor&)>;

/// Takes what the stream holds now.
void take(Builder& builder, const Tensor& stream, const ItemsBody& body) {
  note_write(builder, stream);
  for_each_alternative(builder, stream.element, [&](const Expr& chosen) {
    builder.consume(chosen, false, [&](const ir::Container& items) { body(view_of(items)); });
  });
}

void for_each_item(Builder& builder, const Tensor& items, const Hint& hint, const ItemsBody& body) {
  builder.loop({.index = {}, .begin = 0, .end = items.shape.front(), .is_map = true}, hint,
               [&](const Expr& index) { body({element_at(items, {index})}); });
}

/// Which stream it is shows only as the program runs, so each round first moves its values.
void consume_chosen(Builder& builder, const Tensor& stream, const ItemsBody& round) {
  const std::string done = builder.names.make({"done"});
  const Action one_round = [&] {
    const Tensor chosen = new_stream(builder, stream.type(), {"chosen"});
    take(builder, stream, [&](const Tensor& items) { push(builder, chosen, items); });
    take(builder, chosen, [&](const Tensor& items) {
      builder.emit(ir::If{ir::eq(items.shape.front(), 0)},
                   {builder.block([&] { builder.emit(ir::Exit{done}); }), {}});
      round(items);
    });
  };
  const Action rounds = [&] {
    builder.emit(ir::While{ir::boolean(true)}, {builder.block(one_round)});
  };
  builder.emit(ir::Region{done}, {builder.block(rounds)});
}

} // namespace

bool is_stream(Builder& builder, const Tensor& tensor) {
  return tensor.is_view() && tensor.rank() == 0 &&
         builder.storage(*viewed_containers(tensor).begin()).container.storage ==
             ir::Storage::Stream;
}

Tensor new_stream(Builder& builder, Type type, const Hint& hint) {
  return view_of(builder.storage(builder.declare(hint, type, {}, ir::Storage::Stream)).container);
}

void push(Builder& builder, const Tensor& stream, const Tensor& values) {
  const Tensor converted{convert(builder, values, stream.type()), Tensor::Kind::Computed,
                         values.shape};
  note_write(builder, stream);
  for_each_alternative(builder, stream.element, [&](const Expr& chosen) {
    emit_nest(builder, stem_of(builder, stream), values.shape,
              [&](const std::vector<Expr>& indices) {
                builder.spend();
                builder.emit(ir::Push{chosen, element_at(converted, indices)});
              });
  });
}

Tensor drain(Builder& builder, const Tensor& stream, const Tensor& out) {
  const std::string stem = stem_of(builder, out);
  const Tensor count = materialise(builder, weak(0), {"drained"});
  take(builder, stream, [&](const Tensor& items) {
    const Expr& taken = items.shape.front();
    const Expr& room = out.shape.front();
    builder.check(
        ir::le(taken, room),
        fmt::format("{} has too many values to drain into {}", stem_of(builder, stream), stem),
        ir::Misfit{taken, room});
    const Shape shape{ir::minimum(taken, room)};
    store(builder, {broadcast_element(out), out.kind, shape},
          Tensor{items.element, items.kind, shape}, stem);
    emit_write(builder, count.element, taken);
  });
  return count;
}

void consume(Builder& builder, const Tensor& stream, const Hint& hint, const ItemsBody& body) {
  const ItemsBody round = [&](const Tensor& items) { for_each_item(builder, items, hint, body); };
  if (stream.element.op() == Op::Select) {
    consume_chosen(builder, stream, round);
    return;
  }
  note_write(builder, stream);
  builder.consume(stream.element, true, [&](const ir::Container& items) { round(view_of(items)); });
}

void copy_stream(Builder& builder, const Tensor& target, const Tensor& source) {
  take(builder, target, [](const Tensor& /*dropped*/) {});
  take(builder, source, [&](const Tensor& items) {
    push(builder, target, items);
    push(builder, source, items);
  });
}

} // namespace weir::frontend
