#include "transforms/auto/planner.hpp"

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

} // namespace weir::transforms
