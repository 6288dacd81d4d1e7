// The Translator's part for streams.
#include "codegen/loop/translate.hpp"

#include "codegen/passes/rounds.hpp"

#include <algorithm>

namespace weir::codegen::loop {

using ir::Expr;
using Form = Parameter::Form;

namespace {

/// Enough to hide the cost of the stream's lock, and little beside the first cache.
constexpr std::int64_t outbox_bytes = 8 << 10;
/// One push may run this many elements past the capacity.
constexpr std::int64_t slack = 64;

Value plus(Value count, std::int64_t more) {
  Value sum = operation(ir::Op::Add, {std::move(count), number(more)});
  sum.fits = true;
  return sum;
}

std::vector<Expr> real_parts(const Expr& value) {
  return ir::is_complex(value.type())
             ? std::vector{apply(ir::Op::Real, {value}), apply(ir::Op::Imag, {value})}
             : std::vector{value};
}

} // namespace

void Translator::open_stream(const ir::Container& stream, Body& out) {
  const Parameter declared = declare({stream.name, real_type(stream.type)}, Form::Stream);
  const int no_memory = fault("cannot allocate the stream " + stream.name, stream.location);
  if (machine_->gpu) {
    out.push_back({OpenDeviceStream{declared.name, module_->device_streams++, bytes(stream.type),
                                    no_memory}});
    return;
  }
  const Expr unknown_size = ir::symbol(stream.name);
  out.push_back({OpenStream{
      .name = declared.name,
      .element = declared.type,
      .thread = frame_.thread,
      .slots = {slots_.acquire(stream.name, unknown_size),
                slots_.acquire(stream.name, unknown_size)},
      .fault = no_memory,
  }});
  open_outbox(stream.name, out);
}

void Translator::open_outbox(const std::string& stream, Body& out) {
  const ir::Type element = scope_.use(stream).variable.type;
  const std::int64_t capacity =
      frame_.stack_bytes < most_stack_bytes ? outbox_bytes / bytes(element) : slack;
  frame_.stack_bytes += capacity * bytes(element);
  const Outbox outbox{scope_.fresh(stream + "_outbox"),
                      variable(scope_.fresh(stream + "_pending"), {}), capacity};
  out.push_back({StackArray{outbox.array, element, capacity + slack, false}});
  out.push_back({Declare{outbox.count.name, number(0)}});
  frame_.outboxes.insert_or_assign(stream, outbox);
}

std::vector<std::string> Translator::open_outboxes(const ir::Block& body, Body& out) {
  std::set<std::string> streams;
  for_each(body, [&](const ir::Node& node) {
    if (const auto* push = node.as<ir::Push>()) {
      streams.insert(push->stream.name());
    }
  });
  for_each_local(body, [&](const ir::Container& local) { streams.erase(local.name); });
  for (const std::string& stream : streams) {
    open_outbox(stream, out);
  }
  return {streams.begin(), streams.end()};
}

Statement Translator::flush(const std::string& stream, std::vector<Value> turn) {
  frame_.can_fail = true;
  const Outbox& outbox = frame_.outboxes.at(stream);
  return {Flush{scope_.use(stream).variable.name, outbox.array, outbox.count, std::move(turn)}};
}

void Translator::translate(const ir::Push& push, Body& out) {
  if (machine_->gpu) {
    const std::string& stream = push.stream.name();
    Push statement{frame_.inlets.contains(stream) ? frame_.inlets.at(stream)
                                                  : scope_.use(stream).variable.name,
                   {}};
    for (const Expr& part : real_parts(push.value)) {
      statement.parts.push_back(values().scalar(part));
    }
    out.push_back({std::move(statement)});
    return;
  }
  const Outbox& outbox = frame_.outboxes.at(push.stream.name());
  const auto end = [&](Type type) {
    return Value{Value::Kind::Load, type, {outbox.count}, outbox.array};
  };
  for (const Expr& part : real_parts(push.value)) {
    Value value =
        lanes_.count == 1 ? values().scalar(part) : values_for({&part, 1}, out).for_array(part);
    const Type type = value.type;
    if (lanes_.active) {
      out.push_back({Compress{end(type), outbox.count, std::move(value),
                              convert(mask_element(bytes(type.element)), *lanes_.active)}});
    } else {
      out.push_back({Assign{end(type), std::move(value)}});
      out.push_back({Assign{outbox.count, plus(outbox.count, type.lanes)}});
    }
  }
  out.push_back({If{operation(ir::Op::Le, {number(outbox.capacity), outbox.count}),
                    {flush(push.stream.name())},
                    {}}});
}

void Translator::translate(const ir::Consume& consume, Body& out) {
  const ir::Type type = consume.stream.type();
  ir::Container items = consume.items_container();
  items.type = real_type(type);
  if (!machine_->gpu) {
    out.push_back(flush(consume.stream.name()));
  }
  out.push_back({Take{.stream = scope_.use(consume.stream.name()).variable.name,
                      .items = declare(items, Form::ConstArray).name,
                      .count = declare({consume.count, ir::Type::Int64}, Form::Value, true).name,
                      .element = items.type,
                      .elements_per_value = bytes(type) / bytes(items.type),
                      .is_refilled = refills(consume)}});
  translate(consume.body, out);
}

} // namespace weir::codegen::loop
