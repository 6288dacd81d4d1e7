// Loops and maps. A body is translated again until the types that it carries stop changing.
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/arrays/streams.hpp"
#include "frontend/python/operators.hpp"
#include "frontend/python/slot.hpp"
#include "frontend/python/translator.hpp"
#include "ir/simplify.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using Kind = syntax::Expression::Kind;
using IndexBody = std::function<void(const Expr&)>;

/// The graph's loops count up by a constant. A map may as well run backwards; any other range is
/// walked by counting its elements.
void loop_over(Builder& builder, const Range& range, ir::Loop header, const Hint& hint,
               const IndexBody& body) {
  const std::int64_t step = range.step.as_integer().value_or(0);
  const Expr count = ir::simplify(range_length(range.begin, range.end, range.step));
  if (step > 0 || (step < 0 && step != INT64_MIN && header.is_map)) {
    header.begin = step > 0 ? range.begin : ir::simplify(range.begin + step * (count - 1));
    header.end = step > 0 ? range.end : ir::simplify(range.begin + 1);
    header.step = std::abs(step);
    builder.loop(std::move(header), hint, body);
    return;
  }
  header.end = count;
  builder.loop(std::move(header), hint, [&](const Expr& k) { body(range.begin + range.step * k); });
}

bool has_value(const Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found != variables.end() &&
         found->second.value.value_or(Unusable{}).as<Unusable>() == nullptr;
}

using ItemBody = std::function<void(const Value&)>;

/// An item of a product of sequences, from the index into each.
Value item_of_product(Builder& builder, const Sequence& product, const std::vector<Expr>& indices) {
  const std::vector<Expr> digits = unravel(ordinal(), product.factors);
  return map_tensors(builder, product.pattern.items().front(), [&](Tensor tensor) {
    tensor.element = ir::rewrite(tensor.element, [&](const Expr& part) {
      const auto digit = std::ranges::find(digits, part);
      return digit != digits.end() ? *(indices.begin() + (digit - digits.begin())) : part;
    });
    return tensor;
  });
}

/// A product of sequences is a nest, with a loop for each.
void loop_over_items(Builder& builder, const Value& iterable, const Hint& hint,
                     const ItemBody& body) {
  if (const auto* range = iterable.as<Range>()) {
    loop_over(builder, *range, {}, hint, [&](const Expr& index) { body(weak(index)); });
    return;
  }
  const auto& sequence = std::get<Sequence>(iterable);
  const auto is_unit = [](const Expr& count) { return count == 1; };
  if (sequence.factors.size() < 2 || std::ranges::any_of(sequence.factors, is_unit)) {
    loop_over(builder, {0, sequence.count, 1}, {}, hint,
              [&](const Expr& index) { body(item_at(builder, sequence, index)); });
    return;
  }
  const NestBody each = [&](const std::vector<Expr>& indices) {
    body(item_of_product(builder, sequence, indices));
  };
  emit_nest(builder, hint.text, sequence.factors, each, Order::C);
}

/// In kind, in rank, or in that broadcasting has stretched an axis of extent 1.
bool differ_in_form(const Value& before, const Value& after) {
  const auto stretches = [](const Expr& old, const Expr& now) { return old == 1 && now != 1; };
  return !have_one_form(before, after) ||
         (before.as<Tensor>() != nullptr &&
          !std::ranges::equal(before.as<Tensor>()->shape, after.as<Tensor>()->shape,
                              std::not_fn(stretches)));
}

/// Whether an iteration leaves a variable in another form than it had before the loop.
bool changes_form(const std::vector<std::string>& names, const Edge& entry,
                  const std::vector<Edge>& edges) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return has_value(entry.variables, name) && std::ranges::any_of(edges, [&](const Edge& edge) {
             return has_value(edge.variables, name) &&
                    differ_in_form(entry.variables.at(name).value.value_or(None{}),
                                   edge.variables.at(name).value.value_or(None{}));
           });
  });
}

/// Stands for the end of an iteration that leaves values of these types. Starting from what the
/// last pass over an outer loop found spares an inner one its own passes, which would multiply.
Edge foreseen(Builder& builder, const Variables& entry, const Merge::Types& types) {
  Edge edge;
  builder.block([&] {
    for (const auto& [name, model] : types) {
      const Value before = has_value(entry, name) ? entry.at(name).value.value_or(None{}) : weak(0);
      if (have_one_form(before, model)) {
        const Expr zero = ir::constant(0, model.type());
        const Tensor blank{zero, Tensor::Kind::Blank, tensor_of(before).shape};
        edge.variables[name].value =
            model.is_scalar() ? Tensor{zero, model.kind} : materialise(builder, blank, {});
      }
    }
  });
  return edge;
}

/// The first name in a loop's target.
Hint index_hint(const syntax::Expression& target) {
  if (target.kind == Kind::Name) {
    return users(target.text);
  }
  return target.operands.empty() ? Hint{"index"} : index_hint(target.operands.front());
}

/// Whether a range names an index before it, as in `for i, j in map[0:N, 0:i]`. A name that has a
/// value already means that value, as in Python.
bool has_dependent_range(const syntax::For& loop,
                         std::span<const syntax::Expression* const> indices,
                         const Variables& variables) {
  if (loop.iterable.kind != Kind::Subscript || loop.iterable.operands[1].kind != Kind::Tuple) {
    return false;
  }
  const std::vector<syntax::Expression>& ranges = loop.iterable.operands[1].operands;
  NameSet later;
  for (std::size_t axis = std::min(ranges.size(), indices.size()); axis-- > 1;) {
    add_mentioned(ranges[axis], later);
    const std::string& index = indices[axis - 1]->text;
    if (later.contains(index) && !has_value(variables, index)) {
      return true;
    }
  }
  return false;
}

} // namespace

Translator::Obstacle Translator::repeat(const Statement& statement, Join* exit,
                                        const LoopEmitter& emit, bool may_decline) {
  const Liveness::Facts& facts = frame().liveness->of(statement);
  const bool is_map = exit == nullptr;
  Variables outside = frame().variables;
  std::vector<std::string> carried;
  for (const std::string_view name : facts.assigned) {
    if (is_map ? facts.exposed.contains(name) && has_value(outside, name)
               : facts.at_head.contains(name)) {
      carried.emplace_back(name);
    } else {
      outside.erase(std::string(name));
    }
  }
  const Merge::Rules at_head{builder_.names.mark(), true};
  const std::size_t number = ++loops_begun_;
  Merge::Types& types = carried_types_[{number, &statement}];
  std::vector<Edge> seen{{outside}, foreseen(builder_, outside, types)};
  const std::size_t operations = builder_.operations;
  const std::size_t returns = frame().returns->edges.size();
  const std::size_t exits = is_map ? 0 : exit->edges.size();
  while (true) {
    Join next{builder_.names.make({"next"}), &facts.at_head};
    std::optional<Merge> head;
    const Action enter = [&] {
      frame().variables = outside;
      head->open(frame().variables);
    };
    Draft attempt = builder_.block([&] {
      head.emplace(builder_, carried, seen, at_head);
      seen.front().gap = builder_.gap();
      head->connect(seen.front());
      emit(enter, [&](const Path& body) { run_iteration(next, exit, body); });
    });
    if (std::ranges::all_of(next.edges, [&](const Edge& edge) { return head->accepts(edge); })) {
      std::ranges::for_each(next.edges, [&](const Edge& edge) { head->connect(edge); });
      if (may_decline && builder_.missed_write(attempt)) {
        return Obstacle::CopyShows;
      }
      types = head->types();
      builder_.emit(std::move(attempt));
      enter();
      return Obstacle::None;
    }
    if (may_decline && changes_form(carried, seen.front(), next.edges)) {
      return Obstacle::FormChanges;
    }
    std::ranges::move(next.edges, std::back_inserter(seen));
    builder_.operations = operations;
    loops_begun_ = number;
    frame().returns->edges.resize(returns);
    if (!is_map) {
      exit->edges.resize(exits);
    }
  }
}

void Translator::run_iteration(Join& next, Join* exit, const Path& body) {
  const Pushed inside(frame().loops, {exit, &next});
  std::vector<Draft> blocks;
  blocks.push_back(builder_.block([&] {
    if (body()) {
      next.edges.push_back(edge_to(next));
    }
  }));
  builder_.emit(ir::Region{next.label}, std::move(blocks));
}

bool Translator::run(const syntax::While& statement, const Statement& whole) {
  Join exit{builder_.names.make({"end_while"}), &frame().liveness->of(whole).after};
  const Override conditional(frame().is_conditional, true);
  return joined(exit, [&] {
    bool is_endless = false;
    repeat(whole, &exit, [&](const Action& enter, const Iterate& iterate) {
      const std::string done = builder_.names.make({"done"});
      Expr test;
      std::vector<Draft> body;
      body.push_back(builder_.block([&] {
        Draft prelude = builder_.capture([&] {
          enter();
          test = condition(statement.condition);
        });
        is_endless = test == ir::boolean(true);
        // A condition that needs nodes of its own moves into the body.
        if (!prelude.empty()) {
          builder_.emit(std::move(prelude));
          builder_.emit(ir::If{ir::negation(std::exchange(test, ir::boolean(true)))},
                        {builder_.block([&] { builder_.emit(ir::Exit{done}); }), {}});
        }
        iterate([&] { return execute(statement.body); });
      }));
      std::vector<Draft> loop;
      loop.push_back(builder_.block([&] { builder_.emit(ir::While{test}, std::move(body)); }));
      builder_.emit(ir::Region{done}, std::move(loop));
    });
    return !is_endless && execute(statement.otherwise);
  });
}

bool Translator::run(const syntax::For& statement, const Statement& whole) {
  Join exit{builder_.names.make({"end_for"}), &frame().liveness->of(whole).after};
  const Override conditional(frame().is_conditional, true);
  if (has_dependent_range(statement, targets_of(whole), frame().variables)) {
    run_dependent_map(statement, whole);
    return execute(statement.otherwise);
  }
  const Value iterable = settle(builder_, evaluate(statement.iterable), {});
  if (const auto* space = iterable.as<MapSpace>()) {
    const auto next_range = [&](std::span<const Expr> outer) {
      return space->ranges[outer.size()];
    };
    run_map(statement, whole, space->ranges.size(), next_range, true);
    return execute(statement.otherwise);
  }
  if (const auto* call = iterable.as<Member>();
      call != nullptr && call->self && call->path == "weir.consume") {
    run_consume(statement, whole, *call->self);
    return execute(statement.otherwise);
  }
  return joined(exit, [&] {
    const auto* tuple = iterable.as<Tuple>();
    const bool ends = tuple != nullptr ? unroll(statement, whole, tuple->items(), exit)
                                       : iterate_somehow(statement, whole, iterable, exit);
    return ends && execute(statement.otherwise);
  });
}

bool Translator::unroll(const syntax::For& loop, const Statement& whole,
                        const std::vector<Value>& items, Join& exit) {
  return std::ranges::all_of(items, [&](const Value& item) {
    builder_.spend();
    Join next{builder_.names.make({"next"}), &frame().liveness->of(whole).at_head};
    const Pushed inside(frame().loops, {&exit, &next});
    return joined(next, [&] {
      assign(loop.target, item);
      return execute(loop.body);
    });
  });
}

/// The iterable is a range or a sequence.
Translator::Obstacle Translator::iterate(const syntax::For& loop, const Statement& whole,
                                         const Value& iterable, Join& exit, bool may_decline) {
  const LoopEmitter emit = [&](const Action& enter, const Iterate& iteration) {
    loop_over_items(builder_, iterable, index_hint(loop.target), [&](const Value& item) {
      enter();
      iteration([&] {
        assign(loop.target, item);
        return execute(loop.body);
      });
    });
  };
  return repeat(whole, &exit, emit, may_decline);
}

/// As one loop if it can. Otherwise it unrolls a short one, or sets the first iteration apart.
bool Translator::iterate_somehow(const syntax::For& loop, const Statement& whole,
                                 const Value& iterable, Join& exit) {
  const Sequence items = as_sequence(builder_, iterable);
  const bool is_short = items.count.as_integer().value_or(INT64_MAX) <= most_unrolled;
  const Variables before = frame().variables;
  const std::size_t returns = frame().returns->edges.size();
  Obstacle obstacle = Obstacle::FormChanges;
  try {
    obstacle = iterate(loop, whole, iterable.as<Range>() != nullptr ? iterable : items, exit, true);
  } catch (const NeedsConstant&) {
    if (!is_short) {
      throw;
    }
  }
  if (obstacle == Obstacle::None) {
    return true;
  }
  frame().variables = before;
  frame().returns->edges.resize(returns);
  exit.edges.clear();
  return is_short ? unroll(loop, whole, known_items(builder_, items).value_or(std::vector<Value>{}),
                           exit)
                  : peel(loop, whole, items, exit, obstacle);
}

bool Translator::peel(const syntax::For& loop, const Statement& whole, const Sequence& items,
                      Join& exit, Obstacle obstacle) {
  const Expr runs = builder_.simplify(ir::lt(0, items.count));
  if (obstacle == Obstacle::FormChanges || !loop.otherwise.empty()) {
    builder_.check(runs, "this loop must run at least once, since its first iteration changes what "
                         "kind of value a variable holds");
  } else if (runs != ir::boolean(true)) {
    builder_.emit(ir::If{ir::negation(runs)},
                  {builder_.block([&] { jump(exit, edge_to(exit)); }), {}});
  }
  if (!unroll(loop, whole, {item_at(builder_, items, 0)}, exit)) {
    return false;
  }
  iterate(loop, whole, Sequence{items.count - 1, Tuple({item_at(builder_, items, ordinal() + 1)})},
          exit, false);
  return true;
}

void Translator::run_dependent_map(const syntax::For& loop, const Statement& whole) {
  const std::vector<const Expression*> names = targets_of(whole);
  const std::vector<Expression>& ranges = loop.iterable.operands[1].operands;
  check_rank(builder_, ranges.size());
  const Value base = evaluate(loop.iterable.operands[0]);
  const Variables outside = frame().variables;
  const auto next_range = [&](std::span<const Expr> outer) {
    frame().variables = outside;
    for (std::size_t axis = 0; axis < outer.size(); ++axis) {
      bind(names[axis]->text, weak(outer[axis]));
    }
    const Value axis =
        index_into(builder_, base, evaluate(ranges[outer.size()]), stem_of(loop.iterable), false);
    if (axis.as<MapSpace>() == nullptr) {
      builder_.fail("only the ranges of a map may use the indices of their own loop");
    }
    return std::get<MapSpace>(settle(builder_, axis, {})).ranges.front();
  };
  run_map(loop, whole, ranges.size(), next_range, false);
}

void Translator::run_map(const syntax::For& loop, const Statement& whole, std::size_t rank,
                         const NextRange& next_range, bool rectangular) {
  const std::vector<const Expression*> names = targets_of(whole);
  const auto is_name = [](const Expression* target) { return target->kind == Kind::Name; };
  if (names.size() != rank || !std::ranges::all_of(names, is_name)) {
    builder_.fail("a map needs one name for each of its {} ranges", rank);
  }
  repeat_at_once(whole, [&](const Action& enter, const Iterate& iteration) {
    const std::function<void(std::vector<Expr>)> nest = [&](std::vector<Expr> indices) {
      const std::size_t axis = indices.size();
      if (axis < names.size()) {
        const ir::Loop header{
            .index = {}, .begin = 0, .end = 0, .is_map = true, .joined = rectangular && axis > 0};
        loop_over(builder_, next_range(indices), header, users(names[axis]->text),
                  [&](const Expr& index) {
                    indices.push_back(index);
                    nest(indices);
                  });
        return;
      }
      enter();
      for (std::size_t i = 0; i < names.size(); ++i) {
        bind(names[i]->text, weak(indices[i]));
      }
      iteration([&] { return execute(loop.body); });
    };
    nest({});
  });
}

void Translator::run_consume(const syntax::For& loop, const Statement& whole,
                             const Tensor& stream) {
  repeat_at_once(whole, [&](const Action& enter, const Iterate& iteration) {
    consume(builder_, stream, index_hint(loop.target), [&](const Tensor& item) {
      enter();
      iteration([&] {
        assign(loop.target, item);
        return execute(loop.body);
      });
    });
  });
}

void Translator::repeat_at_once(const Statement& whole, const LoopEmitter& emit) {
  repeat(whole, nullptr, emit);
  for (const std::string_view name : frame().liveness->of(whole).assigned) {
    const Unusable is_private{fmt::format(
        "'{}' is private to each iteration of the map at line {}, so it cannot be read after it",
        name, whole.location.line)};
    frame().variables.try_emplace(std::string(name), Binding{is_private, ir::boolean(true)});
  }
}

} // namespace weir::frontend
