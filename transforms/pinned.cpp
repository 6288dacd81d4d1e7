#include "transforms/pinned.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// A pinned container and its rank, once for each write to it.
using Pins = std::multiset<std::pair<std::string, std::size_t>>;

Pins pins_of(const ir::Program& program) {
  Pins pins;
  if (!ir::holds<ir::Push>(program.body) && !ir::holds<ir::Consume>(program.body) &&
      !ir::holds<ir::Atomic>(program.body)) {
    return pins;
  }
  std::set<std::string> pinned;
  ir::for_each(program.body, [&](const ir::Node& node) {
    if (node.as<ir::Tasklet>() == nullptr) {
      std::ranges::transform(ir::targets(node), std::inserter(pinned, pinned.end()),
                             &ir::Expr::name);
    }
  });
  ir::for_each(program.body, [&](const ir::Node& node) {
    for (const ir::Expr& target : ir::targets(node)) {
      if (pinned.contains(target.name())) {
        pins.emplace(target.name(), target.operands().size());
      }
    }
  });
  return pins;
}

[[noreturn]] void refuse_pinned(std::string_view container) {
  refuse("{} is a stream or takes part in an atomic operation, so it must stay as it is",
         container);
}

} // namespace

void require_unpinned(const ir::Program& program, std::string_view container) {
  const auto is_it = [&](const auto& pin) { return pin.first == container; };
  if (std::ranges::any_of(pins_of(program), is_it)) {
    refuse_pinned(container);
  }
}

void require_pins_kept(const ir::Program& before, const ir::Program& after) {
  const Pins pins = pins_of(before);
  if (pins.empty()) {
    return;
  }
  const Pins kept = pins_of(after);
  for (const auto& pin : pins) {
    if (kept.count(pin) != pins.count(pin)) {
      refuse_pinned(pin.first);
    }
  }
}

} // namespace weir::transforms
