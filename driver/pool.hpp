// A bounded pool of reusable objects, which threads borrow without waiting for one another.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

namespace weir::driver {

/// A thread uses only one shelf, chosen by its identity. So it finds its own objects again at once,
/// keeps few of them alive, and seldom touches a cache line that another thread does.
template <class T>
class Pool {
  struct Place {
    std::atomic<bool> taken = false;
    std::unique_ptr<T> object;
  };
  struct Return {
    void operator()(Place* place) const { place->taken.store(false, std::memory_order_release); }
  };

public:
  /// Sole use of a place and its `object`, which may be null. False if there was none to be had.
  using Loan = std::unique_ptr<Place, Return>;

  /// A free place whose object exists and satisfies `wanted`.
  template <class Predicate>
  Loan find(const Predicate& wanted) {
    for (Place& place : own_shelf().places) {
      if (Loan loan = take(place); loan && place.object && wanted(*place.object)) {
        return loan;
      }
    }
    return nullptr;
  }

  /// Calls `use` with a pointer that it may set: to a wanted object if one is free, or else to
  /// another or to none. The pool keeps what it leaves there, unless other threads hold every
  /// place.
  template <class Predicate, class Use>
  void lend(const Predicate& wanted, const Use& use) {
    Loan loan = find(wanted);
    if (!loan) {
      loan = recycle();
    }
    std::unique_ptr<T> spare;
    use(loan ? loan->object : spare);
  }

  template <class Use>
  void lend(const Use& use) {
    lend([](const T&) { return true; }, use);
  }

private:
  struct alignas(128) Shelf {
    std::array<Place, 4> places;
    std::atomic<std::size_t> turn = 0;
  };

  static Loan take(Place& place) {
    return Loan(place.taken.exchange(true, std::memory_order_acquire) ? nullptr : &place);
  }

  /// Any free place. They take turns, so its object is usually the oldest.
  Loan recycle() {
    Shelf& shelf = own_shelf();
    for (std::size_t attempt = 0; attempt < shelf.places.size(); ++attempt) {
      if (Loan loan = take(shelf.places[shelf.turn++ % shelf.places.size()])) {
        return loan;
      }
    }
    return nullptr;
  }

  Shelf& own_shelf() {
    // Quicker than std::hash, which a call would notice.
    const std::uint64_t thread =
        std::bit_cast<std::uint64_t>(std::this_thread::get_id()) * 0x9E3779B97F4A7C15U >> 40U;
    return shelves_[thread & (shelves_.size() - 1)];
  }

  std::vector<Shelf> shelves_ =
      std::vector<Shelf>(std::bit_ceil(std::max(16U, 2 * std::thread::hardware_concurrency())));
};

} // namespace weir::driver
