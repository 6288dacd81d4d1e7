// Evaluates expressions, in Python's order.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/library/library.hpp"
#include "frontend/python/operators.hpp"
#include "frontend/python/translator.hpp"
#include "ir/limits.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Kind = syntax::Expression::Kind;

// Calls, blocks and expressions may each nest up to the limit, but the stack holds only this much.
constexpr std::size_t deepest_recursion = 4 * ir::limits::nesting;
// Source that emits nothing takes time too, as do the passes that settle the types in a loop.
constexpr std::size_t most_work = 25 * ir::limits::operations;

/// The tensor as it was at `time`, for nodes that will stand before every write since.
Tensor snapshot(Builder& builder, const Tensor& tensor, std::size_t time) {
  const auto is_stale = [&](const Expr& expr) { return builder.has_changed(expr, time); };
  if (tensor.is_place()) {
    return with_indices_stored(builder, tensor, is_stale);
  }
  return is_stale(tensor.element) ? materialise(builder, tensor, {}) : tensor;
}

/// Makes errors in the view's memlets point here.
Value located(const Builder& builder, Value value) {
  if (auto* view = std::get_if<Tensor>(&value); view != nullptr && view->is_view()) {
    view->element = ir::rewrite(view->element, [&](const Expr& part) {
      return part.op() == Op::Memlet
                 ? ir::memlet(part.name(), part.type(), part.operands(), builder.location())
                 : part;
    });
  }
  return value;
}

Tensor select_number(Builder& builder, const Expr& condition, const Tensor& a, const Tensor& b) {
  const Type type = holding_type({a, b});
  Tensor result = elementwise(builder, {{condition}, a, b}, [&](const std::vector<Tensor>& all) {
    const Expr& test = all[0].element;
    const Expr then = convert(builder, all[1], type);
    const Expr otherwise = convert(builder, all[2], type);
    if (type == Type::Bool && (b.element == condition || otherwise == ir::boolean(false))) {
      return ir::both(test, then);
    }
    return type == Type::Bool && (a.element == condition || then == ir::boolean(true))
               ? ir::either(test, otherwise)
               : ir::select(test, then, otherwise);
  });
  return all_weak({a, b}) ? weak(result.element) : result;
}

/// A formula that is safe to use twice, and whose operations emit nothing more.
Value bounded(Builder& builder, const Value& value) {
  const auto* tensor = value.as<Tensor>();
  return tensor != nullptr && is_large(tensor->element) ? materialise(builder, *tensor, {}) : value;
}

} // namespace

std::string stem_of(const syntax::Expression& expression) {
  const syntax::Expression& root = root_of(expression);
  return root.kind == Kind::Name ? root.text : "array";
}

/// Counts one more level of recursion, which the caller has added to `depth_`.
void Translator::descend() {
  if (depth_ > deepest_recursion || frames_.size() > ir::limits::nesting + 1) {
    builder_.fail("nesting exceeds the limit of {}", ir::limits::nesting);
  }
  if (++work_ > most_work) {
    builder_.spend(ir::limits::operations + 1);
  }
}

Value Translator::evaluate(const Expression& expression, const Hint& hint) {
  Outcome outcome = evaluate_openly(expression);
  const Override here(builder_.where, expression.location);
  return force(builder_, std::move(outcome), hint);
}

Outcome Translator::evaluate_openly(const Expression& expression) {
  const Override here(builder_.where,
                      expression.location.file ? expression.location : builder_.where);
  const Override deeper(depth_, depth_ + 1);
  descend();
  if (expression.operands.size() > ir::limits::operations) {
    builder_.spend(expression.operands.size()); // at once, before each has taken memory
  }
  return dispatch(expression);
}

Outcome Translator::dispatch(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
  case Kind::Name:
    return located(builder_, look_up(expression.text));
  case Kind::Number:
    return weak(ir::constant(expression.number));
  case Kind::String:
    return Text{expression.text};
  case Kind::None:
    return None{};
  case Kind::Ellipsis:
    return Ellipsis{};
  case Kind::Tuple:
  case Kind::List:
    return Tuple(evaluate_all(operands), expression.kind == Kind::List);
  case Kind::Attribute:
    return attribute(evaluate(operands[0]), expression.text);
  case Kind::Subscript:
    return evaluate_subscript(expression, false);
  case Kind::Slice:
    return evaluate_slice(expression);
  case Kind::Call:
    return evaluate_call(expression);
  case Kind::Keyword:
    return evaluate(operands[0]);
  case Kind::Unary:
    return expression.text == "not" ? weak(condition(expression))
                                    : unary(builder_, expression.text, evaluate(operands[0]));
  case Kind::Binary:
    return evaluate_binary(expression);
  case Kind::Comparison:
    return evaluate_comparison(expression, 0, evaluate(operands[0]));
  case Kind::Logical:
    return evaluate_logical(expression, false);
  case Kind::Conditional:
    return choose(
        condition(operands[0]), [&] { return evaluate(operands[1]); },
        [&] { return evaluate(operands[2]); });
  case Kind::Lambda:
    return lambda(expression);
  case Kind::Comprehension:
    return evaluate_comprehension(expression);
  default:
    builder_.fail("{} is not supported in a kernel",
                  expression.kind == Kind::Starred ? "'*' here" : expression.text);
  }
}

void Translator::keeping(std::span<Value> pending, const Action& action) {
  const std::size_t time = builder_.now();
  Draft emitted = builder_.capture(action);
  if (builder_.now() != time) {
    for (Value& value : pending) {
      value = map_tensors(builder_, value,
                          [&](const Tensor& tensor) { return snapshot(builder_, tensor, time); });
    }
  }
  builder_.emit(std::move(emitted));
}

void Translator::evaluate_next(const Expression& expression, std::vector<Value>& values) {
  const bool is_starred = expression.kind == Kind::Starred;
  Value next;
  keeping(values, [&] { next = evaluate(is_starred ? expression.operands[0] : expression); });
  if (!is_starred) {
    values.push_back(std::move(next));
  } else if (const auto items = known_items(builder_, next)) {
    builder_.spend(items->size());
    values.insert(values.end(), items->begin(), items->end());
  } else {
    builder_.fail("'*' takes a constant number of items, but this is {}", describe(next));
  }
}

std::vector<Value> Translator::evaluate_all(std::span<const Expression> expressions) {
  std::vector<Value> values;
  for (const Expression& expression : expressions) {
    evaluate_next(expression, values);
  }
  return values;
}

Value Translator::evaluate_slice(const Expression& slice) {
  const auto part = [&](std::size_t i) {
    return as_slice_part(builder_, evaluate(slice.operands[i]));
  };
  return Slice{part(0), part(1), part(2)};
}

Value Translator::evaluate_subscript(const Expression& expression, bool as_place) {
  const std::string name = stem_of(expression);
  Value base = evaluate(expression.operands[0]);
  if (const auto* fresh = base.as<Tensor>(); as_place && fresh != nullptr && fresh->rank() > 0) {
    base = settle(builder_, base, {name});
  }
  if (const auto* grid = base.as<Member>();
      grid != nullptr && find_member(grid->path + ".__getitem__")) {
    return evaluate_grid(grid->path, expression.operands[1]);
  }
  const Override in_shape(free_name_, base.as<DataType>() != nullptr ? FreeName::Size : free_name_);
  std::vector<Value> values{base};
  evaluate_next(expression.operands[1], values);
  if (values.size() != 2) {
    builder_.fail("'*' here is not supported in a kernel");
  }
  Value result = index_into(builder_, values[0], values[1], name, as_place);
  const Expression& indexed = expression.operands[0];
  const bool copies = !as_place && indexed.kind == Kind::Attribute && indexed.text == "flat";
  return copies ? fresh(as_tensor(builder_, result)) : result;
}

/// `np.mgrid[...]` and its like, whose slices may have any numbers and stand for arrays.
Value Translator::evaluate_grid(const std::string& path, const Expression& index) {
  const bool is_tuple = index.kind == Kind::Tuple;
  std::vector<Value> items;
  for (const Expression& item : is_tuple ? std::span(index.operands) : std::span(&index, 1)) {
    items.push_back(item.kind == Kind::Slice ? force(builder_, call(Member{"numpy._sliced"},
                                                                    {evaluate_all(item.operands)}))
                                             : evaluate(item));
  }
  const Value all = is_tuple ? Tuple(items) : items.front();
  return force(builder_, call(Member{path + ".__getitem__"}, {{all}}));
}

Outcome Translator::evaluate_binary(const Expression& chain) {
  Outcome result = evaluate(chain.operands[0]);
  for (std::size_t i = 0; i < chain.operators.size(); ++i) {
    std::vector<Value> pair{force(builder_, std::move(result))};
    evaluate_next(chain.operands[i + 1], pair);
    result = binary(builder_, chain.operators[i], pair[0], pair[1]);
  }
  return result;
}

Value Translator::evaluate_comparison(const Expression& chain, std::size_t link, Value left) {
  const Override deeper(depth_, depth_ + 1);
  descend();
  std::vector<Value> pair{std::move(left)};
  evaluate_next(chain.operands[link + 1], pair);
  Value holds = compare(builder_, chain.operators[link], pair[0], pair[1]);
  if (link + 1 == chain.operators.size()) {
    return holds;
  }
  return choose(
      as_truth(builder_, holds), [&] { return evaluate_comparison(chain, link + 1, pair[1]); },
      [&] { return holds; });
}

/// As a condition, only the truth of each operand matters.
Value Translator::evaluate_logical(const Expression& chain, bool as_condition) {
  const auto operand = [&](const Expression& expression) {
    return as_condition ? weak(condition(expression)) : evaluate(expression);
  };
  Value result = operand(chain.operands.front());
  for (const Expression& next : std::span(chain.operands).subspan(1)) {
    result = bounded(builder_, result);
    const bool is_and = chain.text == "and";
    const Producer keep = [&]() -> Value { // a truth value is kept only where it is known
      const auto* number = result.as<Tensor>();
      const bool is_truth =
          number != nullptr && number->is_scalar() && number->type() == Type::Bool;
      return is_truth ? Tensor{ir::boolean(!is_and), number->kind} : result;
    };
    const Producer go_on = [&] { return operand(next); };
    result = choose(as_truth(builder_, result), is_and ? go_on : keep, is_and ? keep : go_on);
  }
  return result;
}

Expr Translator::condition(const Expression& expression) {
  const Override here(builder_.where, expression.location);
  const Override deeper(depth_, depth_ + 1);
  if (expression.kind == Kind::Unary && expression.text == "not") {
    return ir::negation(condition(expression.operands[0]));
  }
  return as_truth(builder_, expression.kind == Kind::Logical ? evaluate_logical(expression, true)
                                                             : evaluate(expression));
}

Value Translator::choose(const Expr& condition, const Producer& then, const Producer& otherwise) {
  if (const auto known = condition.as_integer()) {
    return *known != 0 ? then() : otherwise();
  }
  const Names::Mark mark = builder_.names.mark();
  std::vector<Draft> arms;
  std::vector<Edge> edges;
  std::vector<Tensor> numbers;
  for (const Producer* arm : {&then, &otherwise}) {
    arms.push_back(builder_.block([&] {
      const Value value = bounded(builder_, (*arm)());
      if (const auto* tensor = value.as<Tensor>(); tensor != nullptr && tensor->is_scalar()) {
        numbers.push_back(*tensor);
      }
      edges.push_back(edge_with(value));
      edges.back().guard = condition;
    }));
  }
  const bool are_just_gaps = arms[0].size() == 1 && arms[1].size() == 1;
  if (are_just_gaps && numbers.size() == 2) {
    return select_number(builder_, condition, numbers[0], numbers[1]);
  }
  return merge_results(edges, mark, [&] { builder_.emit(ir::If{condition}, std::move(arms)); });
}

} // namespace weir::frontend
