// A schedule under construction, which holds only steps that were applied.
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

class Planner {
public:
  explicit Planner(ir::Program program) : result_{std::move(program)} {}

  /// Each accepted step replaces it, which ends the life of its cursors and contexts.
  const ir::Program& program() const { return result_.program; }
  const Scheduled& result() const { return result_; }

  /// Applies the step, unless it is refused.
  bool attempt(const Call& call);
  /// Applies all of the steps or, if one is refused, none.
  bool attempt_all(const Schedule& calls);

  /// Adds the sizes in a loop's length to `Scheduled::open_sides`.
  void note_open_side(const ir::Loop& side);

  /// Calls `plan(planner, arguments...)`, and keeps its steps only if it returns true.
  template <class Plan, class... Arguments>
  bool try_out(const Plan& plan, const Arguments&... arguments) {
    Planner trial = *this;
    if (!plan(trial, arguments...)) {
      return false;
    }
    *this = std::move(trial);
    return true;
  }

private:
  Scheduled result_;
};

} // namespace weir::transforms
