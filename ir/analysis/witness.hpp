// Shows that two accesses really meet, by finding two iterations in which they do.
#pragma once

#include "ir/analysis/affine/model.hpp"
#include "ir/analysis/dependence.hpp"
#include "ir/analysis/site.hpp"

namespace weir::ir {

/// The question that `overlap` asks. It lives no longer than its parts.
struct Meeting {
  const Context& shared;
  const Site& first;
  const Site& second;
  const Expr& relation;
};

/// Both sites run and touch one element. The symbols of the second are primed. It leaves out what
/// the shared context knows.
affine::Formula to_formula(affine::Model& model, const Meeting& meeting);

/// Whether different values, read from data before `shared`, decide that each access runs. They may
/// be related in a way that no fact tells, as the choices of two arrays that a loop swaps are.
bool switched_separately(const Context& shared, const Access& first, const Access& second);

/// For a meeting that could not be ruled out: Yes with an example, or else Unknown. It is Unknown
/// where data chooses the elements, or could keep the accesses apart and yet let each of them run.
Dependence explain(const Meeting& meeting);

} // namespace weir::ir
