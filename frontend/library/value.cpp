#include "frontend/library/value.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

// An index stays a formula for longer than other numbers, since the analyses can then read it.
constexpr std::size_t largest_index_formula = 64;
constexpr std::size_t largest_number_formula = 16;

using TensorRule = std::function<Tensor(const Tensor&)>;

Value map_nested(Builder& builder, const Value& value, const TensorRule& rule, std::size_t depth) {
  if (const auto* tensor = value.as<Tensor>()) {
    return rule(*tensor);
  }
  if (const auto* method = value.as<Member>(); method != nullptr && method->self) {
    return Member{method->path, rule(*method->self)};
  }
  const auto* tuple = value.as<Tuple>();
  if (tuple == nullptr) {
    return value;
  }
  if (depth > ir::limits::nesting) {
    builder.fail("nesting exceeds the limit of {}", ir::limits::nesting);
  }
  std::vector<Value> items;
  for (const Value& item : tuple->items()) {
    builder.spend(item.as<Tuple>() != nullptr ? 1 : 0);
    items.push_back(map_nested(builder, item, rule, depth + 1));
  }
  return Tuple(std::move(items), tuple->is_list());
}

struct Entry {
  std::vector<Expr> indices;
  Tensor value;
};

/// Lists the tensors in nested tuples, and returns the shape of the whole.
Shape collect(Builder& builder, const Value& value, const std::vector<Expr>& indices,
              std::vector<Entry>& entries) {
  builder.spend(value.as<Tuple>() != nullptr ? 1 : 0);
  check_rank(builder, indices.size());
  const auto* tuple = value.as<Tuple>();
  if (tuple == nullptr) {
    return entries.emplace_back(Entry{indices, as_tensor(builder, value)}).value.shape;
  }
  Shape shape{0};
  std::vector<Expr> deeper = indices;
  deeper.emplace_back(0);
  for (const Value& item : tuple->items()) {
    Shape own = collect(builder, item, deeper, entries);
    own.insert(own.begin(), std::ssize(tuple->items()));
    const auto message = [] { return "the items of an array must all have the same shape"; };
    if (deeper.back() != 0 && own.size() != shape.size()) {
      builder.fail("{}", message());
    }
    for (std::size_t axis = 0; deeper.back() != 0 && axis < own.size(); ++axis) {
      own[axis] = agree(builder, shape[axis], own[axis], message);
    }
    shape = std::move(own);
    deeper.back() = deeper.back() + 1;
  }
  return shape;
}

/// The items of a range or a sequence, as rows.
Tensor rows_of(Builder& builder, const Value& iterable) {
  const Sequence sequence = as_sequence(builder, iterable);
  const auto* item = sequence.pattern.items().front().as<Tensor>();
  if (item == nullptr) {
    builder.fail("only a sequence of numbers or of arrays makes an array");
  }
  Shape shape = item->shape;
  shape.insert(shape.begin(), builder.simplify(ir::maximum(sequence.count, 0)));
  check_rank(builder, shape.size());
  return {ir::substitute(item->element, {{ordinal().name(), position(0, shape.size())}}),
          Tensor::Kind::Computed, shape};
}

Index as_index(Builder& builder, const Value& value) {
  if (const auto* slice = value.as<Slice>()) {
    return *slice;
  }
  if (value.as<None>() != nullptr || value.as<Ellipsis>() != nullptr) {
    return value.as<None>() != nullptr ? Index(None{}) : Ellipsis{};
  }
  const bool is_empty = value.as<Tuple>() != nullptr && value.as<Tuple>()->items().empty();
  Tensor index = is_empty ? stack(builder, Tuple({}), Type::Int64) : as_tensor(builder, value);
  if (index.rank() == 0) {
    return as_integer(builder, index, "an index");
  }
  if (category(index) > Category::Integer) {
    builder.fail("an array of indices must hold integers or bools, but this has type {}; write "
                 "`.astype(int)`",
                 ir::name(index.type()));
  }
  return index;
}

} // namespace

Tuple::Tuple(std::vector<Value> items, bool is_list)
    : items_(std::make_shared<const std::vector<Value>>(std::move(items))), is_list_(is_list) {}

bool Tuple::operator==(const Tuple& other) const {
  return is_list_ == other.is_list_ && (items_ == other.items_ || items() == other.items());
}

Value force(Builder& builder, Outcome outcome, const Hint& hint) {
  if (const auto* reduction = std::get_if<Reduction>(&outcome)) {
    return materialise(builder, *reduction, hint);
  }
  return std::get<Value>(std::move(outcome));
}

std::string describe(const Value& value) {
  return std::visit<std::string>(
      ir::Overloaded{
          [](const Tensor& tensor) {
            return fmt::format("{} of type {}", tensor.is_scalar() ? "a number" : "an array",
                               ir::name(tensor.type()));
          },
          [](const Member& member) { return member.path; },
          [](const None&) { return "None"; },
          [](const Ellipsis&) { return "'...'"; },
          [](const Slice&) { return "a slice"; },
          [](const Tuple& tuple) { return tuple.is_list() ? "a list" : "a tuple"; },
          [](const Text&) { return "a string"; },
          [](const DataType&) { return "a type"; },
          [](const SizeName&) { return "a symbol that has no name yet"; },
          [](const Closure&) { return "a function"; },
          [](const Range&) { return "a range"; },
          [](const MapSpace&) { return "a map"; },
          [](const Sequence&) { return "an iterator"; },
          [](const Unusable&) { return "a value of no one kind"; },
      },
      static_cast<const ValueKinds&>(value));
}

Value map_tensors(Builder& builder, const Value& value, const TensorRule& rule) {
  return map_nested(builder, value, rule, 0);
}

std::optional<Tensor> forwardable(const Tensor& number) {
  if (!number.is_scalar() || !number.element.is_pure()) {
    return std::nullopt;
  }
  Tensor result = number;
  result.element = number.type() == Type::Int64 ? ir::simplify(number.element) : number.element;
  const bool is_index = category(number.type()) <= Category::Integer;
  const bool small =
      result.element.size() <= (is_index ? largest_index_formula : largest_number_formula);
  const bool cheap =
      is_cheap(result.element) || (is_index && Builder::is_known_to_caller(result.element));
  return small && cheap ? std::optional(result) : std::nullopt;
}

Value settle(Builder& builder, const Value& value, const Hint& hint) {
  return map_tensors(builder, value, [&](const Tensor& tensor) {
    if (tensor.is_view()) {
      if (const Storage* whole = whole_container(builder, tensor)) {
        builder.names.improve(whole->container.name, hint);
      }
      return tensor;
    }
    const auto formula = forwardable(tensor);
    return formula ? *formula : materialise(builder, tensor, hint);
  });
}

Tensor as_tensor(Builder& builder, const Value& value) {
  if (const auto* tuple = value.as<Tuple>()) {
    return stack(builder, *tuple);
  }
  if (value.as<Range>() != nullptr || value.as<Sequence>() != nullptr) {
    return rows_of(builder, value);
  }
  if (value.as<Tensor>() == nullptr) {
    builder.fail("expected a number or an array, but this is {}", describe(value));
  }
  return *value.as<Tensor>();
}

Tensor stack(Builder& builder, const Tuple& tuple, std::optional<Type> type) {
  std::vector<Entry> entries;
  const Shape shape = collect(builder, tuple, {}, entries);
  check_rank(builder, shape.size());
  Type widest = entries.empty() ? Type::Float64 : Type::Bool;
  for (const Entry& entry : entries) {
    widest = ir::promote(widest, entry.value.type());
  }
  const Tensor blank{ir::constant(0, type.value_or(widest)), Tensor::Kind::Blank, shape, {}, true};
  Tensor array = materialise(builder, blank, {"array"});
  for (auto& [indices, value] : entries) {
    std::ranges::move(positions(value.rank()), std::back_inserter(indices));
    emit_store(builder, {element_at(array, indices), array.kind, value.shape},
               adopt(builder, value, array.type()), "array");
  }
  return array;
}

Tensor as_integer(const Builder& builder, const Value& value, std::string_view what) {
  const auto* tensor = value.as<Tensor>();
  if (tensor == nullptr || tensor->rank() > 0 || category(*tensor) != Category::Integer) {
    const bool is_float = tensor != nullptr && ir::is_float(tensor->type());
    builder.fail("{} must be an integer, but this is {}{}", what, describe(value),
                 is_float ? "; write `//` or `int(...)`" : "");
  }
  return *tensor;
}

Expr as_bound(Builder& builder, const Value& value, std::string_view what) {
  Tensor bound = as_integer(builder, value, what);
  if (bound.type() == Type::UInt64 && !bound.is_weak()) { // a large one must not turn negative
    bound.element = ir::minimum(bound.element, ir::cast(Type::UInt64, INT64_MAX));
  }
  return builder.pin(adopt(builder, bound, Type::Int64));
}

std::optional<Expr> as_slice_part(Builder& builder, const Value& value) {
  if (value.as<None>() != nullptr) {
    return std::nullopt;
  }
  return as_bound(builder, value, "a bound of a slice");
}

std::int64_t as_constant(const Builder& builder, const Value& value, std::string_view what) {
  const auto number = as_integer(builder, value, what).element.as_integer();
  if (!number) {
    throw NeedsConstant(builder.location(), fmt::format("{} must be a constant", what));
  }
  return *number;
}

Expr as_extent(Builder& builder, const Value& value) {
  Expr extent = as_bound(builder, value, "a dimension");
  if (builder.prove(ir::le(0, extent))) {
    return extent;
  }
  builder.check(ir::le(0, extent),
                fmt::format("the dimension {} is negative", builder.names.spell(extent)));
  return builder.prove(ir::le(0, extent)) ? extent : ir::maximum(extent, 0);
}

Shape as_shape(Builder& builder, const Value& value) {
  const bool is_array = value.as<Tensor>() != nullptr && value.as<Tensor>()->rank() == 1;
  Shape shape;
  for (const Value& item :
       is_array ? known_items(builder, value).value_or(as_items(value)) : as_items(value)) {
    shape.push_back(as_extent(builder, item));
    check_rank(builder, shape.size());
  }
  return shape;
}

std::vector<Index> as_indices(Builder& builder, const Value& value) {
  const bool is_list = value.as<Tuple>() != nullptr && value.as<Tuple>()->is_list();
  std::vector<Index> indices;
  for (const Value& item : is_list ? std::vector<Value>(1, value) : as_items(value)) {
    indices.push_back(as_index(builder, item));
  }
  return indices;
}

Expr as_truth(const Builder& builder, const Value& value) {
  if (const auto* tensor = value.as<Tensor>()) {
    if (element_count(tensor->shape) != 1) {
      builder.fail("the truth of an array is ambiguous; write `np.any(...)`, `np.all(...)` or "
                   "`np.where(...)`");
    }
    return convert(builder, {broadcast_element(*tensor)}, Type::Bool);
  }
  if (const auto* tuple = value.as<Tuple>()) {
    return ir::boolean(!tuple->items().empty());
  }
  if (value.as<None>() == nullptr && value.as<Closure>() == nullptr) {
    builder.fail("{} cannot be a condition", describe(value));
  }
  return ir::boolean(value.as<None>() == nullptr);
}

std::vector<Value> as_items(const Value& value) {
  const auto* tuple = value.as<Tuple>();
  return tuple != nullptr ? tuple->items() : std::vector<Value>(1, value);
}

std::optional<std::vector<Value>> known_items(Builder& builder, const Value& iterable) {
  if (const auto* tuple = iterable.as<Tuple>()) {
    return tuple->items();
  }
  const Sequence sequence = as_sequence(builder, iterable);
  const auto count = sequence.count.as_integer();
  if (!count) {
    return std::nullopt;
  }
  std::vector<Value> items;
  while (std::ssize(items) < *count) {
    builder.spend();
    items.push_back(item_at(builder, sequence, std::ssize(items)));
  }
  return items;
}

Range make_range(Builder& builder, const Expr& begin, const Expr& end, const Expr& step) {
  builder.check(ir::ne(step, 0), "the step of a range cannot be zero");
  return {begin, end, step};
}

Expr ordinal() {
  return ir::symbol("the ordinal");
}

Sequence as_sequence(Builder& builder, const Value& value) {
  if (const auto* sequence = value.as<Sequence>()) {
    return *sequence;
  }
  if (const auto* range = value.as<Range>()) {
    return {ir::simplify(range_length(range->begin, range->end, range->step)),
            Tuple({weak(range->begin + range->step * ordinal())})};
  }
  const auto* tensor = value.as<Tensor>();
  if (value.as<Tuple>() == nullptr && (tensor == nullptr || tensor->shape.empty())) {
    builder.fail("cannot iterate over {}", describe(value));
  }
  const Tensor array = as_tensor(builder, settle(builder, as_tensor(builder, value), {}));
  std::vector<Expr> indices = positions(array.rank());
  indices.front() = ordinal();
  const Tensor row{element_at(array, indices),
                   array.rank() > 1 ? array.kind : Tensor::Kind::Computed,
                   {array.shape.begin() + 1, array.shape.end()}};
  return {array.shape.front(), Tuple({row})};
}

Value item_at(Builder& builder, const Sequence& sequence, const Expr& index) {
  if (sequence.is_nested) {
    builder.fail("lists in a list of unknown length can only make an array; write `np.array(...)`");
  }
  return map_tensors(builder, sequence.pattern.items().front(), [&](Tensor tensor) {
    tensor.element = ir::substitute(tensor.element, {{ordinal().name(), index}});
    return tensor;
  });
}

} // namespace weir::frontend
