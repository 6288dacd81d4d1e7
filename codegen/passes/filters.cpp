#include "codegen/passes/filters.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/misfit.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// What a tile keeps stays in the first cache.
constexpr std::int64_t tile_length = 2048;
/// A shorter loop does not repay the opening and draining of a stream.
constexpr std::int64_t least_trips = 32;
constexpr std::size_t most_streams = 4;

/// A loop whose body is `prelude`, and then `if condition: kept`.
struct Filter {
  Loop loop;
  /// Assigns the body's scalars.
  Block prelude;
  Expr condition;
  Block kept;
};

bool has_check(const Expr& expr) {
  return expr.op() == Op::Checked || std::ranges::any_of(expr.operands(), has_check);
}

bool is_increment(const Node& node) {
  const Write* write = sole_write(node);
  return write != nullptr && !is_element(write->target) && is_integer(write->target.type()) &&
         write->wcr && write->wcr->op() == Op::Add && write->value.as_integer() == 1;
}

bool is_statement(const Node& node) {
  return node.as<Tasklet>() != nullptr || node.as<Check>() != nullptr;
}

/// Whether running it early, or twice, can be told only from the values that it reads.
bool has_no_effect(const Block& block) {
  const auto is_own = [&](const std::string& name) {
    return std::ranges::count(block.locals, name, &Container::name) != 0;
  };
  const auto is_safe = [](const Node& node) {
    return node.as<Tasklet>() != nullptr && std::ranges::none_of(expressions(node), has_check);
  };
  return std::ranges::all_of(block.locals, is_scalar) &&
         std::ranges::all_of(block.nodes, is_safe) &&
         std::ranges::all_of(written_containers(block), is_own);
}

/// The prelude and the test, with other work for the iterations that pass.
Block guarded(const Filter& filter, Block work, const Location& where) {
  Block body = filter.prelude;
  body.nodes.emplace_back(If{filter.condition, std::move(work)}, where);
  return body;
}

bool feeds_later_tests(const Filter& filter, const Node& whole, const Context& context) {
  Loop tests = filter.loop;
  tests.body = guarded(filter, {}, whole.location());
  const Node testing(std::move(tests), whole.location());
  const std::string& index = filter.loop.index;
  return dependence(context, accesses(context, {&whole, 1}), accesses(context, {&testing, 1}),
                    lt(symbol(index), primed(index)))
      .possible();
}

std::optional<Filter> as_filter(const Node& node, const Context& context) {
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || loop->is_map || loop->step != 1 || loop->schedule.unroll != 1 ||
      loop->body.nodes.empty()) {
    return std::nullopt;
  }
  const auto* branch = loop->body.nodes.back().as<If>();
  if (branch == nullptr || branch->then.nodes.empty() == branch->otherwise.nodes.empty()) {
    return std::nullopt;
  }
  Filter filter = branch->then.nodes.empty()
                      ? Filter{*loop, loop->body, negation(branch->condition), branch->otherwise}
                      : Filter{*loop, loop->body, branch->condition, branch->then};
  filter.prelude.nodes.pop_back();
  const bool fits = std::ranges::any_of(filter.kept.nodes, is_increment) &&
                    std::ranges::all_of(filter.kept.nodes, is_statement) &&
                    std::ranges::all_of(filter.kept.locals, is_scalar) &&
                    has_no_effect(filter.prelude) && !has_check(filter.condition) &&
                    most_trips(*loop).value_or(least_trips) >= least_trips &&
                    !feeds_later_tests(filter, node, context);
  return fits ? std::optional(std::move(filter)) : std::nullopt;
}

/// A store whose place moves on with the counter.
struct Append {
  /// With a symbol for the counter, and with no check or wrap.
  Expr target;
  Expr value;
  /// That holds where those make no difference. It is convex in the counter.
  Expr fits;
};

class Tiler {
public:
  Tiler(Filter filter, const Node& node, const Context& context, Names& names)
      : filter_(std::move(filter)), where_(node.location()), inside_(context.inside(node)),
        names_(&names), tile_(symbol(names.fresh(filter_.loop.index + "_tile"))),
        ordinal_(symbol(names.fresh("ordinal"))), varying_(declared_names(filter_.loop.body)) {
    varying_.push_back(filter_.loop.index);
  }

  Block tiled() const {
    const std::optional<std::vector<Append>> all = appends();
    const Loop tiles{.index = tile_.name(),
                     .begin = filter_.loop.begin,
                     .end = filter_.loop.end,
                     .step = tile_length,
                     .body = all ? by_values(*all) : by_iterations()};
    const Expr is_long = le(least_trips, trip_count(filter_.loop));
    return block_of(If{is_long, block_of(tiles, where_), block_of(filter_.loop, where_)}, where_);
  }

private:
  const Expr& counter() const { return sole_write(filter_.kept.nodes.back())->target; }

  bool varies(const Expr& expr) const { return mentions_any(expr, varying_); }

  std::optional<Append> as_append(const Write& store) const {
    Expr fits = boolean(true);
    bool is_linear = true;
    const auto stride = [&](const Expr& index) {
      const auto found = index.is_pure() ? stride_of(index, ordinal_.name()) : std::nullopt;
      is_linear = is_linear && !varies(index) && found && found->as_integer();
      return found.value_or(0);
    };
    const Expr target = rewrite(store.target, [&](const Expr& part) {
      if (part.op() != Op::Checked) {
        return part == counter() ? ordinal_ : part;
      }
      const Expr& index = if_not_negative(part[0]);
      stride(index);
      fits = both(fits, in_range(index, part[1]));
      return index;
    });
    const auto moving =
        std::ranges::count_if(target.operands(), [&](const Expr& i) { return stride(i) != 0; });
    return is_linear && moving > 0 && !varies(fits)
               ? std::optional(Append{target, store.value, fits})
               : std::nullopt;
  }

  /// Nothing unless the branch appends once to each of a few arrays, and then counts.
  std::optional<std::vector<Append>> appends() const {
    const std::vector<Node>& nodes = filter_.kept.nodes;
    const std::set<std::string> changed = written_containers(filter_.kept);
    if (!is_increment(nodes.back()) || counter().type() != Type::Int64 ||
        changed.size() != nodes.size() || nodes.size() > most_streams + 1) {
      return std::nullopt;
    }
    const auto can_be_pushed = [&](const Expr& value) {
      return !is_complex(value.type()) && !has_check(value) &&
             std::ranges::none_of(changed, [&](const auto& name) { return mentions(value, name); });
    };
    std::vector<Append> all;
    for (const Node& node : std::span(nodes).first(nodes.size() - 1)) {
      const Write* store = sole_write(node);
      const auto found = store != nullptr && !store->wcr && can_be_pushed(store->value)
                             ? as_append(*store)
                             : std::nullopt;
      if (!found) {
        return std::nullopt;
      }
      all.push_back(*found);
    }
    return std::ranges::any_of(all, [&](const Append& one) { return varies(one.value); })
               ? std::optional(all)
               : std::nullopt;
  }

  Loop one_tile() const {
    Loop loop = filter_.loop;
    loop.begin = tile_;
    loop.end = minimum(tile_ + tile_length, loop.end);
    return loop;
  }

  Block in_vectors(Loop loop) const {
    loop.is_map = true;
    loop.schedule = {.placement = Placement::Sequential, .width = LoopSchedule::native_width};
    return block_of(std::move(loop), where_);
  }

  /// The Consume of a new stream, with no body yet.
  Consume drain(Type type) const {
    return {memlet(names_->fresh("kept"), type, {}), names_->fresh("items"),
            names_->fresh("taken")};
  }

  /// Computes the value before the test where that is safe, so that its loads need no mask.
  Expr in_all_lanes(const Expr& value, Block& prelude) const {
    bool is_safe = true;
    for_each(value, [&](const Expr& part) {
      is_safe = is_safe && (!is_element(part) || is_in_range(inside_, part));
    });
    if (!is_safe) {
      return value;
    }
    const Container local{.name = names_->fresh("value"), .type = value.type()};
    Expr computed = memlet(local.name, local.type, {});
    prelude.locals.push_back(local);
    prelude.nodes.emplace_back(assignment(computed, value), where_);
    return computed;
  }

  /// Fills each drain's stream with its value, for the iterations that pass, and runs `work` inside
  /// all the drains.
  Block gather(std::vector<std::pair<Consume, Expr>> drains, Block work) const {
    Filter tests = filter_;
    Block pushes;
    std::vector<Container> streams;
    for (auto& [consume, value] : drains) {
      streams.push_back({.name = consume.stream.name(),
                         .type = value.type(),
                         .storage = Storage::Stream,
                         .location = where_});
      pushes.nodes.emplace_back(Push{consume.stream, in_all_lanes(value, tests.prelude)}, where_);
      consume.body = std::move(work);
      work = block_of(std::move(consume), where_);
    }
    Loop loop = one_tile();
    loop.body = guarded(tests, std::move(pushes), where_);
    Block result = in_vectors(std::move(loop));
    result.locals = std::move(streams);
    append(result, work);
    return result;
  }

  Block by_values(const std::vector<Append>& appends) const {
    const Expr first = symbol(names_->fresh("first"));
    const Expr item = symbol(names_->fresh("item"));
    const auto at = [&](const Expr& expr, const Expr& number) {
      return simplify(substitute(expr, {{ordinal_.name(), first + number}}));
    };
    std::vector<std::pair<Consume, Expr>> drains;
    Block stores;
    Expr fits = boolean(true);
    for (const Append& one : appends) {
      Expr value = one.value;
      if (varies(value)) {
        const Consume& own = drains.emplace_back(drain(value.type()), value).first;
        value = memlet(own.items, value.type(), {item});
      }
      stores.nodes.emplace_back(assignment(at(one.target, item), value), where_);
      fits = both(fits, one.fits);
    }
    const Expr taken = symbol(drains.front().first.count);
    Block copy = in_vectors(counted_loop(item.name(), taken, std::move(stores)));
    copy.nodes.emplace_back(assignment(counter(), first + taken), where_);
    const If store{both(at(fits, 0), at(fits, taken - 1)), copy, block_of(one_tile(), where_)};
    const Let from_counter{first.name(), counter(), block_of(store, where_)};
    return gather(std::move(drains),
                  block_of(If{lt(0, taken), block_of(from_counter, where_)}, where_));
  }

  Block by_iterations() const {
    const Consume offsets = drain(Type::Int32);
    const Expr item = symbol(names_->fresh("item"));
    const Expr offset = cast(Type::Int64, memlet(offsets.items, Type::Int32, {item}));
    Let iteration{filter_.loop.index, tile_ + offset, filter_.prelude};
    append(iteration.body, filter_.kept);
    const Loop replay =
        counted_loop(item.name(), symbol(offsets.count), block_of(iteration, where_));
    return gather({{offsets, cast(Type::Int32, symbol(filter_.loop.index) - tile_)}},
                  block_of(replay, where_));
  }

  Filter filter_;
  Location where_;
  Context inside_;
  Names* names_;
  Expr tile_;
  /// Stands for the counter's value.
  Expr ordinal_;
  /// What differs from one iteration to the next.
  std::vector<std::string> varying_;
};

} // namespace

Block vectorise_filters(const Block& block, const Context& context, Names& names) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    if (const auto* loop = node.as<Loop>(); loop != nullptr && loop->schedule.width != 1) {
      return std::vector{node};
    }
    if (std::optional<Filter> filter = as_filter(node, here)) {
      return Tiler(std::move(*filter), node, here, names).tiled().nodes;
    }
    return std::vector{rewrite_children(node, here, rule)};
  };
  return any_node(block, is_increment) ? rewrite(block, context, rule) : block;
}

} // namespace weir::codegen
