#include "frontend/python/operators.hpp"

#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/picking.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

Op operation(std::string_view symbol, int arity) {
  return std::ranges::find_if(
             ir::operations(),
             [&](const ir::OpInfo& info) { return info.symbol == symbol && info.arity == arity; })
      ->op;
}

bool is_array(const Value& value) {
  return value.as<Tensor>() != nullptr && !value.as<Tensor>()->is_scalar();
}

bool is_list(const Value& value) {
  return value.as<Tuple>() != nullptr || value.as<Sequence>() != nullptr ||
         value.as<Range>() != nullptr;
}

Tuple tuple_arithmetic(Builder& builder, std::string_view symbol, const Value& a, const Value& b) {
  std::vector<Value> items;
  const auto extend = [&](const Tuple& tuple) {
    builder.spend(std::max<std::size_t>(tuple.items().size(), 1));
    items.insert(items.end(), tuple.items().begin(), tuple.items().end());
  };
  const auto* left = a.as<Tuple>();
  const auto* right = b.as<Tuple>();
  if (symbol == "+" && left != nullptr && right != nullptr) {
    extend(*left);
    extend(*right);
  } else if (symbol == "*" && (left != nullptr || right != nullptr)) {
    const std::int64_t count = as_constant(builder, left != nullptr ? b : a, "a tuple's factor");
    for (std::int64_t i = 0; i < count; ++i) {
      extend(left != nullptr ? *left : *right);
    }
  } else {
    builder.fail("'{}' is not defined for a tuple or a list; write `np.array(...)`", symbol);
  }
  return Tuple(std::move(items), (left != nullptr ? left : right)->is_list());
}

/// Combines truths as a balanced tree, which stays shallow.
Expr combine(Op op, std::span<const Expr> truths) {
  if (truths.size() <= 1) {
    return truths.empty() ? ir::boolean(op == Op::And) : truths.front();
  }
  const std::size_t half = truths.size() / 2;
  return ir::apply(op, {combine(op, truths.first(half)), combine(op, truths.subspan(half))});
}

Expr are_equal(Builder& builder, const Value& a, const Value& b) {
  for (const auto* string : {a.as<Text>(), b.as<Text>()}) {
    if (string != nullptr && string->text.find_first_of("\\{") != std::string::npos) {
      builder.fail("a string with a backslash or a brace cannot be compared");
    }
  }
  builder.spend();
  if (a.as<Tensor>() != nullptr && b.as<Tensor>() != nullptr) {
    return as_truth(builder, compare(builder, "==", a, b));
  }
  if (a.as<DataType>() != nullptr && b.as<DataType>() != nullptr) {
    return ir::boolean(a.as<DataType>()->type == b.as<DataType>()->type);
  }
  const auto* left = a.as<Tuple>();
  const auto* right = b.as<Tuple>();
  if (left == nullptr || right == nullptr || left->is_list() != right->is_list() ||
      left->items().size() != right->items().size()) {
    if (a.index() != b.index() && a.as<None>() == nullptr && b.as<None>() == nullptr) {
      builder.fail("cannot compare {} with {}", describe(a), describe(b));
    }
    return ir::boolean(a == b);
  }
  std::vector<Expr> truths;
  truths.reserve(left->items().size());
  for (std::size_t i = 0; i < left->items().size(); ++i) {
    truths.push_back(are_equal(builder, left->items()[i], right->items()[i]));
  }
  return combine(Op::And, truths);
}

Expr contains(Builder& builder, const Value& collection, const Value& value) {
  if (collection.as<Tuple>() == nullptr) {
    const Value matches = compare(builder, "==", as_tensor(builder, collection), value);
    return as_truth(builder, force(builder, call_library(builder, "numpy.any", {{matches}}, {})));
  }
  std::vector<Expr> truths;
  for (const Value& item : collection.as<Tuple>()->items()) {
    truths.push_back(are_equal(builder, value, item));
  }
  return combine(Op::Or, truths);
}

Tuple slice_of_tuple(Builder& builder, const Tuple& tuple, const Slice& slice) {
  const auto count = std::ssize(tuple.items());
  const auto part = [&](const std::optional<Expr>& given, std::int64_t absent) {
    return as_constant(builder, weak(given.value_or(absent)), "a slice of a tuple");
  };
  const std::int64_t step = std::clamp(part(slice.step, 1), -count - 1, count + 1);
  if (step == 0) {
    builder.fail("the step of a slice cannot be zero");
  }
  const auto bound = [&](const std::optional<Expr>& given, bool is_low) {
    const std::int64_t index = part(given, is_low ? -count - 1 : count);
    const std::int64_t lowest = step < 0 ? -1 : 0;
    return std::clamp(index < 0 ? index + count : index, lowest, count + lowest);
  };
  const std::int64_t end = bound(slice.stop, step < 0);
  std::vector<Value> items;
  for (std::int64_t i = bound(slice.start, step > 0); step < 0 ? i > end : i < end; i += step) {
    items.push_back(*(tuple.items().begin() + i));
  }
  return Tuple(std::move(items), tuple.is_list());
}

/// A tuple of constants that is indexed at run time is a table, which the setup fills.
Tensor table_of(Builder& builder, const Tuple& tuple) {
  bool is_constant = true;
  map_tensors(builder, tuple, [&](const Tensor& item) {
    is_constant = is_constant && item.element.op() == Op::Constant && item.is_scalar();
    return item;
  });
  if (!is_constant) {
    return stack(builder, tuple);
  }
  Tensor table;
  builder.in_setup([&] {
    // The code that reads it may belong to a pass over a loop that is abandoned.
    Draft fill = builder.capture([&] { table = stack(builder, tuple); });
    builder.emit_on_demand(std::move(fill), {table.element.name()});
  });
  builder.add_constant(table.element.name());
  return table;
}

Value index_tuple(Builder& builder, const Tuple& tuple, const Value& index,
                  const std::string& name) {
  if (const auto* slice = index.as<Slice>()) {
    return slice_of_tuple(builder, tuple, *slice);
  }
  const auto count = std::ssize(tuple.items());
  if (const auto i = as_integer(builder, index, "an index").element.as_integer()) {
    if (*i < -count || *i >= count) {
      builder.fail("index {} is out of range for a tuple of {}", *i, count);
    }
    return *(tuple.items().begin() + (*i < 0 ? *i + count : *i));
  }
  if (std::ranges::any_of(tuple.items(), is_array)) {
    throw NeedsConstant(builder.location(), "an index into a tuple of arrays must be a constant");
  }
  const Tensor table = table_of(builder, tuple);
  builder.names.improve(table.element.name(), {name});
  Tensor item = std::get<Tensor>(index_into(builder, table, index, name, false));
  const bool is_weak = std::ranges::all_of(tuple.items(), [](const Value& value) {
    return value.as<Tensor>() != nullptr && value.as<Tensor>()->is_weak();
  });
  return is_weak ? weak(item.element) : item;
}

DataType array_type(Builder& builder, const DataType& type, const Value& index) {
  if (type.shape) {
    builder.fail("this type has a shape already; write `{}[N, M]`", ir::name(type.type));
  }
  Shape shape;
  for (const Value& extent : as_items(index)) {
    if (extent.as<Slice>() != nullptr) {
      builder.fail("each dimension needs a size; write `{}[N]`", ir::name(type.type));
    }
    if (shape.emplace_back(as_bound(builder, extent, "a dimension")).as_integer().value_or(0) < 0) {
      builder.fail("a dimension cannot be negative");
    }
  }
  check_rank(builder, shape.size());
  return {type.type, false, shape};
}

MapSpace map_space(Builder& builder, const Value& index) {
  MapSpace space;
  for (const Value& item : as_items(index)) {
    const auto* slice = item.as<Slice>();
    if (slice == nullptr || !slice->stop) {
      builder.fail("each range of a map needs an end; write `map[0:N]`");
    }
    space.ranges.push_back(
        make_range(builder, slice->start.value_or(0), *slice->stop, slice->step.value_or(1)));
  }
  check_rank(builder, space.ranges.size());
  return space;
}

/// A sequence is a list whose length is not known, so it is indexed as the array of its items.
Value index_sequence(Builder& builder, const Value& sequence, const Value& index,
                     const std::string& name) {
  const Tensor all = as_tensor(builder, sequence);
  const Sequence own = as_sequence(builder, sequence);
  if (const auto* slice = index.as<Slice>()) {
    const Tensor numbers{position(0, 1), Tensor::Kind::Computed, {all.shape.front()}};
    const Tensor taken = subscript(builder, numbers, {*slice}, name);
    return Sequence{taken.shape.front(),
                    Tuple({item_at(builder, own, element_at(taken, {ordinal()}))})};
  }
  const Tensor which = as_integer(builder, index, "an index");
  return item_at(builder, own, builder.pin(index_along(builder, all, 0, which, name)));
}

} // namespace

Value unary(Builder& builder, std::string_view symbol, const Value& operand) {
  if (operand.as<Tensor>() == nullptr) {
    builder.fail("'{}' is not defined for {}", symbol, describe(operand));
  }
  Tensor tensor = *operand.as<Tensor>();
  if (symbol != "+") {
    return operate(builder, operation(symbol, 1), {tensor});
  }
  tensor.kind = tensor.is_weak() ? tensor.kind : Tensor::Kind::Computed;
  return tensor;
}

Outcome binary(Builder& builder, std::string_view symbol, const Value& a, const Value& b) {
  if ((is_list(a) || is_list(b)) && !is_array(a) && !is_array(b)) {
    return tuple_arithmetic(builder, symbol, a, b);
  }
  const std::vector<Tensor> operands{as_tensor(builder, a), as_tensor(builder, b)};
  if (symbol == "@") {
    return matrix_product(builder, operands[0], operands[1]);
  }
  return operate(builder, operation(symbol, 2), operands);
}

Value compare(Builder& builder, std::string_view symbol, const Value& a, const Value& b) {
  const auto truth = [&](const Expr& holds, bool negated) {
    return weak(negated ? ir::negation(holds) : holds);
  };
  if (symbol.ends_with("in")) {
    return truth(contains(builder, b, a), symbol != "in");
  }
  if (symbol.starts_with("is")) {
    if (a.as<None>() == nullptr && b.as<None>() == nullptr) {
      builder.fail("'{}' compares only with None; write `==` or `!=`", symbol);
    }
    return truth(ir::boolean(a == b), symbol != "is");
  }
  const bool has_numbers =
      (a.as<Tensor>() != nullptr && b.as<Tensor>() != nullptr) || is_array(a) || is_array(b);
  if (!has_numbers && (symbol == "==" || symbol == "!=")) {
    return truth(are_equal(builder, a, b), symbol == "!=");
  }
  if (!has_numbers) {
    builder.fail("'{}' is not defined for {} and {}", symbol, describe(a), describe(b));
  }
  const std::vector<Tensor> operands{as_tensor(builder, a), as_tensor(builder, b)};
  if (symbol.starts_with('>')) {
    return operate(builder, symbol == ">" ? Op::Lt : Op::Le, {operands[1], operands[0]});
  }
  return operate(builder, operation(symbol, 2), operands);
}

Value index_into(Builder& builder, const Value& base, const Value& index, const std::string& name,
                 bool as_place) {
  if (is_list(base)) {
    if (as_place) {
      builder.fail("a tuple or a list cannot be changed; write `np.array(...)`");
    }
    const auto* tuple = base.as<Tuple>();
    return tuple != nullptr ? index_tuple(builder, *tuple, index, name)
                            : index_sequence(builder, base, index, name);
  }
  if (const auto* type = base.as<DataType>()) {
    return array_type(builder, *type, index);
  }
  if (base == Value(Member{"weir.map"})) {
    return map_space(builder, index);
  }
  const auto* number = base.as<Tensor>();
  if (number != nullptr && !number->is_weak() && index == Value(Tuple({}))) {
    return as_place || number->rank() > 0 ? *number : fresh(*number);
  }
  if (!is_array(base)) {
    builder.fail("{} is {}, which cannot be indexed", name, describe(base));
  }
  const std::vector<Index> indices = as_indices(builder, index);
  if (has_array(indices)) {
    const Tensor picked = pick(builder, *base.as<Tensor>(), indices, name);
    return as_place ? picked : fresh(picked);
  }
  Tensor result = subscript(builder, *base.as<Tensor>(), indices, name);
  if (!as_place && result.shape.empty() && std::ranges::count(indices, Index(Ellipsis{})) == 0) {
    result.kind = Tensor::Kind::Computed;
  }
  return result;
}

} // namespace weir::frontend
