#include "frontend/arrays/contraction.hpp"

#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

bool has(const std::string& labels, char label) {
  return labels.find(label) != std::string::npos;
}

/// The labels, and then the other ones that the factors have.
std::string with_labels_of(std::string labels, const std::vector<Factor>& factors) {
  for (const Factor& factor : factors) {
    std::ranges::copy_if(factor.labels, std::back_inserter(labels),
                         [&](char label) { return !has(labels, label); });
  }
  return labels;
}

/// The factor with one axis for each label, of extent 1 where it has no such axis.
Tensor aligned(Builder& builder, const Factor& factor, const std::string& labels) {
  Shape shape(labels.size(), 1);
  std::vector<Expr> indices;
  for (const char label : factor.labels) {
    const Expr& own = factor.tensor.shape[indices.size()];
    const std::size_t axis = labels.find(label);
    const bool is_diagonal = factor.labels.find(label) < indices.size();
    shape[axis] = !is_diagonal ? own : agree(builder, shape[axis], own, [&] {
      return fmt::format("the axes of a diagonal must have one extent, but the shape is {}",
                         spell(builder, factor.tensor.shape));
    });
    indices.push_back(position(axis, labels.size()));
  }
  return reindexed(factor.tensor, indices, shape);
}

Tensor terms_of(Builder& builder, const std::vector<Factor>& factors, const std::string& result) {
  const std::string labels = with_labels_of(result, factors);
  check_rank(builder, labels.size());
  std::optional<Tensor> terms;
  for (Factor factor : factors) {
    if (!factor.tensor.is_view() && !factor.labels.empty() &&
        factor.labels.size() < labels.size()) {
      factor.tensor = materialise(builder, factor.tensor, {});
    }
    const Tensor next = aligned(builder, factor, labels);
    terms = terms ? ufunc(builder, Op::Mul, {*terms, next}) : next;
  }
  return terms.value_or(weak(1));
}

/// Replaces two factors by their contraction, if that leaves fewer loops around the others. Of such
/// pairs it takes the one whose result has the fewest axes.
bool contract_a_pair(Builder& builder, std::vector<Factor>& factors, const std::string& result) {
  struct Choice {
    std::vector<Factor> pair;
    std::vector<Factor> others;
    std::string kept;
  };
  std::optional<Choice> best;
  for (auto a = factors.begin(); a != factors.end(); ++a) {
    for (auto b = a + 1; b != factors.end(); ++b) {
      Choice choice{{*a, *b}, {factors.begin(), a}, with_labels_of("", {*a, *b})};
      choice.others.insert(choice.others.end(), a + 1, b);
      choice.others.insert(choice.others.end(), b + 1, factors.end());
      const std::string needed = with_labels_of(result, choice.others);
      if (std::erase_if(choice.kept, [&](char label) { return !has(needed, label); }) > 0 &&
          (!best || choice.kept.size() < best->kept.size())) {
        best = std::move(choice);
      }
    }
  }
  if (best) {
    const Reduction sum =
        sum_of_terms(terms_of(builder, best->pair, best->kept), best->kept.size());
    factors = std::move(best->others);
    factors.push_back({materialise(builder, sum, {}), best->kept});
  }
  return best.has_value();
}

} // namespace

std::variant<Tensor, Reduction> contract(Builder& builder, std::vector<Factor> factors,
                                         const std::string& result) {
  Type type = Type::Bool;
  for (const Factor& factor : factors) {
    type = ir::promote(type, factor.tensor.type());
  }
  // Partial sums have the type of the whole.
  for (Factor& factor : factors) {
    if (factor.tensor.type() != type && (factors.size() > 2 || factor.tensor.is_weak())) {
      factor.tensor = astype(builder, factor.tensor, type);
    }
  }
  while (factors.size() > 2 && contract_a_pair(builder, factors, result)) {
  }
  Tensor terms = terms_of(builder, factors, result);
  if (terms.rank() > result.size()) {
    return sum_of_terms(terms, result.size());
  }
  return factors.size() > 1 ? fresh(terms) : terms;
}

} // namespace weir::frontend
