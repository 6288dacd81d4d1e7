// weir.stream and its methods, weir.consume, and DaCe's spellings of them.
#include "frontend/arrays/streams.hpp"

#include "frontend/library/library.hpp"

namespace weir::frontend {
namespace {

Tensor stream_of(const Call& call) {
  const auto* tensor = call.arguments.front().as<Tensor>();
  if (tensor == nullptr || !is_stream(call.builder, *tensor)) {
    call.builder.fail("expected a stream, as `weir.stream(int32)` makes, but this is {}",
                      describe(call.arguments.front()));
  }
  return *tensor;
}

Outcome make(const Call& call) {
  const std::optional<Type> type = call.type(0);
  if (!type) {
    call.builder.fail("a stream needs the type of its values, as in `weir.stream(int32)`");
  }
  return new_stream(call.builder, *type, {"stream"});
}

Outcome push_to(const Call& call) {
  push(call.builder, stream_of(call), call.tensor(1));
  return None{};
}

Outcome drain_into(const Call& call) {
  const auto* out = call.arguments[1].as<Tensor>();
  if (out == nullptr || !out->is_view() || out->rank() != 1) {
    call.builder.fail("a stream drains into an existing array of rank 1");
  }
  return drain(call.builder, stream_of(call), *out);
}

/// `source >> target` outside a tasklet. Between arrays DaCe would copy and Python do nothing, so
/// neither reading is safe.
Outcome transfer(const Call& call) {
  const auto& ends = *call.arguments.front().as<Tuple>();
  const auto has_stream = [&](std::size_t end) {
    const auto* tensor = ends.items().size() == 2 ? ends.items()[end].as<Tensor>() : nullptr;
    return tensor != nullptr && is_stream(call.builder, *tensor);
  };
  if (has_stream(0)) {
    return drain_into({call.builder, ends.items(), call.invoke});
  }
  if (!has_stream(1)) {
    call.builder.fail(
        "the result of this shift is dropped; put a memlet under `with dace.tasklet:`, and "
        "write a copy as `B[:] = A`");
  }
  return push_to({call.builder, {ends.items()[1], ends.items()[0]}, call.invoke});
}

} // namespace

void add_streams(Library& library) {
  library.add("weir.stream", "dtype", make);
  library.add("weir.stream.push", "self value", push_to);
  library.add("weir.stream.drain", "self out", drain_into);
  library.add("weir.define_stream", "dtype buffer_size?", make);
  library.add("weir.stray memlet", "ends...", transfer);
  // Only a `for` takes the result.
  library.add("weir.consume", "stream",
              [](const Call& call) -> Outcome { return Member{"weir.consume", stream_of(call)}; });
}

} // namespace weir::frontend
