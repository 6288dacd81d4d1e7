// Turns the best schedule so far into compiled variations, on all threads.
#pragma once

#include "driver/tune/builder.hpp"
#include "driver/tune/edits/proposer.hpp"

namespace weir::driver::tuning {

struct Candidate {
  /// What made it of its parent.
  Variation variation;
  Draft draft;
  Kernel kernel;
};

struct Brood {
  /// Each has code that no earlier one had.
  std::vector<Candidate> candidates{};
  int failed_to_compile = 0;
};

class Breeder {
public:
  Breeder(Builder& builder, ir::Machine machine, ir::Substitution sizes);

  /// Just this one, as it is.
  Brood build(const Draft& draft);

  /// A few candidates for each thread, unless the search is over or has run out of edits. Only this
  /// thread asks `is_over`.
  Brood breed(const Draft& parent, const std::function<bool()>& is_over);

  /// This variation comes first in the next brood.
  void retry(Variation variation);

private:
  struct Round;

  void work(Round& round, Dice dice);
  Variation draw(const Scene& scene, Dice& dice);
  bool is_worth_trying(const Variation& variation, const Draft& parent, Dice& dice);
  bool add(Brood& brood, const Draft& parent, Variation variation);

  Builder* builder_;
  ir::Machine machine_;
  ir::Substitution sizes_;
  Dice dice_;
  /// Guards what follows, and a round's brood.
  std::mutex mutex_;
  std::vector<Variation> retries_;
  /// For the text of each variation that was tried, a hash of the schedule that it was last tried
  /// on.
  std::map<std::string, std::size_t> tried_;
};

} // namespace weir::driver::tuning
