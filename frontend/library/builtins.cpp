// Python's built-in functions, other than those that iterate.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// Unlike NumPy's, it takes a Python integer that the other operand's type does not hold.
Tensor extreme_of_two(Builder& builder, Op op, std::vector<Tensor> operands) {
  if (operands[0].rank() + operands[1].rank() > 0) {
    builder.fail("{} compares numbers; for arrays write `np.{}`", op == Op::Min ? "min" : "max",
                 ir::info(op).name);
  }
  const Type type = holding_type(operands);
  const bool narrows =
      ir::is_integer(type) && !all_weak(operands) &&
      std::ranges::any_of(operands, [&](const Tensor& operand) {
        return operand.is_weak() && !exact_integer(operand) && operand.type() != type;
      });
  const Type wide = narrows && type != Type::UInt64 ? Type::Int64 : type;
  const auto kind = all_weak(operands) ? Tensor::Kind::Weak : Tensor::Kind::Computed;
  for (Tensor& operand : operands) {
    operand = {convert(builder, operand, wide), kind};
  }
  Tensor result = operate(builder, op, std::move(operands));
  result.element = ir::cast(type, result.element);
  return result;
}

bool has_python_numbers(const Value& iterable) {
  const auto* sequence = iterable.as<Sequence>();
  const auto* item = sequence != nullptr ? sequence->pattern.items().front().as<Tensor>() : nullptr;
  return iterable.as<Range>() != nullptr || (item != nullptr && item->is_weak());
}

/// Python's own reductions go along the first axis.
Outcome along_first_axis(const Call& call, const std::string& name, const Value& iterable) {
  const Tensor array = as_tensor(call.builder, iterable);
  if (array.rank() == 0 || (array.rank() > 1 && name != "sum")) {
    call.builder.fail("{0} takes a sequence of numbers; for a whole array write `np.{0}`", name);
  }
  // 0 + x keeps the type of x.
  const DataType type{array.type() == Type::Bool ? Type::Int64 : array.type()};
  Outcome result =
      call.numpy(name, name == "sum" ? Arguments{{array, weak(0), type}} : Arguments{{array}});
  if (has_python_numbers(iterable)) {
    return weak(as_tensor(call.builder, force(call.builder, result)).element);
  }
  return result;
}

Library::Body extreme(Op op, const std::string& name) {
  return [=](const Call& call) -> Outcome {
    std::vector<Value> items = as_items(call.arguments[0]);
    if (items.size() == 1 && items[0].as<Tuple>() == nullptr) {
      return along_first_axis(call, name, items[0]);
    }
    items = items.size() == 1 ? as_items(items[0]) : items;
    if (items.empty()) {
      call.builder.fail("{} needs at least one value", name);
    }
    Tensor result = as_tensor(call.builder, items[0]);
    for (auto item = items.begin() + 1; item != items.end(); ++item) {
      result = extreme_of_two(call.builder, op, {result, as_tensor(call.builder, *item)});
    }
    return result;
  };
}

Outcome sum(const Call& call) {
  Builder& builder = call.builder;
  Tensor total = call.has(1) ? call.tensor(1) : weak(0);
  if (const auto* tuple = call.arguments[0].as<Tuple>()) {
    for (const Value& item : tuple->items()) {
      total = operate(builder, Op::Add, {total, as_tensor(builder, item)});
    }
    return total;
  }
  Outcome rest = along_first_axis(call, "sum", call.arguments[0]);
  return call.has(1) ? operate(builder, Op::Add, {total, as_tensor(builder, force(builder, rest))})
                     : rest;
}

Outcome round_number(const Call& call) {
  const Tensor x = call.tensor(0);
  if (x.rank() > 0) {
    call.builder.fail("round takes a number; for an array write `np.round`");
  }
  const Tensor rounded =
      as_tensor(call.builder, force(call.builder, call.numpy("round", {call.arguments})));
  if (!call.has(1)) {
    return weak(convert(call.builder, rounded, Type::Int64));
  }
  return x.is_weak() ? weak(rounded.element) : rounded;
}

Outcome length(const Call& call) {
  const Value& value = call.arguments[0];
  if (const auto* tuple = value.as<Tuple>()) {
    return weak(std::ssize(tuple->items()));
  }
  if (const auto* tensor = value.as<Tensor>(); tensor != nullptr && tensor->rank() > 0) {
    return weak(tensor->shape.front());
  }
  if (value.as<Tensor>() != nullptr && is_stream(call.builder, *value.as<Tensor>())) {
    call.builder.fail("a stream has no length; `drain` returns the number of its values");
  }
  if (value.as<Range>() == nullptr && value.as<Sequence>() == nullptr) {
    call.builder.fail("{} has no length", describe(value));
  }
  return weak(ir::maximum(as_sequence(call.builder, value).count, 0));
}

Outcome make_slice(const Call& call) {
  std::vector<Value> parts = as_items(call.arguments[0]);
  if (parts.empty() || parts.size() > 3) {
    call.builder.fail("slice takes 1 to 3 arguments, but is given {}", parts.size());
  }
  if (parts.size() == 1) {
    parts.insert(parts.begin(), None{});
  }
  parts.resize(3);
  const auto part = [&](std::size_t i) { return as_slice_part(call.builder, parts[i]); };
  return Slice{part(0), part(1), part(2)};
}

bool is_instance(const Builder& builder, const Value& value, const Value& kind) {
  const auto* tensor = value.as<Tensor>();
  if (const auto* type = kind.as<DataType>()) {
    // Of NumPy's numbers, only the widest floats are also Python's.
    const bool is_python =
        tensor != nullptr && (tensor->is_weak() || tensor->type() == Type::Float64 ||
                              tensor->type() == Type::Complex128);
    const bool as_int = is_python && tensor->type() == Type::Bool && type->type == Type::Int64;
    return tensor != nullptr && tensor->is_scalar() && (tensor->type() == type->type || as_int) &&
           (type->weak ? is_python : !tensor->is_weak());
  }
  const std::string path = kind.as<Member>() != nullptr ? kind.as<Member>()->path : "";
  if (path == "builtins.tuple" || path == "builtins.list") {
    return value.as<Tuple>() != nullptr &&
           value.as<Tuple>()->is_list() == (path == "builtins.list");
  }
  if (path == "builtins.str") {
    return value.as<Text>() != nullptr;
  }
  if (path != "numpy.ndarray") {
    builder.fail(
        "isinstance takes a type of number, str, tuple, list or np.ndarray, but this is {}",
        describe(kind));
  }
  return tensor != nullptr && !tensor->is_scalar();
}

Outcome isinstance(const Call& call) {
  return weak(ir::boolean(std::ranges::any_of(as_items(call.arguments[1]), [&](const Value& kind) {
    return is_instance(call.builder, call.arguments[0], kind);
  })));
}

Library::Body operation(Op op) {
  return [op](const Call& call) { return operate(call.builder, op, call.tensors()); };
}

} // namespace

void add_builtins(Library& library) {
  library.add("builtins.abs", "x", operation(Op::Abs));
  library.add("builtins.pow", "base exp", operation(Op::Pow));
  library.add("builtins.divmod", "a b", [](const Call& call) {
    return Tuple({operate(call.builder, Op::FloorDiv, call.tensors()),
                  operate(call.builder, Op::Mod, call.tensors())});
  });
  library.add("builtins.round", "number ndigits?", round_number);
  library.add("builtins.min", "values...", extreme(Op::Min, "min"));
  library.add("builtins.max", "values...", extreme(Op::Max, "max"));
  library.add("builtins.sum", "iterable start?", sum);
  for (const std::string name : {"any", "all"}) {
    library.add("builtins." + name, "iterable", [name](const Call& call) {
      return along_first_axis(call, name, call.arguments[0]);
    });
  }
  library.add("builtins.len", "object", length);
  library.add("builtins.slice", "bounds...", make_slice);
  library.add("builtins.str", Member{"builtins.str"});
  library.add("builtins.isinstance", "object classinfo", isinstance);
  library.add("weir.map", Member{"weir.map"});
  library.alias("builtins.map", "weir.map");
}

} // namespace weir::frontend
