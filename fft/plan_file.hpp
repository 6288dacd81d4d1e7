// Plans as text, to be kept for good. docs/plan-format.md defines it.
#pragma once

#include "fft/plan.hpp"

#include <span>

namespace weir::fft {

struct SavedPlan {
  Problem problem;
  /// How the schedule was chosen, and for how many threads. It is right for any number.
  Effort effort = Effort::Estimate;
  int threads = 0;
  transforms::Schedule schedule{};
};

inline constexpr std::size_t most_plan_file_bytes = std::size_t{64} << 20;

std::string write_plans(std::span<const SavedPlan> plans);

/// Throws InputError, naming the cause, unless the whole text is sound.
std::vector<SavedPlan> read_plans(std::string_view text);

/// The same, from a stream that may go on: it takes nothing past the checksum. `next` gives a
/// negative number at the end.
std::vector<SavedPlan> read_plans(const std::function<int()>& next);

/// A plan, and the record that exports it.
struct Planned {
  Plan plan;
  SavedPlan saved;
};

/// Plans afresh, or else follows the plan for this problem in the text of a plan file, with the
/// effort that it had. Throws InputError if the text is unsound or has no such plan.
Planned make_plan(const Problem& problem, Options options,
                  std::optional<std::string_view> imported = std::nullopt);

} // namespace weir::fft
