// Comprehensions and generators: a list where there are few items, and otherwise an array of them.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/picking.hpp"
#include "frontend/arrays/reshape.hpp"
#include "frontend/arrays/store.hpp"
#include "frontend/python/translator.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

/// An array with a leading axis for each loop of a comprehension, which the innermost fills.
class Table {
public:
  explicit Table(Builder& builder) : builder_(builder), mark_(builder.names.mark()) {}

  void enter(const Expr& count, const Expr& index) {
    shape_.push_back(builder_.simplify(ir::maximum(count, 0)));
    indices_.push_back(index);
  }

  Tensor fill(const Tensor& item) {
    Shape shape = shape_;
    shape.insert(shape.end(), item.shape.begin(), item.shape.end());
    check_rank(builder_, shape.size());
    std::ranges::for_each(shape, [&](const Expr& extent) { check_fixed(extent); });
    Tensor all = materialise(builder_, Tensor{item.element, Tensor::Kind::Blank, shape}, {"items"});
    std::vector<Expr> indices = indices_;
    std::ranges::move(positions(item.rank()), std::back_inserter(indices));
    const Action copy = [&] {
      emit_store(builder_, reindexed(all, indices, item.shape), item.element, "items");
    };
    if (!item.is_view()) {
      copy();
      return all;
    }
    std::string reason =
        fmt::format("the list at line {} holds copies of views, and this write would "
                    "have to reach both; index the array itself",
                    builder_.location().line);
    builder_.emit_stand_ins(builder_.block(copy),
                            {{all.element.name(), viewed_containers(item), std::move(reason)}});
    return all;
  }

  /// The items in order, or those for which the table of conditions holds.
  Tensor rows(const Tensor& items, const std::optional<Tensor>& kept) const {
    if (kept) {
      return fresh(pick(builder_, items, {*kept}, "the items"));
    }
    Shape shape{element_count(shape_)};
    shape.insert(shape.end(), items.shape.begin() + std::ssize(shape_), items.shape.end());
    return reshaped(items, shape);
  }

private:
  void check_fixed(const Expr& extent) const {
    ir::for_each(extent, [&](const Expr& part) {
      if (part.op() == Op::Symbol && Names::is_since(part.name(), mark_)) {
        builder_.fail("the ranges of a long comprehension, and the shape of its items, cannot "
                      "change from item to item; write a loop");
      }
    });
  }

  Builder& builder_;
  Names::Mark mark_;
  Shape shape_;
  std::vector<Expr> indices_;
};

bool has_conditions(const syntax::Expression& clause) {
  return clause.operands.size() > 2;
}

} // namespace

Expr Translator::conjunction(std::span<const Expression> conditions) {
  Expr all = ir::boolean(true);
  for (const Expression& next : conditions) {
    all = as_truth(builder_,
                   choose(all, [&] { return weak(condition(next)); }, [&] { return weak(all); }));
  }
  return all;
}

Value Translator::evaluate_comprehension(const Expression& comprehension) {
  Frame own{nullptr, ++scopes_, frame().scope, frame().position};
  const Pushed scope(frames_, &own);
  if (auto items = unroll_clauses(comprehension, 1)) {
    return Tuple(*std::move(items), true);
  }
  own.variables.clear();
  return tabulate(comprehension);
}

/// Gives nothing, and emits nothing, unless the items are few and known when compiling.
std::optional<std::vector<Value>> Translator::unroll_clauses(const Expression& comprehension,
                                                             std::size_t first) {
  const Override deeper(depth_, depth_ + 1);
  descend();
  if (first == comprehension.operands.size()) {
    return std::vector<Value>(1, settle(builder_, evaluate(comprehension.operands[0]), {"item"}));
  }
  const std::vector<Expression>& clause = comprehension.operands[first].operands;
  std::vector<Value> all;
  bool is_known = true;
  const auto add = [&](const Value& item) {
    assign(clause[0], item);
    if (const auto holds = conjunction(std::span(clause).subspan(2)).as_integer(); holds != 1) {
      return holds.has_value();
    }
    const auto more = unroll_clauses(comprehension, first + 1);
    std::ranges::copy(more.value_or(std::vector<Value>{}), std::back_inserter(all));
    return more.has_value();
  };
  Draft emitted = builder_.scope([&] {
    Value iterable = settle(builder_, evaluate(clause[1]), {});
    if (iterable.as<Tuple>() == nullptr) {
      iterable = as_sequence(builder_, iterable);
      is_known = iterable.as<Sequence>()->count.as_integer().value_or(INT64_MAX) <= most_unrolled;
    }
    is_known = is_known && std::ranges::all_of(
                               known_items(builder_, iterable).value_or(std::vector<Value>{}), add);
  });
  if (!is_known) {
    return std::nullopt;
  }
  builder_.emit(std::move(emitted));
  return all;
}

Value Translator::tabulate(const Expression& comprehension) {
  const auto clauses = std::span(comprehension.operands).subspan(1);
  if (std::ranges::any_of(clauses.first(clauses.size() - 1), has_conditions)) {
    builder_.fail("a long comprehension may have conditions only after its last 'for'");
  }
  std::optional<Table> table;
  std::optional<Tensor> kept;
  Value item;
  Tensor items;
  const Action fill = [&] {
    item = evaluate(comprehension.operands[0]);
    items = table->fill(as_tensor(builder_, item));
  };
  const std::function<void(std::size_t)> nest = [&](std::size_t level) {
    const Override deeper(depth_, depth_ + 1);
    descend();
    const std::vector<Expression>& clause = clauses[level].operands;
    const Sequence sequence = as_sequence(builder_, evaluate(clause[1]));
    Table& own = table ? *table : table.emplace(builder_);
    builder_.loop(
        {.index = {}, .begin = 0, .end = sequence.count}, {"item"}, [&](const Expr& index) {
          own.enter(sequence.count, index);
          assign(clause[0], item_at(builder_, sequence, index));
          if (level + 1 < clauses.size()) {
            nest(level + 1);
          } else if (!has_conditions(clauses[level])) {
            fill();
          } else {
            const Tensor holds =
                materialise(builder_, Tensor{conjunction(std::span(clause).subspan(2))}, {"holds"});
            kept = own.fill(holds);
            builder_.emit(ir::If{holds.element}, {builder_.block(fill), {}});
          }
        });
  };
  nest(0);
  const Tensor rows = table->rows(items, kept);
  if (kept && item.as<Tensor>() != nullptr && item.as<Tensor>()->is_view()) {
    builder_.fail("a long comprehension with a condition cannot list views; index with a mask");
  }
  Sequence sequence = as_sequence(builder_, rows);
  if (const auto* number = item.as<Tensor>(); number != nullptr && number->is_weak()) {
    sequence.pattern = Tuple({weak(std::get<Tensor>(sequence.pattern.items().front()).element)});
  }
  sequence.is_nested = item.as<Tensor>() == nullptr;
  return sequence;
}

} // namespace weir::frontend
