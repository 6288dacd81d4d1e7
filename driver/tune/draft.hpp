// A schedule that is being tuned, and the edits that make others of it.
#pragma once

#include "transforms/step.hpp"

namespace weir::driver::tuning {

/// What the optimiser is told, which need not be the truth.
struct Pretence {
  ir::Machine machine;
  ir::Substitution sizes{};
};

/// Names its place by the text of a step, so that it also fits a draft that has changed elsewhere.
struct Edit {
  /// The new steps go before this one. Without one, they go last.
  std::string anchor{};
  bool replaces_anchor = false;
  transforms::Schedule inserted{};
  /// If there is one, the optimiser chooses all the later steps anew.
  std::optional<Pretence> pretence{};
};

/// Edits that are tried together.
using Variation = std::vector<Edit>;

/// Differs for different variations.
std::string to_string(const Variation& variation);

/// Holds only steps that apply, and the program before each of them.
class Draft {
public:
  /// Leaves out the steps that are refused.
  Draft(ir::Program start, const transforms::Schedule& steps);

  const transforms::Schedule& steps() const { return steps_; }
  /// The position may also be the end.
  const ir::Program& before(std::size_t position) const { return programs_[position]; }
  const ir::Program& result() const { return programs_.back(); }
  std::string anchor_at(std::size_t position) const;

  /// With those of the edits that apply, if any does. A later step that no longer applies is left
  /// out, and on a CPU a nest that is new is ordered and vectorised as the optimiser would.
  std::optional<Draft> varied(const Variation& variation, const ir::Machine& machine) const;

  /// Without the steps that a later one overrides.
  Draft tidied() const;

private:
  Draft up_to(std::size_t position) const;
  bool append_all(std::span<const transforms::Call> calls);
  void append_those_that_apply(std::span<const transforms::Call> calls);
  void leave_to_optimiser(const Pretence& pretence);
  void schedule_nests_missing_from(const ir::Program& known);

  transforms::Schedule steps_;
  std::vector<ir::Program> programs_;
};

} // namespace weir::driver::tuning
