// What a step is: a checked rewrite of a program, called by one line of a schedule.
#pragma once

#include "ir/graph.hpp"
#include "ir/machine.hpp"

namespace weir::transforms {

/// A step does not apply, or could not be shown to keep the program's results.
class Refusal : public ir::InputError {
public:
  using ir::InputError::InputError;
  /// Says that the call with this text is refused, and why.
  Refusal(const ir::Location& where, std::string_view call, std::string reason);

  /// The message, without the call that it may start with.
  const std::string& reason() const { return reason_.empty() ? message() : reason_; }

private:
  std::string reason_;
};

/// A name, a number, or a tuple of those.
using Atom = std::variant<std::string, std::int64_t>;
using Value = std::variant<std::string, std::int64_t, std::vector<Atom>>;

/// One line of a schedule: `LocalStorage(X, at=j_tile)`.
struct Call {
  std::string step;
  std::vector<Value> arguments{};
  std::vector<std::pair<std::string, Value>> keywords{};
  ir::Location location{};
};

using Schedule = std::vector<Call>;

struct Step {
  std::string_view name;
  std::string_view usage;   // "MapTiling(LOOP=SIZE, ...)"
  std::string_view summary; // one sentence
  /// Throws Refusal.
  ir::Program (*apply)(const ir::Program& program, const Call& call);
  /// Calls that are worth trying on this program. Some may be refused.
  Schedule (*candidates)(const ir::Program& program);
  /// Any other step is refused if it leaves fewer Dft nodes than it found.
  bool may_remove_dfts = false;
};

/// The one table of steps.
std::span<const Step> steps();

/// Applies one step other than `Auto()`, or throws Refusal.
ir::Program apply(const ir::Program& program, const Call& call);
/// The same, with no result for a refusal.
std::optional<ir::Program> try_apply(const ir::Program& program, const Call& call);

/// A program, and the steps that led to it.
struct Scheduled {
  ir::Program program;
  Schedule schedule{};
  /// The sizes that give the sides of batched products. The optimiser would do better if it knew
  /// them, provided that all are short.
  std::vector<std::string> open_sides{};
};

/// Applies the steps in order. The result lists the optimiser's choices in place of `Auto()`.
Scheduled apply(const ir::Program& program, const Schedule& schedule, const ir::Machine& machine);

/// The candidates that apply.
Schedule applicable(const ir::Program& program);

/// One call per line, with `#` comments. Throws InputError.
Schedule parse_schedule(const ir::SourceFile& text);
std::string to_string(const Call& call);
std::string to_string(const Schedule& schedule);

} // namespace weir::transforms
