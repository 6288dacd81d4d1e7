// The random choices of a search.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <random>

namespace weir::driver::tuning {

/// A copy makes the same throws, which is how one edit is made alike in several places.
class Dice {
public:
  explicit Dice(std::uint64_t seed = 0) : random_(seed) {}

  /// Dice with throws of their own.
  Dice fork() { return Dice(random_()); }

  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }

  std::size_t below(std::size_t count) { return random_() % count; }

  /// `least` times a power of two, and at most `most` unless that is less.
  std::int64_t doubled(std::int64_t least, std::int64_t most) {
    return least << below(
               std::bit_width(static_cast<std::uint64_t>(std::max(most, least) / least)));
  }

  template <class Items>
  Items::value_type any_of(const Items& items) {
    return items[below(items.size())];
  }

  /// Null if all the weights are 0.
  template <class Items, class Weigh>
  const Items::value_type* pick(const Items& items, const Weigh& weigh) {
    const typename Items::value_type* chosen = nullptr;
    double total = 0;
    for (const auto& item : items) {
      const double weight = std::invoke(weigh, item);
      total += weight;
      chosen = weight > 0 && chance(weight / total) ? &item : chosen;
    }
    return chosen;
  }

  template <class Items>
  void shuffle(Items& items) {
    std::ranges::shuffle(items, random_);
  }

private:
  std::mt19937_64 random_;
};

} // namespace weir::driver::tuning
