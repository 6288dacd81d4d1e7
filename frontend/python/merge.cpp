#include "frontend/python/merge.hpp"

#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/python/slot.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

Binding binding_of(const Edge& edge, const std::string& name) {
  const auto found = edge.variables.find(name);
  return found != edge.variables.end() ? found->second : Binding{};
}

StandIn stand_in(const Builder& builder, const Tensor& target, const Tensor& source) {
  return {target.element.name(), viewed_containers(source),
          fmt::format("'{0}' is the same array as '{1}' on some paths and a new one on others, and "
                      "this write would have to reach both; assign it a `.copy()` before line {2}, "
                      "or write `{0}[:] = ...`",
                      stem_of(builder, target), stem_of(builder, source), builder.location().line)};
}

Tensor set_aside(Builder& builder, const Tensor& source) {
  if (!is_stream(builder, source)) {
    return materialise(builder, source, {});
  }
  Tensor copy = new_stream(builder, source.type(), {});
  copy_stream(builder, copy, source);
  return copy;
}

void emit_copies(Builder& builder, std::vector<std::pair<Tensor, Tensor>> copies) {
  for (auto copy = copies.begin(); copy != copies.end(); ++copy) {
    const auto overwrites = [&](const auto& earlier) {
      return ir::mentions(copy->second.element, earlier.first.element.name());
    };
    if (std::any_of(copies.begin(), copy + 1, overwrites)) {
      copy->second = set_aside(builder, copy->second);
    }
  }
  for (const auto& [target, source] : copies) {
    if (is_stream(builder, target)) {
      copy_stream(builder, target, source);
      continue;
    }
    const std::string stem = stem_of(builder, target);
    std::string message =
        fmt::format("'{}' must have one shape on every path, but has {} and {}; to grow an array, "
                    "make it at its full size first and fill it",
                    stem, spell(builder, target.shape), spell(builder, source.shape));
    for (std::size_t axis = 0; axis < target.rank(); ++axis) {
      const Expr& wanted = target.shape[axis];
      const Expr& given = source.shape[axis];
      // An array that shrinks or grows would otherwise be required to be empty.
      if (wanted != given && builder.prove(ir::either(ir::ne(wanted, given), ir::eq(wanted, 0)))) {
        builder.fail("{}", message);
      }
      agree(builder, wanted, given, [&] { return message; });
    }
    emit_store(builder, target, convert(builder, source, target.type()), stem);
  }
}

std::size_t references_in(const Value& value, const Value& wanted) {
  if (value == wanted) {
    return 1;
  }
  if (const auto* method = value.as<Member>(); method != nullptr && method->self) {
    return references_in(*method->self, wanted);
  }
  const auto* sequence = value.as<Sequence>();
  const Tuple* tuple = sequence != nullptr ? &sequence->pattern : value.as<Tuple>();
  std::size_t count = 0;
  for (std::size_t i = 0; tuple != nullptr && i < tuple->items().size(); ++i) {
    count += references_in(tuple->items()[i], wanted);
  }
  return count;
}

} // namespace

struct Merge::Entry {
  std::string name;
  Slot value;
  Slot assigned;
  bool owns;
};

Merge::Merge(Builder& builder, const std::vector<std::string>& names,
             const std::vector<Edge>& edges, Rules rules)
    : builder_(builder), rules_(rules) {
  const bool is_loop = rules_.is_loop;
  for (const std::string& name : names) {
    std::vector<Arrival> values;
    std::vector<Arrival> flags;
    for (const Edge& edge : edges) {
      const Binding binding = binding_of(edge, name);
      flags.push_back({weak(binding.assigned), false, edge.guard});
      if (binding.value) {
        values.push_back({*binding.value, binding.owns, edge.guard});
      }
    }
    // Once assigned, a variable stays so.
    const bool may_gain = is_loop && binding_of(edges.front(), name).assigned != ir::boolean(true);
    flags.resize(is_loop ? 1 : flags.size(), flags.front());
    Slot value = plan_slot(builder, name, values, rules_, is_loop);
    const bool owns =
        value.kind == Slot::Kind::Cell ||
        (value.kind == Slot::Kind::Fixed && std::ranges::all_of(values, &Arrival::owned));
    entries_.push_back({name, std::move(value),
                        plan_slot(builder, name + "_assigned", flags, rules_, may_gain), owns});
  }
}

Merge::~Merge() = default;

bool Merge::accepts(const Edge& edge) const {
  return std::ranges::all_of(entries_, [&](const Entry& entry) {
    const Binding binding = binding_of(edge, entry.name);
    return !binding.value || fits(entry.value, *binding.value);
  });
}

void Merge::connect(const Edge& edge) {
  Moves moves;
  for (const Entry& entry : entries_) {
    const Binding binding = binding_of(edge, entry.name);
    const Value assigned = weak(binding.assigned);
    add_moves(builder_, entry.value, binding.value ? &*binding.value : nullptr, moves);
    add_moves(builder_, entry.assigned, &assigned, moves);
  }
  std::vector<StandIn> copies;
  copies.reserve(moves.arrays.size());
  for (const auto& [target, source] : moves.arrays) {
    copies.push_back(stand_in(builder_, target, source));
  }
  *edge.gap = builder_.block([&] {
    for (const auto& sizes : moves.sizes) {
      agree(builder_, sizes.first, sizes.second, [&] {
        return fmt::format(
            "arrays that this loop exchanges must have one shape, so {} must equal {}",
            sizes.first.name(), sizes.second.name());
      });
    }
    if (!copies.empty()) {
      builder_.emit_stand_ins(builder_.block([&] { emit_copies(builder_, moves.arrays); }), copies);
    }
    if (!moves.numbers.empty()) {
      builder_.emit(ir::Tasklet{std::move(moves.numbers)});
    }
  });
}

void Merge::open(Variables& variables) {
  for (const Entry& entry : entries_) {
    Binding binding{{}, std::get<Tensor>(entry.assigned.value).element, entry.owns};
    if (entry.value.kind != Slot::Kind::Empty) {
      binding.value = read_slot(builder_, entry.value);
    }
    variables.insert_or_assign(entry.name, std::move(binding));
  }
}

Merge::Types Merge::types() const {
  Types all;
  for (const Entry& entry : entries_) {
    const Slot& slot = entry.value;
    const bool is_whole_copy =
        slot.kind == Slot::Kind::Copy && !slot.parts.empty() &&
        std::ranges::count(slot.parts, Slot::Kind::Empty, &Slot::kind) == std::ssize(slot.parts);
    if (slot.kind == Slot::Kind::Cell || is_whole_copy) {
      all.emplace(entry.name, tensor_of(slot.value));
    }
  }
  return all;
}

std::size_t count_references(const Variables& variables, const Value& value) {
  std::size_t count = 0;
  for (const auto& [name, binding] : variables) {
    count += binding.value ? references_in(*binding.value, value) : 0;
  }
  return count;
}

} // namespace weir::frontend
