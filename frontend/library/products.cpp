// NumPy's products of arrays.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/contraction.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace weir::frontend {
namespace {

Outcome contracted(Builder& builder, std::vector<Factor> factors, const std::string& result) {
  auto sum = contract(builder, std::move(factors), result);
  if (auto* tensor = std::get_if<Tensor>(&sum)) {
    return tensor->rank() == 0 ? fresh(*tensor) : *tensor;
  }
  return std::get<Reduction>(std::move(sum));
}

/// Labels that no user writes.
std::string anonymous(std::size_t first, std::size_t count) {
  std::string labels;
  while (labels.size() < count) {
    labels += static_cast<char>(first + labels.size());
  }
  return labels;
}

Outcome tensor_product(Builder& builder, const Tensor& a, const Tensor& b,
                       const std::vector<std::size_t>& in_a, const std::vector<std::size_t>& in_b) {
  Factor left{a, anonymous(0, a.rank())};
  Factor right{b, anonymous(a.rank(), b.rank())};
  std::string result = left.labels + right.labels;
  for (std::size_t i = 0; i < in_a.size(); ++i) {
    Expr& own = left.tensor.shape[in_a[i]];
    Expr& other = right.tensor.shape[in_b[i]];
    own = other = agree(builder, own, other, [&] {
      return fmt::format("the shapes {} and {} differ along the axes to be summed",
                         spell(builder, a.shape), spell(builder, b.shape));
    });
    std::erase(result, left.labels[in_a[i]]);
    std::erase(result, std::exchange(right.labels[in_b[i]], left.labels[in_a[i]]));
  }
  return contracted(builder, {left, right}, result);
}

Outcome tensordot(const Call& call) {
  const Tensor a = call.tensor(0);
  const Tensor b = call.tensor(1);
  if (call.arguments[2].as<Tuple>() != nullptr) {
    const Call axes{call.builder, as_items(call.arguments[2]), {}};
    if (axes.arguments.size() != 2 ||
        axes.axes(0, a.rank()).size() != axes.axes(1, b.rank()).size()) {
      call.builder.fail("'axes' must name as many axes of the first array as of the second");
    }
    return tensor_product(call.builder, a, b, axes.axes(0, a.rank()), axes.axes(1, b.rank()));
  }
  const auto count = call.has(2) ? as_constant(call.builder, call.arguments[2], "'axes'") : 2;
  if (count < 0 || count > std::min(std::ssize(a.shape), std::ssize(b.shape))) {
    call.builder.fail("arrays of ranks {} and {} do not have {} axes to sum", a.rank(), b.rank(),
                      count);
  }
  std::vector<std::size_t> last;
  std::vector<std::size_t> first;
  while (std::ssize(first) < count) {
    last.insert(last.begin(), a.rank() - 1 - first.size());
    first.push_back(first.size());
  }
  return tensor_product(call.builder, a, b, last, first);
}

/// `dot` and `inner`, which sum over the last axis of `a` and one this far from the end of `b`.
Library::Body scalar_product(std::size_t distance) {
  return [distance](const Call& call) -> Outcome {
    const Tensor a = call.tensor(0);
    const Tensor b = call.tensor(1);
    if (a.shape.empty() || b.shape.empty()) {
      return ufunc(call.builder, Op::Mul, {fresh(a), fresh(b)});
    }
    if (b.rank() <= distance) {
      return matrix_product(call.builder, a, b);
    }
    return tensor_product(call.builder, a, b, {a.rank() - 1}, {b.rank() - distance});
  };
}

/// Writes out the ellipsis in one operand's subscripts, whose axes line up from the last.
std::string labels_of(const Builder& builder, std::string subscripts, std::size_t rank) {
  const std::string written = subscripts;
  const std::size_t dots = subscripts.find("...");
  if (dots != std::string::npos) {
    subscripts.erase(dots, 3);
  }
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (!std::ranges::all_of(subscripts, is_letter) || subscripts.size() > rank ||
      (dots == std::string::npos && subscripts.size() < rank)) {
    builder.fail("the subscripts '{}' do not fit an array of rank {}", written, rank);
  }
  std::string hidden = anonymous(0, rank - subscripts.size());
  std::ranges::reverse(hidden);
  return subscripts.insert(std::min(dots, subscripts.size()), hidden);
}

/// The labels after the arrow, or else those that appear once, in alphabetical order.
std::string result_labels(const Builder& builder, const std::vector<Factor>& factors,
                          const std::optional<std::string>& written) {
  std::string all;
  for (const Factor& factor : factors) {
    all += factor.labels;
  }
  std::size_t hidden = 0;
  std::string once;
  for (const char label : std::set<char>(all.begin(), all.end())) {
    if (label < 'A') {
      ++hidden;
    } else if (std::ranges::count(all, label) == 1) {
      once += label;
    }
  }
  const std::string subscripts = written.value_or("..." + once);
  const auto dots = static_cast<std::size_t>(std::ranges::count(subscripts, '.'));
  std::string result = labels_of(builder, subscripts, subscripts.size() - dots + hidden);
  for (const char label : result) {
    if (std::ranges::count(result, label) > 1 || all.find(label) == std::string::npos) {
      builder.fail("the result's subscript '{}' must appear once there, and in an operand", label);
    }
  }
  return result;
}

Outcome einsum(const Call& call) {
  Builder& builder = call.builder;
  std::string subscripts = call.text(0);
  std::erase(subscripts, ' ');
  std::optional<std::string> written;
  if (const std::size_t arrow = subscripts.find("->"); arrow != std::string::npos) {
    written = subscripts.substr(arrow + 2);
    subscripts.resize(arrow);
  }
  const std::vector<Value> operands = as_items(call.arguments[1]);
  if (std::ranges::count(subscripts, ',') + 1 != std::ssize(operands)) {
    builder.fail("the subscripts '{}' are not for {} operands", subscripts, operands.size());
  }
  std::vector<Factor> factors;
  for (const Value& operand : operands) {
    const std::size_t comma = subscripts.find(',');
    Tensor tensor = as_tensor(builder, operand);
    if (const auto type = call.type(2)) {
      tensor = astype(builder, tensor, *type);
    }
    factors.push_back({tensor, labels_of(builder, subscripts.substr(0, comma), tensor.rank())});
    subscripts.erase(0, comma + 1);
  }
  return contracted(builder, factors, result_labels(builder, factors, written));
}

} // namespace

void add_products(Library& library) {
  library.add("numpy.matmul", "x1 x2", [](const Call& call) {
    return matrix_product(call.builder, call.tensor(0), call.tensor(1));
  });
  library.add("numpy.dot", "a b", scalar_product(2));
  library.add("numpy.inner", "a b", scalar_product(1));
  library.add("numpy.tensordot", "a b axes?", tensordot);
  library.add("numpy.einsum", "subscripts operands... * dtype? optimize?", einsum);
}

} // namespace weir::frontend
