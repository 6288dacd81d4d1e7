#include "transforms/auto/planner.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::transforms {

bool Planner::attempt(const Call& call) {
  return attempt_all({call});
}

bool Planner::attempt_all(const Schedule& calls) {
  std::optional<ir::Program> next;
  for (const Call& call : calls) {
    next = try_apply(next ? *next : result_.program, call);
    if (!next) {
      return false;
    }
  }
  if (next) {
    result_.program = *std::move(next);
    result_.schedule.insert(result_.schedule.end(), calls.begin(), calls.end());
  }
  return true;
}

void Planner::note_open_side(const ir::Loop& side) {
  std::ranges::copy_if(
      program().sizes, std::back_inserter(result_.open_sides),
      [&](const std::string& size) { return ir::mentions(ir::trip_count(side), size); });
}

} // namespace weir::transforms
