// Where a call's work lies, as far as its sizes tell.
#pragma once

#include "ir/graph.hpp"

namespace weir::driver::tuning {

/// Counts operations, with each loop index in the middle of its range. What depends on data is
/// guessed.
class Survey {
public:
  Survey(const ir::Program& program, const ir::Substitution& sizes);

  /// The part of all the work that is in this loop, or touches this container. It is 0 in a branch
  /// that these sizes do not take, and there is none for any other name.
  std::optional<double> share(std::string_view name) const;
  /// Of one run of a loop.
  std::int64_t trips(std::string_view loop) const;
  /// The most updates of one element.
  double longest_sum() const { return longest_sum_; }

private:
  struct Place;

  double walk(const ir::Block& block, Place place);
  double walk(const ir::Loop& loop, Place place);
  double count(const ir::Node& node, const Place& place);

  ir::Substitution sizes_;
  std::map<std::string, double, std::less<>> work_;
  std::map<std::string, std::int64_t, std::less<>> trips_;
  /// How many loops stand around each temporary's declaration.
  std::map<std::string, std::size_t, std::less<>> depths_;
  double longest_sum_ = 1;
  double total_ = 0;
};

} // namespace weir::driver::tuning
