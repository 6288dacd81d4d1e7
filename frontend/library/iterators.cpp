// What a `for` can iterate over: the iterators of Python, itertools and NumPy.
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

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
    row.push_back(item_at(builder, sequence, ordinal()));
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

/// The items as they are now: later writes do not change a list of numbers.
Sequence listed(Builder& builder, const Value& iterable) {
  Sequence sequence = as_sequence(builder, iterable);
  const auto keep = [&](const Tensor& item) {
    if (!item.is_scalar() || item.element.is_pure()) {
      return item;
    }
    const Tensor all = as_tensor(builder, Sequence{sequence.count, Tuple({item})});
    return Tensor{element_at(materialise(builder, all, {"items"}), {ordinal()}), item.kind};
  };
  sequence.pattern = std::get<Tuple>(map_tensors(builder, sequence.pattern, keep));
  return sequence;
}

/// `tuple` and `list`. Without a constant length, the result is a sequence.
Library::Body collection(bool is_list) {
  return [is_list](const Call& call) -> Outcome {
    const Value iterable = call.has(0) ? call.arguments[0] : Tuple({});
    const auto items = known_items(call.builder, iterable);
    return items ? Value(Tuple(*items, is_list)) : listed(call.builder, iterable);
  };
}

/// Every combination of the sequences' items, the last changing fastest.
Sequence product_of(Builder& builder, const std::vector<Value>& iterables) {
  std::vector<Sequence> factors;
  Shape counts;
  for (const Value& iterable : iterables) {
    factors.push_back(as_sequence(builder, iterable));
    counts.push_back(builder.simplify(ir::maximum(factors.back().count, 0)));
  }
  std::vector<Value> row;
  for (const Expr& index : unravel(ordinal(), counts)) {
    row.push_back(item_at(builder, factors[row.size()], index));
  }
  return {element_count(counts), Tuple({Value(Tuple(std::move(row)))}), counts};
}

Outcome ndindex(const Call& call) {
  const std::vector<Value> given = as_items(call.arguments[0]);
  std::vector<Value> ranges;
  for (const Expr& extent :
       as_shape(call.builder, given.size() == 1 ? given[0] : call.arguments[0])) {
    ranges.emplace_back(Range{0, extent, 1});
  }
  return product_of(call.builder, ranges);
}

Outcome ndenumerate(const Call& call) {
  const Tensor array = as_tensor(call.builder, settle(call.builder, call.tensor(0), {}));
  const Value shape = force(call.builder, call.numpy("shape", {{array}}));
  auto places = std::get<Sequence>(force(call.builder, call.numpy("ndindex", {{shape}})));
  const Tensor element{element_at(array, unravel(ordinal(), places.factors))};
  places.pattern = Tuple({Value(Tuple({places.pattern.items().front(), element}))});
  return places;
}

} // namespace

void add_iterators(Library& library) {
  library.add("builtins.range", "start stop? step?", range);
  library.add("builtins.enumerate", "iterable start?", enumerate);
  library.add("builtins.reversed", "sequence", reversed);
  library.add("builtins.zip", "iterables...",
              [](const Call& call) { return zipped(call.builder, as_items(call.arguments[0])); });
  library.add("builtins.tuple", "iterable?", collection(false));
  library.add("builtins.list", "iterable?", collection(true));
  library.add("numba", Member{"numba"});
  library.alias("numba.prange", "builtins.range");
  library.add("itertools", Member{"itertools"});
  library.add("itertools.product", "iterables...", [](const Call& call) {
    return product_of(call.builder, as_items(call.arguments[0]));
  });
  library.add("numpy.ndindex", "extents...", ndindex);
  library.add("numpy.ndenumerate", "arr", ndenumerate);
}

} // namespace weir::frontend
