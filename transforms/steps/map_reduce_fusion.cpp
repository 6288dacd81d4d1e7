#include "transforms/steps/map_reduce_fusion.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/update.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"
#include "transforms/motion/recompute.hpp"
#include "transforms/steps/inline.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using Kind = ir::Access::Kind;

/// How many element-wise temporaries may stand between a map and its reduction.
constexpr int longest_chain = 16;

std::optional<ir::Write> update_of(const ir::Node& node) {
  const ir::Write* write = ir::sole_write(node);
  if (write == nullptr) {
    return std::nullopt;
  }
  return write->wcr ? *write : as_update(*write);
}

/// Each element that is read must have been stored once, before any reduction starts.
void require_stored_once(const Lifetime& lifetime) {
  const std::string& name = lifetime.name();
  const std::optional<ir::Cursor> reader = first_reader(lifetime);
  if (!reader) {
    refuse("nothing reduces {}", name);
  }
  for (const ir::Cursor& use : lifetime.uses) {
    if (ir::writes(use.node(), name) &&
        lifetime.run.holder(use).index() >= lifetime.run.holder(*reader).index()) {
      refuse("{} is read on line {} before it is complete", name, reader->node().location().line);
    }
  }
  const ir::Context context = lifetime.run.first.context();
  const std::vector<ir::Access> accesses = lifetime.run.accesses(name);
  const std::vector<ir::Access> stores = of_kind(accesses, Kind::Store);
  if (!of_kind(accesses, Kind::Update).empty() || !ir::touches_once(context, stores)) {
    refuse("an element of {} may be written more than once", name);
  }
  if (!ir::covers(context, stores, of_kind(accesses, Kind::Read))) {
    refuse("some elements of {} may be read but not stored", name);
  }
  require_faults_are_read(lifetime);
}

/// One move towards giving the reader a perfect nest of its own, unless it has one.
std::optional<ir::Program> isolate(const Lifetime& lifetime, const ir::Cursor& reader) {
  for (ir::Cursor inner = reader; inner.depth() > lifetime.run.first.depth();
       inner = inner.parent().value()) {
    const ir::Cursor outer = inner.parent().value();
    if (const auto* library = outer.node().as<ir::Library>()) {
      return outer.replace(library->definition.nodes);
    }
    const auto* loop = outer.node().as<ir::Loop>();
    if (loop == nullptr) {
      refuse("the reduction of {} stands under a condition", lifetime.name());
    }
    if (loop->body.nodes.size() > 1 || !loop->body.locals.empty()) {
      return apply(reader.program(), {"MapFission", {loop->index}});
    }
  }
  return std::nullopt;
}

/// A perfect nest around one update, which reads each element of the temporary at most once.
struct Reduction {
  ir::Cursor place;
  ir::Cursor nest;
  ir::Write update;
  ir::Expr source;
  Inverse inverse;
};

Reduction require_reduction(const Lifetime& lifetime, const ir::Cursor& reader, ir::Write update) {
  const std::string& name = lifetime.name();
  const ir::Cursor nest = lifetime.run.holder(reader);
  const std::vector<ir::Expr> sources = memlets_of(update.value, name);
  if (sources.size() != 1 || ir::mentions(update.target, name)) {
    refuse("a term of the reduction is not a function of one element of {}; try Inline({})", name,
           name);
  }
  const std::optional<Inverse> inverse = Inverse::of(sources[0], reader, nest.depth());
  if (!inverse) {
    refuse("the reduction may read an element of {} more than once; try Inline({})", name, name);
  }
  const ir::Context context = nest.context();
  const ir::Block updating = with_write(nest.node(), update);
  const std::vector<ir::Access> own = ir::accesses(context, updating.nodes, update.target.name());
  require_none(ir::dependence(context, own, own), "the reduction reads its own result");
  return {reader, nest, std::move(update), sources[0], *inverse};
}

/// What the reduction does with the value of one store, made at `context`.
std::vector<ir::Node> contribution(const Reduction& reduction, const ir::Write& store,
                                   const ir::Context& context) {
  const ir::Expr is_read = reduction.inverse.exists(store.target);
  if (ir::prove(context, ir::negation(is_read))) {
    return {};
  }
  const ir::Expr term = ir::rewrite(
      reduction.inverse.at(store.target, reduction.update.value), [&](const ir::Expr& part) {
        return part.op() == ir::Op::Memlet && part.name() == store.target.name() ? store.value
                                                                                 : part;
      });
  require_bounded(term);
  const ir::Write update{reduction.inverse.at(store.target, reduction.update.target), term,
                         reduction.update.wcr};
  const ir::Location& where = reduction.place.node().location();
  const ir::Node tasklet(ir::Tasklet{{update}}, where);
  if (ir::prove(context, is_read)) {
    return {tasklet};
  }
  return {ir::Node(ir::If{ir::simplify(context, is_read), {{tasklet}}}, where)};
}

/// Moves ahead of the producers what the reduction needs: its start values, above all.
std::vector<ir::Node> clear_way(const Lifetime& lifetime, const Reduction& reduction) {
  const Run run = Run::between(lifetime.run.first, reduction.nest);
  Parting parting = make_way(run, lifetime.name());
  if (ir::mentions(ir::Block{parting.ahead}, lifetime.name())) {
    refuse("the reduction depends on a statement that stores {}", lifetime.name());
  }
  require_none(
      conflict(run.first.context(), run.nodes().first(1), run.nodes().last(1), lifetime.name()),
      "the reduction cannot run together with the map");
  std::vector<ir::Node> nodes = std::move(parting.ahead);
  nodes.push_back(run.nodes().front());
  std::ranges::move(parting.behind, std::back_inserter(nodes));
  nodes.push_back(run.nodes().back());
  return nodes;
}

/// Puts the first reduction's updates beside the stores, which stay for the other reductions.
ir::Program absorb(const Lifetime& before, const Reduction& found) {
  const ir::Program cleared =
      splice(Run::between(before.run.first, found.nest), {clear_way(before, found)});
  const Lifetime lifetime = lifetime_of(cleared, before.name());
  const ir::Cursor reader = first_reader(lifetime).value();
  const auto rule = [&](const ir::Cursor& use, const ir::Node& node) {
    std::vector<ir::Node> nodes;
    if (same_node(use, reader)) {
      return nodes;
    }
    for (const ir::Access& store : of_kind(own_accesses(use, lifetime.name()), Kind::Store)) {
      std::ranges::move(contribution(found, *store.write, store.context),
                        std::back_inserter(nodes));
    }
    nodes.push_back(node);
    return nodes;
  };
  return splice(lifetime.run, {rewrite_uses(lifetime.run, lifetime.name(), rule)});
}

/// The same reduction made in a new temporary and then copied, if its start values are stored just
/// before it. A producer can then read the old destination to the end.
std::optional<ir::Program> stage(const Reduction& reduction) {
  const std::string& destination = reduction.update.target.name();
  const ir::Context context = reduction.nest.context();
  const Run start{reduction.nest.sibling(reduction.nest.index() - 1)};
  const std::vector<ir::Access> stores = all_writes(start);
  // Its nest will also make the copy, so that store must be all that it does.
  std::size_t writes = 0;
  ir::for_each(ir::Block{{start.first.node()}},
               [&](const ir::Node& node) { writes += ir::targets(node).size(); });
  if (writes != 1 || stores.size() != 1 || stores[0].kind != Kind::Store ||
      start.accesses().size() != 1 || stores[0].container() != destination ||
      start.first.node().as<ir::Library>() != nullptr ||
      !ir::covers(context, stores, Run{reduction.nest}.accesses(destination))) {
    return std::nullopt;
  }
  FreshNames names(context.program());
  const ir::Container& original = context.container(destination);
  const ir::Container partial{.name = names.take(destination + "_partial"),
                              .type = original.type,
                              .shape = original.shape,
                              .location = original.location};
  const ir::Expr& element = stores[0].memlet;
  const ir::Write copy{element, ir::memlet(partial.name, partial.type, element.operands())};

  const Run both = Run::between(start.first, reduction.nest);
  ir::Block staged =
      ir::rename({{both.nodes().begin(), both.nodes().end()}}, {{destination, partial.name}});
  staged.nodes.emplace_back(
      ir::Library{ir::Library::Kind::Copy, names.copy(with_write(start.first.node(), copy))},
      reduction.nest.node().location());
  staged.locals = {partial};
  const ir::Program program = splice(both, std::move(staged));
  return try_apply(program, {"Shrink", {partial.name}}).value_or(program);
}

ir::Program absorb_or_stage(const Lifetime& lifetime, const Reduction& reduction) {
  try {
    return absorb(lifetime, reduction);
  } catch (const Refusal&) {
    const std::optional<ir::Program> staged = stage(reduction);
    if (!staged) {
      throw;
    }
    const Lifetime later = lifetime_of(*staged, lifetime.name());
    const ir::Cursor reader = first_reader(later).value();
    return absorb(later, require_reduction(later, reader, update_of(reader.node()).value()));
  }
}

ir::Program fuse(const ir::Program& original, const std::string& name, int chain);

/// Whether the store gives start values to a reduction of the temporary.
bool starts_reduction(const Lifetime& lifetime, const ir::Write& store) {
  return std::ranges::any_of(lifetime.uses, [&](const ir::Cursor& use) {
    const std::optional<ir::Write> update = update_of(use.node());
    return update && update->target.name() == store.target.name();
  });
}

/// A reader that only stores may start a reduction that has no identity, from its first term. Or it
/// may compute another temporary, which is then the first half of a term.
ir::Program fuse_through(const Lifetime& lifetime, const ir::Cursor& reader, int chain) {
  const ir::Write* write = ir::sole_write(reader.node());
  if (write != nullptr && starts_reduction(lifetime, *write)) {
    return inline_into_first_reader(reader.program(), lifetime.name());
  }
  if (write == nullptr || chain == longest_chain ||
      !ir::find_scope(reader.program(), write->target.name())) {
    refuse("{} is also needed on line {}, which is not a reduction", lifetime.name(),
           reader.node().location().line);
  }
  return fuse(reader.program(), write->target.name(), chain + 1);
}

ir::Program fuse(const ir::Program& original, const std::string& name, int chain) {
  if (!first_reader(lifetime_of(original, name))) {
    refuse("nothing reduces {}", name);
  }
  ir::Program program = try_apply(original, {"RemoveDeadStores", {name}}).value_or(original);
  require_stored_once(lifetime_of(program, name));
  std::vector<std::string> destinations;
  for (;;) {
    const Lifetime lifetime = lifetime_of(program, name);
    const std::optional<ir::Cursor> reader = first_reader(lifetime);
    if (!reader) {
      program = drop_writes(lifetime);
      break;
    }
    if (const std::optional<ir::Write> update = update_of(reader->node()); !update) {
      program = fuse_through(lifetime, *reader, chain);
    } else if (std::optional<ir::Program> isolated = isolate(lifetime, *reader)) {
      program = *std::move(isolated);
    } else {
      destinations.push_back(update->target.name());
      program = absorb_or_stage(lifetime, require_reduction(lifetime, *reader, *update));
    }
  }
  for (const std::string& destination : destinations) {
    if (chain == 0 && ir::find_scope(program, destination)) {
      program = try_apply(program, {"RemoveCopy", {destination}}).value_or(program);
    }
  }
  return program;
}

ir::Program run(const ir::Program& program, const Call& call) {
  return fuse(program, Arguments(call, {"temporary"}).name("temporary"), 0);
}

Schedule candidates(const ir::Program& program) {
  return for_each_temporary(program, "MapReduceFusion");
}

} // namespace

const Step map_reduce_fusion{
    "MapReduceFusion", "MapReduceFusion(TEMPORARY)",
    "Makes the map that fills a temporary update the result of its reduction instead.", run,
    candidates};

} // namespace weir::transforms
