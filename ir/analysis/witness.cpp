#include "ir/analysis/witness.hpp"

#include "ir/analysis/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weir::ir {
namespace {

using Names = std::vector<std::string>;

Substitution primes_for(const Names& names) {
  Substitution primes;
  for (const std::string& name : names) {
    primes.emplace(name, primed(name));
  }
  return primes;
}

affine::Formula to_formula(affine::Model& model, const Meeting& meeting,
                           const Substitution& fixed) {
  Substitution second_names = primes_for(symbols_of(meeting.second.facts));
  second_names.insert(fixed.begin(), fixed.end());
  affine::Formula formula = model.holds(substitute(meeting.relation, fixed));
  const auto enter = [&](std::vector<Fact> facts, const Substitution& names) {
    for (Fact& fact : facts) {
      fact.condition = substitute(fact.condition, names);
    }
    formula &= assume(model, facts);
  };
  enter(meeting.first.facts, fixed);
  enter(meeting.second.facts, second_names);
  for (std::size_t d = 0; d < meeting.first.indices.size(); ++d) {
    const affine::Form first = model.value(substitute(meeting.first.indices[d], fixed));
    formula &= equal(first, model.value(substitute(meeting.second.indices[d], second_names)));
  }
  return formula;
}

/// Adds the symbols whose value or range comes from data, or from one of `names`.
Names spread(Names names, std::span<const Fact> facts, bool from_data) {
  for (const Fact& fact : facts) {
    const bool reads_data = from_data && !fact.condition.is_pure();
    if (!fact.symbol.empty() && (reads_data || mentions_any(fact.condition, names))) {
      names.push_back(fact.symbol);
    }
  }
  return names;
}

/// Data that both accesses see alike does not count where it cancels, as in `A[k]` and `A[k + 1]`.
bool data_chooses_elements(const Meeting& meeting) {
  const Site& first = meeting.first;
  const Site& second = meeting.second;
  const Names varying = spread(spread({}, first.facts, true), second.facts, true);
  const Names fixed = spread(spread(spread({}, meeting.shared.facts(), true), first.facts, false),
                             second.facts, false);
  for (std::size_t d = 0; d < first.indices.size(); ++d) {
    const Expr gap = first.indices[d] - second.indices[d];
    if (!gap.is_pure() || mentions_any(gap, varying) || mentions_any(simplify(gap), fixed)) {
      return true;
    }
  }
  return false;
}

/// The conditions of the branches among the facts.
std::vector<Expr> guards_of(std::span<const Fact> facts) {
  std::vector<Expr> guards;
  for (const Fact& fact : facts) {
    if (fact.symbol.empty()) {
      guards.push_back(fact.condition);
    }
  }
  return guards;
}

/// Whether data decides that the site stores, as in `if A[i] == key: B[0] = i`.
bool data_permits_store(const Site& site) {
  const Names varying = spread({}, site.facts, true);
  return site.access->kind == Access::Kind::Store &&
         std::ranges::any_of(guards_of(site.facts), [&](const Expr& guard) {
           return !guard.is_pure() || mentions_any(guard, varying);
         });
}

/// The symbols of the shared context that come from data and decide whether the access runs.
Names switches_of(const Context& shared, const Access& access) {
  const std::vector<Expr> guards = guards_of(facts_beyond(shared, access.context));
  Names switches = spread({}, shared.facts(), true);
  std::erase_if(switches, [&](const std::string& name) {
    return std::ranges::none_of(guards, [&](const Expr& guard) { return mentions(guard, name); });
  });
  return switches;
}

bool data_decides(const Meeting& meeting) {
  return data_chooses_elements(meeting) ||
         (data_permits_store(meeting.first) && data_permits_store(meeting.second)) ||
         switched_separately(meeting.shared, *meeting.first.access, *meeting.second.access);
}

/// The sizes and parameters that take part in arithmetic that the model cannot follow.
std::vector<Expr> non_affine_inputs(const Program& program, const affine::Model& model) {
  const Names inputs = input_symbols(program);
  std::vector<Expr> found;
  for (const affine::Variable& variable : model.variables()) {
    const Expr& meaning = variable.meaning;
    const bool widens = meaning.op() == Op::Cast && meaning[0].op() == Op::Symbol;
    if (variable.exact || widens || !meaning.is_pure() || meaning.type() == Type::Bool) {
      continue;
    }
    for_each(meaning, [&](const Expr& part) {
      if (part.op() == Op::Symbol && is_integer(part.type()) &&
          std::ranges::count(inputs, part.name()) > 0 && std::ranges::count(found, part) == 0) {
        found.push_back(part);
      }
    });
  }
  return found;
}

/// Gives the inputs values with nothing in common, so that a conflict is no accident of the choice.
Substitution typical_values(std::span<const Expr> inputs) {
  constexpr std::array<std::int64_t, 6> primes = {5, 7, 11, 13, 17, 19};
  Substitution values;
  for (std::size_t i = 0; i < std::min(inputs.size(), primes.size()); ++i) {
    values.emplace(inputs[i].name(), cast(inputs[i].type(), primes.at(i)));
  }
  return values;
}

std::optional<Substitution> example_with(const Meeting& meeting, const Substitution& fixed) {
  affine::Model model(meeting.shared.program());
  affine::Formula formula = to_formula(model, meeting, fixed);
  for (const auto& [name, value] : fixed) {
    formula &= model.holds(eq(symbol(name, value.type()), value));
  }
  formula &= assume_relevant(model, meeting.shared, ~NameFilter{0});
  const affine::Solution solution = solve(model, formula);
  if (solution.outcome != affine::Solution::Outcome::Found || !is_genuine(model, solution.point)) {
    return std::nullopt;
  }
  return symbols_at(model, solution.point);
}

std::optional<Substitution> find_example(const Meeting& meeting) {
  if (data_decides(meeting)) {
    return std::nullopt;
  }
  const Program& program = meeting.shared.program();
  affine::Model model(program);
  for (const Site* site : {&meeting.first, &meeting.second}) {
    for (const Expr& index : site->indices) {
      model.value(index);
    }
  }
  const std::vector<Expr> in_indices = non_affine_inputs(program, model);
  // A stride that the caller passes is data: `y[i * step]` promises that it is not 0.
  const auto is_size = [&](const Expr& input) { return affine::is_of_sizes(program, input); };
  if (!std::ranges::all_of(in_indices, is_size)) {
    return std::nullopt;
  }
  if (auto example = example_with(meeting, typical_values(in_indices))) {
    return example;
  }
  to_formula(model, meeting);
  assume_relevant(model, meeting.shared, ~NameFilter{0});
  const std::vector<Expr> anywhere = non_affine_inputs(program, model);
  return anywhere == in_indices ? std::nullopt : example_with(meeting, typical_values(anywhere));
}

std::string_view verb(const Site& site) {
  constexpr std::array<std::string_view, 5> verbs = {"read", "written", "updated", "pushed to",
                                                     "exchanged"};
  return verbs.at(static_cast<std::size_t>(site.access->kind));
}

std::string element(const Site& site, const Substitution& values) {
  std::vector<std::string> indices;
  indices.reserve(site.indices.size());
  for (const Expr& index : site.indices) {
    indices.push_back(to_string(substitute(index, values)));
  }
  const std::string& name = site.access->container();
  return indices.empty() ? name : fmt::format("{}[{}]", name, fmt::join(indices, ", "));
}

/// "written at i = 0, j = 1"
std::string event(const Site& site, const Substitution& values) {
  Names loops;
  for (const Fact& fact : site.facts) {
    if (fact.is_loop) {
      loops.push_back(fact.symbol);
    }
  }
  const std::string iteration = describe_values(values, loops);
  return fmt::format("{}{}{}", verb(site), iteration.empty() ? "" : " at ", iteration);
}

std::string describe(const Meeting& meeting, const Substitution& values) {
  Substitution second_values;
  for (const std::string& name : symbols_of(meeting.second.facts)) {
    second_values.emplace(name, substitute(primed(name), values));
  }
  Names outer = input_symbols(meeting.shared.program());
  std::ranges::move(symbols_of(meeting.shared.facts()), std::back_inserter(outer));
  const std::string setting = describe_values(values, outer);
  return fmt::format("{} is {} and {}{}", element(meeting.first, values),
                     event(meeting.first, values), event(meeting.second, second_values),
                     setting.empty() ? "" : fmt::format(" (when {})", setting));
}

} // namespace

affine::Formula to_formula(affine::Model& model, const Meeting& meeting) {
  return to_formula(model, meeting, {});
}

bool switched_separately(const Context& shared, const Access& first, const Access& second) {
  const Names one = switches_of(shared, first);
  const Names other = switches_of(shared, second);
  return !one.empty() && !other.empty() && one != other;
}

Dependence explain(const Meeting& meeting) {
  const bool blame_first = meeting.second.access->kind == Access::Kind::Read;
  const Access& culprit = *(blame_first ? meeting.first : meeting.second).access;
  const Location& where =
      culprit.memlet.location().file ? culprit.memlet.location() : culprit.node.location();
  if (const auto example = find_example(meeting)) {
    return {Dependence::Answer::Yes, describe(meeting, *example), where};
  }
  return {Dependence::Answer::Unknown,
          fmt::format("the element {} as {} may be the one {} as {}", verb(meeting.first),
                      element(meeting.first, {}), verb(meeting.second),
                      element(meeting.second, {})),
          where};
}

} // namespace weir::ir
