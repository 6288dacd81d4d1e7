#include "ir/analysis/affine/locality.hpp"

#include <numeric>
#include <optional>

namespace weir::ir::affine {
namespace {

/// Disjoint sets of variables.
class Ties {
public:
  explicit Ties(std::size_t variables) : parent_(variables) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::size_t root(std::size_t variable) {
    while (parent_[variable] != variable) {
      variable = parent_[variable] = parent_[parent_[variable]];
    }
    return variable;
  }

  /// Joins the sets of the form's variables, and gives the root, if it has any.
  std::optional<std::size_t> join(const Form& form) {
    std::optional<std::size_t> first;
    for (std::size_t variable = 0; variable < form.coefficients.size(); ++variable) {
      if (form.coefficients[variable] != 0) {
        first = first.value_or(root(variable));
        parent_[root(variable)] = *first;
      }
    }
    return first;
  }

private:
  std::vector<std::size_t> parent_;
};

} // namespace

Subsystem subsystem_of(const Constraint& failed, std::span<const Constraint* const> all,
                       std::size_t variables) {
  Ties ties(variables);
  for (const Constraint* constraint : all) {
    ties.join(constraint->form);
  }
  const std::optional<std::size_t> root = ties.join(failed.form);
  Subsystem part;
  for (std::size_t variable = 0; variable < variables; ++variable) {
    if (ties.root(variable) == root) {
      part.variables.push_back(variable);
    }
  }
  for (const Constraint* constraint : all) {
    const Form& form = constraint->form;
    if (ties.join(form) != root) {
      continue;
    }
    Constraint& own = part.constraints.emplace_back(Form{{}, form.offset}, constraint->is_equality);
    for (const std::size_t variable : part.variables) {
      own.form.coefficients.push_back(
          variable < form.coefficients.size() ? form.coefficients[variable] : 0);
    }
  }
  return part;
}

} // namespace weir::ir::affine
