// The ranks of a plan, and how they come to one verdict, so that none waits for one that gave up.
//
// Everything collective starts with one *vote*. A rank votes with `agree` if its own preparations
// went well, and with `fail` if not. Unless all agree on the same facts, all throw the same error.
#pragma once

#include "driver/failure.hpp"
#include "runtime/network.hpp"

#include <optional>
#include <vector>

namespace weir::fft::distributed {

/// Copies share one duplicate of the user's communicator.
class Ranks {
public:
  /// Takes a communicator's Fortran handle. Collective.
  explicit Ranks(int communicator) : network_(runtime::open_network(communicator)) {}

  int rank() const { return network_->rank(); }
  int size() const { return network_->size(); }
  runtime::Network& network() const { return *network_; }

  /// Each fact is a clause, such as "the shape is (8, 8)".
  void agree(const std::vector<std::string>& facts = {}) const;
  [[noreturn]] void fail(const driver::Failure& failure) const;

  /// For work of this rank alone that comes before a vote. If it throws, that is the vote.
  template <class Work>
  decltype(auto) alone(const Work& work) const {
    try {
      return work();
    } catch (...) {
      fail(driver::current_failure());
    }
  }

private:
  /// Whether all have the same text. If any has failed, it throws.
  bool vote(const std::string& text, const driver::Failure* failure) const;

  std::shared_ptr<runtime::Network> network_;
};

} // namespace weir::fft::distributed
