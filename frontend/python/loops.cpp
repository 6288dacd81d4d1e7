// Loops and maps. A body is translated again until the types that it carries stop changing.
#include "frontend/python/operators.hpp"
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

/// The first name in a loop's target.
Hint index_hint(const syntax::Expression& target) {
  if (target.kind == Kind::Name) {
    return users(target.text);
  }
  return target.operands.empty() ? Hint{"index"} : index_hint(target.operands.front());
}

bool has_value(const Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found != variables.end() &&
         found->second.value.value_or(Unusable{}).as<Unusable>() == nullptr;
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

void Translator::repeat(const Statement& statement, Join* exit, const LoopEmitter& emit) {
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
  std::vector<Edge> seen{{outside}};
  Merge::Rules at_head = rules(builder_.names.mark(), false);
  const std::size_t operations = builder_.operations;
  const std::size_t returns = frame().returns->edges.size();
  while (true) {
    Join next{builder_.names.make({"next"}), &facts.at_head};
    std::optional<Merge> head;
    const Action enter = [&] {
      frame().variables = outside;
      head->open(frame().variables);
    };
    Draft attempt = builder_.block([&] {
      at_head.loop_time = builder_.now();
      head.emplace(builder_, carried, seen, at_head);
      seen.front().gap = builder_.gap();
      head->connect(seen.front());
      emit(enter, [&](const Path& body) { run_iteration(next, exit, body); });
    });
    if (std::ranges::all_of(next.edges, [&](const Edge& edge) { return head->accepts(edge); })) {
      std::ranges::for_each(next.edges, [&](const Edge& edge) { head->connect(edge); });
      builder_.emit(std::move(attempt));
      enter();
      return;
    }
    std::ranges::move(next.edges, std::back_inserter(seen));
    builder_.operations = operations;
    frame().returns->edges.resize(returns);
    if (!is_map) {
      exit->edges.clear();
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
  Join exit{builder_.names.make({"end_while"}), &begin_compound(whole).after};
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
  Join exit{builder_.names.make({"end_for"}), &begin_compound(whole).after};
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
  const Pushed held(held_, {{"iterable", {iterable}}});
  return joined(exit, [&] {
    if (const auto* items = iterable.as<Tuple>()) {
      return unroll(statement, whole, *items, exit) && execute(statement.otherwise);
    }
    iterate(statement, whole, iterable, exit);
    return execute(statement.otherwise);
  });
}

bool Translator::unroll(const syntax::For& loop, const Statement& whole, const Tuple& items,
                        Join& exit) {
  return std::ranges::all_of(items.items(), [&](const Value& item) {
    builder_.spend();
    Join next{builder_.names.make({"next"}), &frame().liveness->of(whole).at_head};
    const Pushed inside(frame().loops, {&exit, &next});
    return joined(next, [&] {
      assign(loop.target, item);
      return execute(loop.body);
    });
  });
}

void Translator::iterate(const syntax::For& loop, const Statement& whole, const Value& iterable,
                         Join& exit) {
  const Sequence sequence = as_sequence(builder_, iterable);
  const auto* given = iterable.as<Range>();
  const Range range = given != nullptr ? *given : Range{0, sequence.count, 1};
  repeat(whole, &exit, [&](const Action& enter, const Iterate& iteration) {
    loop_over(builder_, range, {}, index_hint(loop.target), [&](const Expr& index) {
      enter();
      iteration([&] {
        assign(loop.target, given != nullptr ? weak(index) : item_at(builder_, sequence, index));
        return execute(loop.body);
      });
    });
  });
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
  repeat(whole, nullptr, [&](const Action& enter, const Iterate& iteration) {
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
  for (const std::string_view name : frame().liveness->of(whole).assigned) {
    const Unusable is_private{fmt::format(
        "'{}' is private to each iteration of the map at line {}, so it cannot be read after it",
        name, whole.location.line)};
    frame().variables.try_emplace(std::string(name), Binding{is_private, ir::boolean(true)});
  }
}

} // namespace weir::frontend
