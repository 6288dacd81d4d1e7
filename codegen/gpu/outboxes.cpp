#include "codegen/gpu/outboxes.hpp"

#include "codegen/gpu/grid.hpp"
#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/storage.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// With fewer pushes, there is too little to gain for the barriers.
constexpr double least_capacity = 128;

} // namespace

std::set<Expr> pushed_streams(const Block& block) {
  std::set<Expr> streams;
  for_each(block, [&](const Node& node) {
    if (const auto* push = node.as<Push>()) {
      streams.insert(push->stream);
    }
  });
  return streams;
}

Block with_outboxes(const Block& code) {
  double capacity = 0;
  int value_bytes = 0;
  for (const Expr& stream : pushed_streams(code)) {
    const auto pushes = [&](const Node& node) {
      return node.as<Push>() != nullptr && node.as<Push>()->stream == stream ? 1.0 : 0.0;
    };
    capacity = std::max(capacity, most_in_a_run(code, pushes));
    value_bytes += bytes(stream.type());
  }
  if (capacity < least_capacity || capacity * value_bytes > spare_shared_bytes ||
      declares_shared(code)) {
    return code;
  }
  Block body{{barrier()}};
  append(body, code);
  body.nodes.push_back(barrier());
  return {{intrinsic(Intrinsic::Outboxes, static_cast<std::int64_t>(capacity), body, {})}};
}

} // namespace weir::codegen::gpu
