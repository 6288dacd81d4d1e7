// Dependence: can two accesses touch one element, so that their order matters?
#pragma once

#include "ir/analysis/access.hpp"

namespace weir::ir {

struct Dependence {
  enum class Answer : std::uint8_t { No, Yes, Unknown };

  Answer answer = Answer::No;
  /// Names the element and, for Yes, two iterations that meet in it.
  std::string description{};
  Location location{};

  bool possible() const { return answer != Answer::No; }
};

/// Stands, in a `relation`, for the second access's value of a loop index.
Expr primed(std::string_view index);

/// Whether a run of `first` and a run of `second` touch one element while `relation` holds between
/// their loop indices. Both contexts extend `shared`: its symbols have one value for the two, and
/// all deeper ones vary separately. The kinds of the accesses do not matter.
Dependence overlap(const Context& shared, const Access& first, const Access& second,
                   const Expr& relation = boolean(true));

/// The worst `overlap` among pairs whose order matters: all but two reads, two pushes, two updates
/// with the same Wcr, and two stores of the same constant.
Dependence dependence(const Context& shared, std::span<const Access> first,
                      std::span<const Access> second, const Expr& relation = boolean(true));

/// The dependence between different iterations of a Loop node that stands at `context`.
Dependence carried_dependence(const Context& context, const Node& loop);
/// The same, among only these of its accesses.
Dependence carried_dependence(const Context& context, const Node& loop,
                              std::span<const Access> all);

} // namespace weir::ir
