// Assignments: to names, to parts of arrays, and to tuples of both.
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"
#include "frontend/python/operators.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>
#include <ranges>

namespace weir::frontend {
namespace {

using Kind = syntax::Expression::Kind;

bool has_call(const syntax::Expression& expression) {
  return expression.kind == Kind::Call || std::ranges::any_of(expression.operands, has_call);
}

/// The values for `count` targets, of which the one at `star` takes what the others leave.
std::vector<Value> with_rest_as_list(Builder& builder, const Value& value, std::ptrdiff_t star,
                                     std::ptrdiff_t count) {
  std::vector<Value> items = known_items(builder, value).value_or(std::vector<Value>{});
  if (std::ssize(items) < std::max<std::ptrdiff_t>(count - 1, 1)) {
    builder.fail("unpacking with '*' needs a constant number of values, and enough of them");
  }
  const auto first = items.begin() + star;
  const auto last = items.end() - (count - 1 - star);
  const Tuple rest({first, last}, true);
  items.insert(items.erase(first, last), rest);
  return items;
}

/// `target op= operand`, for a view.
void update(Builder& builder, const Tensor& target, const Tensor& current, std::string_view symbol,
            const Value& value, const std::string& stem) {
  Tensor operand = as_tensor(builder, value);
  if (overlaps(target, operand.element)) {
    operand = materialise(builder, operand, {stem + "_tmp"});
  }
  const Tensor result =
      as_tensor(builder, force(builder, binary(builder, symbol, current, operand)));
  if (target.rank() > 0 && category(result.type()) > category(target.type())) {
    builder.fail("'{}=' gives {}, which an array of type {} cannot hold; write `{}[:] = ...`",
                 symbol, ir::name(result.type()), ir::name(target.type()), stem);
  }
  store(builder, target, result, stem);
}

} // namespace

void Translator::bind(const std::string& name, Outcome outcome) {
  const bool is_fresh = std::holds_alternative<Reduction>(outcome);
  Value value = force(builder_, std::move(outcome), users(name));
  if (const auto* symbol = value.as<SizeName>()) {
    value = size(symbol->name);
  }
  Binding& binding = frame().variables[name];
  const auto* number = value.as<Tensor>();
  const bool needs_cell = number != nullptr && number->is_scalar() && !forwardable(*number);
  const Tensor* cell = binding.owns && binding.value ? binding.value->as<Tensor>() : nullptr;
  if (needs_cell && !is_fresh && cell != nullptr && cell->type() == number->type()) {
    builder_.note_write(cell->element.name());
    emit_write(builder_, cell->element, number->element);
    value = Tensor{cell->element, number->kind};
  } else if (!is_fresh) {
    value = settle(builder_, value, users(name));
  }
  binding = {std::move(value), ir::boolean(true), needs_cell};
}

Tensor Translator::place(const Expression& target) {
  const Override here(builder_.where, target.location);
  const Value value =
      target.kind == Kind::Subscript ? evaluate_subscript(target, true) : evaluate(target);
  const bool is_part =
      target.kind != Kind::Attribute || target.text == "real" || target.text == "imag";
  if (value.as<Tensor>() == nullptr || !value.as<Tensor>()->is_place() || !is_part) {
    builder_.fail("cannot assign to this{}",
                  target.kind == Kind::Attribute && is_part
                      ? "; write `A.real[i] = ...`, or assign a whole number"
                      : "");
  }
  return *value.as<Tensor>();
}

void Translator::unpack(const Expression& targets, const Value& value) {
  const auto count = std::ssize(targets.operands);
  const auto star = std::ranges::find(targets.operands, Kind::Starred, &Expression::kind);
  std::vector<Value> items;
  if (star != targets.operands.end()) {
    items = with_rest_as_list(builder_, value, star - targets.operands.begin(), count);
  } else if (const auto* tuple = value.as<Tuple>()) {
    items = tuple->items();
  } else {
    const Sequence sequence = as_sequence(builder_, value);
    agree(builder_, sequence.count, count, [&] {
      return fmt::format("cannot unpack {} values into {}", builder_.names.spell(sequence.count),
                         count);
    });
    while (std::ssize(items) < count) {
      items.push_back(item_at(builder_, sequence, std::ssize(items)));
    }
  }
  if (std::ssize(items) != count) {
    builder_.fail("cannot unpack {} values into {}", items.size(), count);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    keeping(std::span(items).subspan(i + 1), [&] {
      const Expression& target = targets.operands[i];
      assign(target.kind == Kind::Starred ? target.operands[0] : target, items[i]);
    });
  }
}

std::size_t Translator::count_names_of(const Value& value) const {
  std::size_t count = 0;
  for (const Frame* scope : frames_) {
    count += count_references(scope->variables, value);
    for (const Variables* others : scope->aside) {
      count += count_references(*others, value);
    }
  }
  return count;
}

/// `name.shape = shape`, which rebinds the name. Python changes the array object itself, so nothing
/// else may refer to that.
void Translator::set_shape(const Expression& array, const Value& shape) {
  const Value before = evaluate(array);
  const auto* view = before.as<Tensor>();
  const Storage* whole = view != nullptr ? whole_container(builder_, *view) : nullptr;
  if (array.kind != Kind::Name || !frame().variables.contains(array.text) || view == nullptr ||
      view->element.op() != Op::Memlet || count_names_of(before) > 1 || !frame().loops.empty() ||
      (whole != nullptr && whole->role != Storage::Role::Local)) {
    builder_.fail("'.shape' can be assigned only outside loops, for an array that was made in the "
                  "kernel and has one name; write `{0} = {0}.reshape(...)`",
                  stem_of(array));
  }
  bind(array.text, call(Member{"numpy.reshape"}, {{before, shape}}));
}

void Translator::assign(const Expression& target, Outcome outcome) {
  if (target.kind == Kind::Name) {
    bind(target.text, std::move(outcome));
    return;
  }
  const std::string stem = stem_of(target);
  const bool is_tuple = target.kind == Kind::Tuple || target.kind == Kind::List;
  if (const auto* reduction = std::get_if<Reduction>(&outcome);
      reduction != nullptr && target.kind == Kind::Subscript && !has_call(target)) {
    store(builder_, place(target), *reduction, stem);
    return;
  }
  Value value = force(builder_, std::move(outcome), {stem + "_tmp"});
  if (is_tuple) {
    unpack(target, value);
    return;
  }
  if (target.kind == Kind::Attribute && target.text == "shape") {
    set_shape(target.operands.front(), value);
    return;
  }
  Tensor destination;
  keeping({&value, 1}, [&] { destination = place(target); });
  store(builder_, destination, as_tensor(builder_, value), stem);
}

bool Translator::run(const syntax::Assign& statement, const Statement& /*whole*/) {
  if (statement.targets.size() == 1) {
    assign(statement.targets.front(), evaluate_openly(statement.value));
    return true;
  }
  Value value = evaluate(statement.value);
  if (!statement.targets.empty()) {
    value = settle(builder_, value, {stem_of(statement.targets.front())});
  }
  for (const Expression& target : statement.targets) {
    assign(target, value);
  }
  return true;
}

bool Translator::run(const syntax::AugmentedAssign& statement, const Statement& /*whole*/) {
  const Expression& target = statement.target;
  const bool is_name = target.kind == Kind::Name;
  // The place, its value before the right side runs, and the right side.
  std::vector<Value> values(2, is_name ? evaluate(target) : place(target));
  auto* current = std::get_if<Tensor>(&values[1]);
  const bool in_place = current != nullptr && current->is_place();
  if (in_place && !is_name && (current->shape.empty() || !current->is_view())) {
    current->kind = Tensor::Kind::Computed;
  }
  const auto* list = values[0].as<Tuple>();
  if (list != nullptr && list->is_list() &&
      (count_names_of(*list) > 1 || captured_.holds(*list) ||
       std::ranges::count(std::views::values(constants_), values[0]) > 0 ||
       std::ranges::count(frame().function->parameters, target.text, &syntax::Parameter::name) >
           0)) {
    builder_.fail("another name may refer to this list, which cannot be changed; write "
                  "`{0} = {0} {1} ...`",
                  target.text, statement.symbol);
  }
  evaluate_next(statement.value, values);
  if (in_place) {
    update(builder_, std::get<Tensor>(values[0]), std::get<Tensor>(values[1]), statement.symbol,
           values.back(), stem_of(target));
  } else {
    bind(target.text, binary(builder_, statement.symbol, values[1], values.back()));
  }
  return true;
}

} // namespace weir::frontend
