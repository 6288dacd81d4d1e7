#include "ir/analysis/affine/solver.hpp"

#include "ir/analysis/affine/locality.hpp"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <limits>
#include <ranges>

namespace weir::ir::affine {
namespace {

// An isl function that fails, or is given null, returns null. So a chain of calls needs one check,
// at its end.

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};
template <class T, auto release>
using Owner = std::unique_ptr<T, Release<release>>;
using IslContext = Owner<isl_ctx, isl_ctx_free>;
using BasicSet = Owner<isl_basic_set, isl_basic_set_free>;
using Set = Owner<isl_set, isl_set_free>;
using Value = Owner<isl_val, isl_val_free>;
using Aff = Owner<isl_aff, isl_aff_free>;

constexpr unsigned long max_operations = 400'000;

/// Thrown when isl runs out of operations, or a number does not fit.
struct GaveUp {};

int count(isl_size size) {
  if (size < 0) {
    throw GaveUp{};
  }
  return size;
}

bool truth(isl_bool answer) {
  return count(answer) != 0;
}

std::int64_t to_integer(isl_val* taken) {
  const Value value(taken);
  constexpr std::int64_t limit = std::numeric_limits<std::int64_t>::max();
  if (!truth(isl_val_is_int(value.get())) || isl_val_cmp_si(value.get(), limit) > 0 ||
      isl_val_cmp_si(value.get(), -limit) < 0) {
    throw GaveUp{};
  }
  return isl_val_get_num_si(value.get());
}

using Constraints = std::vector<const Constraint*>;
using Choices = std::vector<const Formula::Choice*>;

void gather(const Formula& formula, Constraints& constraints, Choices& choices) {
  for (const Constraint& constraint : formula.constraints) {
    constraints.push_back(&constraint);
  }
  for (const Formula::Choice& choice : formula.choices) {
    choices.push_back(&choice);
  }
}

/// The space of one query: a dimension for each variable of the model.
class Space {
public:
  explicit Space(const Model& model)
      : context_(isl_ctx_alloc()), size_(static_cast<unsigned>(model.variables().size())) {
    isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(context_.get(), max_operations);
  }

  isl_basic_set* convex(const Constraints& constraints) const { return convex(constraints, size_); }

  isl_set* set(const Formula& formula) const {
    Constraints constraints;
    Choices choices;
    gather(formula, constraints, choices);
    isl_set* all = isl_set_from_basic_set(convex(constraints));
    for (const Formula::Choice* choice : choices) {
      isl_set* some = isl_set_empty(isl_set_get_space(all));
      for (const Formula& alternative : *choice) {
        some = isl_set_union(some, set(alternative));
      }
      all = isl_set_coalesce(isl_set_intersect(all, some));
    }
    return all;
  }

  /// A solution, which keeps what it can of an earlier point. Most sizes and loops have nothing to
  /// do with each other, and isl's time grows steeply with the number of variables.
  std::optional<Point> sample(const Constraints& constraints, Point point) const {
    for (const Constraint* constraint : std::views::reverse(constraints)) {
      if (!holds_at(*constraint, point) &&
          !solve_into(point, subsystem_of(*constraint, constraints, size_))) {
        return std::nullopt;
      }
    }
    return point;
  }

private:
  bool solve_into(Point& point, const Subsystem& part) const {
    Constraints constraints;
    for (const Constraint& constraint : part.constraints) {
      constraints.push_back(&constraint);
    }
    const Owner<isl_point, isl_point_free> found(isl_basic_set_sample_point(
        convex(constraints, static_cast<unsigned>(part.variables.size()))));
    if (truth(isl_point_is_void(found.get()))) {
      return false;
    }
    for (int v = 0; v < std::ssize(part.variables); ++v) {
      point[part.variables[v]] =
          to_integer(isl_point_get_coordinate_val(found.get(), isl_dim_set, v));
    }
    return true;
  }

  isl_basic_set* convex(const Constraints& constraints, unsigned size) const {
    return isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(context_.get(), 0, size), matrix(constraints, size, true),
        matrix(constraints, size, false), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
  }

  isl_val* number(std::int64_t value) const { return isl_val_int_from_si(context_.get(), value); }

  isl_mat* matrix(const Constraints& constraints, unsigned size, bool equalities) const {
    const auto wanted = [&](const Constraint* row) { return row->is_equality == equalities; };
    const auto rows = static_cast<unsigned>(std::ranges::count_if(constraints, wanted));
    isl_mat* result = isl_mat_add_zero_rows(isl_mat_alloc(context_.get(), 0, size + 1), rows);
    int row = 0;
    const auto put = [&](int column, std::int64_t value) {
      result = value == 0 ? result : isl_mat_set_element_val(result, row, column, number(value));
    };
    for (const Constraint* constraint : constraints) {
      if (wanted(constraint)) {
        put(0, constraint->form.offset);
        for (int v = 0; v < std::ssize(constraint->form.coefficients); ++v) {
          put(v + 1, constraint->form.coefficients[v]);
        }
        ++row;
      }
    }
    return result;
  }

  IslContext context_;
  unsigned size_;
};

/// Splits on a choice only when a sample violates it. Most never matter to a query, and multiplying
/// them all out would take exponential time.
///
/// If there is no point, `blamed` gains the choices that it took to show that. Where those refute
/// the constraints without the first alternative of a choice, its others need not be tried.
std::optional<Point> search(const Space& space, const Constraints& constraints, Choices choices,
                            const Point& earlier, Choices* blamed) {
  std::optional<Point> point = space.sample(constraints, earlier);
  if (!point) {
    return std::nullopt;
  }
  const auto violated =
      std::ranges::find_if(choices, [&](const auto* choice) { return !holds_at(*choice, *point); });
  if (violated == choices.end()) {
    return point;
  }
  const Formula::Choice& alternatives = **violated;
  choices.erase(violated);
  Choices needed;
  bool matters = true;
  for (std::size_t tried = 0; tried < alternatives.size() && matters; ++tried) {
    Constraints more_constraints = constraints;
    Choices more_choices = choices;
    gather(alternatives[tried], more_constraints, more_choices);
    if (auto found = search(space, more_constraints, std::move(more_choices), *point,
                            blamed != nullptr ? &needed : nullptr)) {
      return found;
    }
    if (tried == 0 && !needed.empty()) {
      Choices suspects = choices;
      std::erase_if(suspects,
                    [&](const auto* other) { return !std::ranges::count(needed, other); });
      matters = search(space, constraints, std::move(suspects), *point, nullptr).has_value();
    }
  }
  if (blamed != nullptr) {
    blamed->insert(blamed->end(), needed.begin(), needed.end());
    if (matters) {
      blamed->push_back(&alternatives);
    }
  }
  return std::nullopt;
}

/// The numerator of an affine function, and its denominator.
std::pair<Expr, std::int64_t> fraction(const Model& model, const Aff& rational) {
  const std::int64_t denominator = to_integer(isl_aff_get_denominator_val(rational.get()));
  const Aff aff(
      isl_aff_scale_val(isl_aff_copy(rational.get()), isl_aff_get_denominator_val(rational.get())));
  Expr sum = to_integer(isl_aff_get_constant_val(aff.get()));
  for (int v = 0; v < std::ssize(model.variables()); ++v) {
    if (const auto scale = to_integer(isl_aff_get_coefficient_val(aff.get(), isl_dim_in, v))) {
      sum = sum + scale * cast(Type::Int64, model.variables()[v].meaning);
    }
  }
  for (int d = 0; d < count(isl_aff_dim(aff.get(), isl_dim_div)); ++d) {
    if (const auto scale = to_integer(isl_aff_get_coefficient_val(aff.get(), isl_dim_div, d))) {
      const auto [dividend, divisor] = fraction(model, Aff(isl_aff_get_div(aff.get(), d)));
      sum = sum + scale * floor_div(to_expr(linear(dividend)), divisor);
    }
  }
  return {sum, denominator};
}

Piece to_piece(const Model& model, const BasicSet& set) {
  const Owner<isl_constraint_list, isl_constraint_list_free> list(
      isl_basic_set_get_constraint_list(set.get()));
  Piece piece;
  for (int i = 0; i < count(isl_constraint_list_size(list.get())); ++i) {
    const Owner<isl_constraint, isl_constraint_free> constraint(
        isl_constraint_list_get_at(list.get(), i));
    if (!truth(isl_constraint_is_div_constraint(constraint.get()))) {
      const Expr value = fraction(model, Aff(isl_constraint_get_aff(constraint.get()))).first;
      piece.push_back({linear(value), truth(isl_constraint_is_equality(constraint.get()))});
    }
  }
  return piece;
}

Shadow to_shadow(const Model& model, const Set& set) {
  const Owner<isl_basic_set_list, isl_basic_set_list_free> list(
      isl_set_get_basic_set_list(set.get()));
  Shadow shadow;
  for (int i = 0; i < count(isl_basic_set_list_size(list.get())); ++i) {
    shadow.push_back(to_piece(model, BasicSet(isl_basic_set_list_get_at(list.get(), i))));
  }
  return shadow;
}

std::optional<Shadow> project(const Model& model, Formula formula,
                              std::span<const std::string> hidden, bool exactly) {
  std::vector<unsigned> eliminated;
  Constraints given;
  Choices unused;
  for (unsigned v = 0; v < model.variables().size(); ++v) {
    const Variable& variable = model.variables()[v];
    const auto in_meaning = [&](const auto& name) { return mentions(variable.meaning, name); };
    if (variable.meaning.is_pure() && std::ranges::none_of(hidden, in_meaning)) {
      gather(variable.definition, given, unused);
      continue;
    }
    eliminated.push_back(v);
    if (variable.exact) {
      formula &= variable.definition;
    } else if (exactly) {
      return std::nullopt;
    }
  }
  const Space space(model);
  isl_set* shadow = space.set(formula);
  for (const unsigned v : eliminated) {
    shadow = isl_set_eliminate(shadow, isl_dim_set, v, 1);
  }
  shadow = exactly ? isl_set_gist_basic_set(isl_set_compute_divs(shadow), space.convex(given))
                   : isl_set_remove_divs(shadow);
  try {
    return to_shadow(
        model, Set(isl_set_compute_divs(isl_set_coalesce(isl_set_remove_redundancies(shadow)))));
  } catch (const GaveUp&) {
    return std::nullopt;
  }
}

} // namespace

Solution solve(const Model& model, const Formula& formula) {
  Constraints constraints;
  Choices choices;
  for (const Variable& variable : model.variables()) { // first, since most answers turn on these
    gather(variable.definition, constraints, choices);
  }
  gather(formula, constraints, choices);
  try {
    Choices blamed;
    auto point = search(Space(model), constraints, std::move(choices),
                        Point(model.variables().size()), &blamed);
    return point ? Solution{Solution::Outcome::Found, *std::move(point)} : Solution{};
  } catch (const GaveUp&) {
    return {.outcome = Solution::Outcome::GaveUp};
  }
}

std::optional<Shadow> exact_shadow(const Model& model, const Formula& formula,
                                   std::span<const std::string> hidden) {
  return project(model, formula, hidden, true);
}

std::optional<Shadow> convex_shadow(const Model& model, const Formula& formula,
                                    std::span<const std::string> hidden) {
  return project(model, formula, hidden, false);
}

} // namespace weir::ir::affine
