#include "ir/analysis/footprint.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/facts.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/analysis/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace weir::ir {
namespace {

/// Stands for an element's index in one dimension.
Expr coordinate(std::size_t dimension) {
  return symbol(fmt::format("[{}]", dimension));
}

/// The facts that limit the values of `index`, directly or through one another.
std::vector<Fact> facts_limiting(const Expr& index, std::vector<Fact> facts) {
  const std::vector<std::string> inner = symbols_of(facts);
  std::vector<Expr> users = {index};
  std::vector<Fact> kept;
  const auto admit = [&](const Fact& fact) {
    const bool linked = std::ranges::any_of(inner, [&](const std::string& name) {
      const auto is_user = [&](const Expr& user) { return mentions(user, name); };
      return mentions(fact.condition, name) && std::ranges::any_of(users, is_user);
    });
    if (linked) {
      users.push_back(fact.condition);
      kept.push_back(fact);
    }
    return linked;
  };
  while (std::erase_if(facts, admit) > 0) {
  }
  return kept;
}

/// Narrows `interval` by the conditions on the coordinate, and returns the other conditions.
affine::Piece narrow(Interval& interval, const Expr& position, const affine::Piece& piece) {
  affine::Piece others;
  for (const affine::Condition& condition : piece) {
    const auto found = condition.form.terms.find(position);
    if (found == condition.form.terms.end()) {
      others.push_back(condition);
      continue;
    }
    const std::int64_t scale = found->second;
    Linear rest = condition.form;
    rest.terms.erase(position);
    const Expr bound = scale > 0 ? -to_expr(rest) : to_expr(rest);
    if (scale > 0 || condition.is_equality) {
      interval.begin = maximum(interval.begin, ceil_div(bound, std::abs(scale)));
    }
    if (scale < 0 || condition.is_equality) {
      interval.end = minimum(interval.end, floor_div(bound, std::abs(scale)) + 1);
    }
  }
  return others;
}

/// Intervals within `whole` that together hold every value of the index.
std::vector<Interval> intervals_of(const Context& shared, const Expr& index,
                                   std::span<const Fact> facts, const Interval& whole) {
  if (facts.empty() && index.is_pure()) {
    return {{maximum(whole.begin, index), minimum(whole.end, index + 1)}};
  }
  const Expr position = coordinate(0);
  affine::Model model(shared.program());
  affine::Formula touched = model.holds(eq(position, index));
  touched &= assume(model, facts);
  const auto shadow = convex_shadow(model, touched, symbols_of(facts));
  if (!shadow) {
    return {whole};
  }
  std::vector<Interval> intervals;
  for (const affine::Piece& piece : *shadow) {
    Interval interval = whole;
    const Expr occurs = to_expr(narrow(interval, position, piece));
    if (shadow->size() == 1 || !prove(shared, negation(occurs))) {
      intervals.push_back(interval);
    }
  }
  return intervals;
}

Interval hull(const Context& shared, std::span<const Access> accesses, std::size_t dimension,
              const Expr& extent) {
  std::set<std::vector<Expr>> seen;
  std::optional<Interval> all;
  for (const Access& access : accesses) {
    const Expr& index = access.memlet[dimension];
    const std::vector<Fact> facts = facts_limiting(index, facts_beyond(shared, access.context));
    std::vector<Expr> key = {index};
    std::ranges::transform(facts, std::back_inserter(key), &Fact::condition);
    if (!seen.insert(std::move(key)).second) {
      continue;
    }
    for (const Interval& part : intervals_of(shared, index, facts, {0, extent})) {
      const Expr begin = all ? minimum(all->begin, part.begin) : part.begin;
      const Expr end = all ? maximum(all->end, part.end) : part.end;
      all = {simplify(shared, begin), simplify(shared, end)};
    }
  }
  return all.value_or(Interval{0, 0});
}

/// The site runs, and touches the element at the coordinates.
affine::Formula touches(affine::Model& model, std::span<const Fact> facts,
                        std::span<const Expr> indices) {
  affine::Formula formula = assume(model, facts);
  for (std::size_t d = 0; d < indices.size(); ++d) {
    formula &= model.holds(eq(coordinate(d), indices[d]));
  }
  return formula;
}

/// A condition on the coordinates under which some site certainly touches that element.
Expr certainly_touched(const Context& shared, std::span<const Site> sites) {
  Expr touched = boolean(false);
  for (const Site& site : sites) {
    if (const auto facts = certain_facts(site.facts, site.indices)) {
      affine::Model model(shared.program());
      const affine::Formula formula = touches(model, *facts, site.indices);
      if (const auto shadow = exact_shadow(model, formula, symbols_of(*facts))) {
        touched = either(touched, to_expr(*shadow));
      }
    }
  }
  return touched;
}

Expr lies_in(std::span<const Interval> box) {
  Expr inside = boolean(true);
  for (std::size_t d = 0; d < box.size(); ++d) {
    inside = both(inside, both(le(box[d].begin, coordinate(d)), lt(coordinate(d), box[d].end)));
  }
  return inside;
}

std::vector<Interval> whole_container(const Access& access) {
  std::vector<Interval> box;
  for (const Expr& extent : access.context.container(access.container()).shape) {
    box.push_back({0, extent});
  }
  return box;
}

/// Whether the site may touch an element for which `touched` is false.
bool may_stray(const Context& shared, const Site& site, const Expr& touched) {
  affine::Model model(shared.program());
  affine::Formula formula = touches(model, site.facts, site.indices);
  formula &= model.holds(both(lies_in(whole_container(*site.access)), negation(touched)));
  formula &= assume_relevant(model, shared);
  return solve(model, formula).possible();
}

/// The primed iteration of the loops comes after the plain one.
Expr later_iteration(std::span<const Fact> facts) {
  Expr later = boolean(false);
  for (std::size_t i = facts.size(); i-- > 0;) {
    if (facts[i].is_loop) {
      const Expr first = symbol(facts[i].symbol);
      const Expr second = primed(facts[i].symbol);
      later = either(lt(first, second), both(eq(first, second), later));
    }
  }
  return later;
}

} // namespace

Footprint footprint(const Context& shared, std::span<const Access> accesses) {
  if (accesses.empty()) {
    return {};
  }
  std::vector<Interval> box = whole_container(accesses.front());
  for (std::size_t d = 0; d < box.size(); ++d) {
    box[d] = hull(shared, accesses, d, box[d].end);
  }
  const Expr touched = certainly_touched(shared, faultless_sites(shared, accesses));
  const bool exact = prove(shared, either(negation(lies_in(box)), touched));
  return {std::move(box), exact};
}

bool covers(const Context& shared, std::span<const Access> cover, std::span<const Access> covered) {
  std::vector<Site> sites = faultless_sites(shared, cover);
  std::set<std::vector<Expr>> repeated;
  for (const Site& site : sites) {
    if (std::ranges::all_of(site.indices, &Expr::is_pure) &&
        certain_facts(site.facts, site.indices)) {
      repeated.insert(signature(site));
    }
  }
  std::vector<Site> rest = faultless_sites(shared, covered);
  std::erase_if(rest, [&](const Site& site) { return repeated.contains(signature(site)); });
  if (rest.empty()) {
    return true;
  }
  std::erase_if(sites, [&](const Site& site) {
    return std::ranges::all_of(rest,
                               [&](const Site& other) { return evidently_apart(site, other); });
  });
  if (sites.empty()) {
    return false;
  }
  const Expr touched = certainly_touched(shared, sites);
  return std::ranges::none_of(rest,
                              [&](const Site& site) { return may_stray(shared, site, touched); });
}

bool touches_once(const Context& shared, std::span<const Access> accesses) {
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const std::vector<Fact> facts = facts_beyond(shared, accesses[i].context);
    if (!std::ranges::all_of(facts, &Fact::exact)) {
      return false; // it may stand in a While
    }
    for (std::size_t j = i; j < accesses.size(); ++j) {
      const Expr relation = i == j ? later_iteration(facts) : boolean(true);
      if (overlap(shared, accesses[i], accesses[j], relation).possible()) {
        return false;
      }
    }
  }
  return true;
}

} // namespace weir::ir
