#include "driver/overlap.hpp"

#include "ir/diagnostic.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

namespace weir::driver {
namespace {

/// Small enough that sums of a few reaches do not overflow.
constexpr std::int64_t largest_reach = std::int64_t{1} << 59;
constexpr std::int64_t search_limit = 20'000'000;

/// A sum of terms `coefficient * x`, each with its own integer x in a range.
class BoundedSum {
public:
  void add(std::int64_t coefficient, std::int64_t least, std::int64_t most) {
    least_ += std::min(coefficient * least, coefficient * most);
    if (coefficient != 0 && least < most) {
      spans_[std::abs(coefficient)] += most - least;
    }
  }

  bool can_equal(std::int64_t target) const {
    std::vector<Term> terms;
    Term next;
    for (const auto& [coefficient, span] : spans_) {
      next = {coefficient, span, next.most_before + next.coefficient * next.span,
              std::gcd(next.divisor_before, next.coefficient)};
      terms.push_back(next);
    }
    std::int64_t budget = search_limit;
    return search(terms, target - least_, budget);
  }

private:
  /// `coefficient * x` for x in [0, span], and what the smaller terms can add up to.
  struct Term {
    std::int64_t coefficient = 0;
    std::int64_t span = 0;
    std::int64_t most_before = 0;
    std::int64_t divisor_before = 0;
  };

  /// Tries each value of the largest term that leaves the others a sum within their range.
  static bool search(std::span<const Term> terms, std::int64_t target, std::int64_t& budget) {
    if (terms.empty() || target < 0) {
      return target == 0;
    }
    const Term& term = terms.back();
    if (target % std::gcd(term.coefficient, term.divisor_before) != 0) {
      return false;
    }
    for (std::int64_t x = std::min(term.span, target / term.coefficient);
         x >= 0 && target - x * term.coefficient <= term.most_before; --x) {
      if (--budget < 0) {
        throw ir::InputError("the strides of the arguments are too intricate to tell whether they "
                             "share an element; pass a copy");
      }
      if (search(terms.first(terms.size() - 1), target - x * term.coefficient, budget)) {
        return true;
      }
    }
    return false;
  }

  std::map<std::int64_t, std::int64_t> spans_; // by coefficient, smallest first
  std::int64_t least_ = 0;
};

/// Adds the byte offset of any element of the view, or with a sign of -1 subtracts it.
void add_offsets(BoundedSum& sum, const View& view, std::int64_t sign) {
  const std::vector<std::int64_t> strides = strides_of(view);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (view.shape[axis] > 1) {
      sum.add(sign * strides[axis] * ir::bytes(view.type), 0, view.shape[axis] - 1);
    }
  }
}

} // namespace

std::optional<Reach> reach_of(const View& view) {
  if (std::ranges::count(view.shape, 0) > 0) {
    return Reach{};
  }
  const std::int64_t width = ir::bytes(view.type);
  const std::int64_t most = largest_reach / width;
  std::int64_t count = 1;
  for (const std::int64_t extent : view.shape) {
    if (extent < 0 || extent > most / count) {
      return std::nullopt;
    }
    count *= extent;
  }
  Reach reach{0, width};
  const std::vector<std::int64_t> strides = strides_of(view);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const std::int64_t last = view.shape[axis] - 1;
    if (last > 0 && (strides[axis] > most / last || strides[axis] < -most / last)) {
      return std::nullopt;
    }
    (strides[axis] < 0 ? reach.begin : reach.end) += strides[axis] * last * width;
    if (reach.end - reach.begin > largest_reach) {
      return std::nullopt;
    }
  }
  return reach;
}

bool share_memory(const View& a, const View& b) {
  if (element_count(a.shape) == 0 || element_count(b.shape) == 0) {
    return false;
  }
  BoundedSum difference;
  add_offsets(difference, a, 1);
  add_offsets(difference, b, -1);
  const std::int64_t gap =
      reinterpret_cast<std::intptr_t>(b.data) - reinterpret_cast<std::intptr_t>(a.data);
  // Two elements meet if they start less than a width apart.
  for (std::int64_t shift = 1 - ir::bytes(a.type); shift < ir::bytes(b.type); ++shift) {
    if (difference.can_equal(gap + shift)) {
      return true;
    }
  }
  return false;
}

bool repeats_elements(const View& view) {
  if (element_count(view.shape) == 0) {
    return false;
  }
  // Two such indices first differ on some axis, and on later axes may differ either way.
  const std::vector<std::int64_t> strides = strides_of(view);
  BoundedSum later_axes;
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    const std::int64_t last = view.shape[axis] - 1;
    if (last == 0) {
      continue;
    }
    BoundedSum difference = later_axes;
    difference.add(strides[axis], 1, last);
    if (difference.can_equal(0)) {
      return true;
    }
    later_axes.add(strides[axis], -last, last);
  }
  return false;
}

} // namespace weir::driver
