// weir.stream and its methods, and weir.consume.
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

} // namespace

void add_streams(Library& library) {
  library.add("weir.stream", "dtype", make);
  library.add("weir.stream.push", "self value", push_to);
  library.add("weir.stream.drain", "self out", drain_into);
  // Only a `for` takes the result.
  library.add("weir.consume", "stream",
              [](const Call& call) -> Outcome { return Member{"weir.consume", stream_of(call)}; });
}

} // namespace weir::frontend
