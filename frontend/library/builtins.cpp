// Python's built-in functions.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

Outcome numpy(const Call& call, const std::string& name, Arguments arguments) {
  return call_library(call.builder, "numpy." + name, std::move(arguments), call.invoke);
}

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

/// Python's own reductions go along the first axis.
Outcome along_first_axis(const Call& call, const std::string& name, const Value& iterable) {
  const Tensor array = as_tensor(call.builder, iterable);
  if (array.rank() == 0 || (array.rank() > 1 && name != "sum")) {
    call.builder.fail("{0} takes a sequence of numbers; for a whole array write `np.{0}`", name);
  }
  if (name == "sum") { // 0 + x keeps the type of x
    const Type type = array.type() == Type::Bool ? Type::Int64 : array.type();
    return numpy(call, name, {{array, weak(0), DataType{type}}});
  }
  return numpy(call, name, {{array}});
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
  const auto* tuple = call.arguments[0].as<Tuple>();
  if (tuple == nullptr) {
    return along_first_axis(call, "sum", call.arguments[0]);
  }
  Tensor total = weak(0);
  for (const Value& item : tuple->items()) {
    total = operate(call.builder, Op::Add, {total, as_tensor(call.builder, item)});
  }
  return total;
}

Outcome round_number(const Call& call) {
  const Tensor x = call.tensor(0);
  if (x.rank() > 0) {
    call.builder.fail("round takes a number; for an array write `np.round`");
  }
  const Tensor rounded =
      as_tensor(call.builder, force(call.builder, numpy(call, "round", {call.arguments})));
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
  if (value.as<Range>() == nullptr) {
    call.builder.fail("{} has no length", describe(value));
  }
  return weak(ir::maximum(as_sequence(call.builder, value).count, 0));
}

Outcome range(const Call& call) {
  const auto part = [&](std::size_t i) {
    return as_bound(call.builder, call.arguments[i], "an argument of range");
  };
  const Expr begin = call.has(1) ? part(0) : 0;
  const Expr end = part(call.has(1) ? 1 : 0);
  return make_range(call.builder, begin, end, call.has(2) ? part(2) : 1);
}

bool is_tuple(const Value& value) {
  return value.as<Tuple>() != nullptr;
}

Value zipped(Builder& builder, const std::vector<Value>& iterables) {
  if (std::ranges::all_of(iterables, is_tuple)) {
    std::vector<Value> rows;
    const auto lacks_next = [&](const Value& t) {
      return t.as<Tuple>()->items().size() == rows.size();
    };
    while (!iterables.empty() && std::ranges::none_of(iterables, lacks_next)) {
      std::vector<Value> row;
      row.reserve(iterables.size());
      for (const Value& iterable : iterables) {
        row.push_back(iterable.as<Tuple>()->items()[rows.size()]);
      }
      rows.emplace_back(Tuple(std::move(row)));
    }
    return Tuple(std::move(rows));
  }
  std::optional<Expr> count;
  std::vector<Value> row;
  for (const Value& iterable : iterables) {
    const Sequence sequence = as_sequence(builder, iterable);
    count =
        count && *count != sequence.count ? ir::minimum(*count, sequence.count) : sequence.count;
    row.push_back(sequence.pattern.items().front());
  }
  return Sequence{builder.pin(count.value_or(0)), Tuple({Value(Tuple(std::move(row)))})};
}

Outcome enumerate(const Call& call) {
  const Expr start = call.has(1) ? as_bound(call.builder, call.arguments[1], "the start") : 0;
  if (const auto* tuple = call.arguments[0].as<Tuple>()) {
    std::vector<Value> numbers;
    while (numbers.size() < tuple->items().size()) {
      numbers.emplace_back(weak(start + std::ssize(numbers)));
    }
    return zipped(call.builder, {Tuple(std::move(numbers)), *tuple});
  }
  const Sequence items = as_sequence(call.builder, call.arguments[0]);
  return zipped(call.builder, {Sequence{items.count, Tuple({weak(start + ordinal())})}, items});
}

Outcome reversed(const Call& call) {
  if (const auto* tuple = call.arguments[0].as<Tuple>()) {
    return Tuple({tuple->items().rbegin(), tuple->items().rend()});
  }
  const Sequence forward = as_sequence(call.builder, call.arguments[0]);
  return Sequence{forward.count,
                  Tuple({item_at(call.builder, forward, forward.count - 1 - ordinal())})};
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
  library.add("builtins.sum", "iterable", sum);
  for (const std::string name : {"any", "all"}) {
    library.add("builtins." + name, "iterable", [name](const Call& call) {
      return along_first_axis(call, name, call.arguments[0]);
    });
  }
  library.add("builtins.len", "object", length);
  library.add("builtins.range", "start stop? step?", range);
  library.add("builtins.enumerate", "iterable start?", enumerate);
  library.add("builtins.reversed", "sequence", reversed);
  library.add("builtins.zip", "iterables...",
              [](const Call& call) { return zipped(call.builder, as_items(call.arguments[0])); });
  library.add("weir.map", Member{"weir.map"});
  library.alias("builtins.map", "weir.map");
}

} // namespace weir::frontend
