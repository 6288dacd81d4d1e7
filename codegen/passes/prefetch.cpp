#include "codegen/passes/prefetch.hpp"

#include "codegen/passes/batch_prefetch.hpp"
#include "codegen/passes/marks.hpp"
#include "ir/analysis/access.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// One element in each cache line that an unrolled nest writes, counting back from the end of a
/// row: the tile before has brought in the line that the two share.
void prefetch_writes(const Block& block, const Context& context, const Machine& machine,
                     Block& out) {
  for (const Node& node : block.nodes) {
    if (const auto* tasklet = node.as<Tasklet>()) {
      for (const Write& write : tasklet->writes) {
        const Container* container = context.find(write.target.name());
        if (container != nullptr && has_pure_indices(write.target) &&
            !fits_in(*container, machine.l1_bytes)) {
          add_prefetch(write.target, *container, out);
        }
      }
    }
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || loop->schedule.unroll != LoopSchedule::whole) {
      continue;
    }
    const std::int64_t width = loop->schedule.width;
    const std::int64_t stride = width == 1 ? 1 : width * line_bytes / machine.vector_bytes;
    for (auto trip = trip_count(*loop).as_integer().value_or(0) - 1; trip >= 0; trip -= stride) {
      prefetch_writes(substitute(loop->body, {{loop->index, loop->begin + trip * loop->step}}),
                      context, machine, out);
    }
  }
}

/// A packed operand is a temporary whose first index picks a panel that the whole loop stays in.
Block next_panels(const Loop& loop, const Context& context, const Machine& machine) {
  Block body = loop.body;
  for (const Loop* inner = sole_loop(body); inner != nullptr; inner = sole_loop(body)) {
    body = substitute(inner->body, {{inner->index, inner->begin}});
  }
  Block prefetches;
  std::set<std::string> seen;
  const std::vector<std::string> inner_names = declared_names(body);
  for (const Access& read : accesses(context.declaring(body.locals), body.nodes)) {
    std::vector<Expr> indices = read.memlet.operands();
    if (indices.size() < 3) { // as has the sink of an inner loop's hint, which is no container
      continue;
    }
    const Container& container = read.context.container(read.container());
    const bool is_panel = indices[0].op() == Op::FloorDiv && !mentions(indices[0], loop.index) &&
                          mentions(read.memlet, loop.index) &&
                          std::ranges::all_of(indices, &Expr::is_pure) &&
                          !mentions_any(read.memlet, inner_names);
    if (is_panel && constant_bytes(container) > static_cast<double>(machine.l2_bytes) &&
        seen.insert(container.name).second) {
      indices[0] = indices[0] + 1;
      add_prefetch(read.memlet.with_operands(std::move(indices)), container, prefetches);
    }
  }
  return prefetches;
}

bool is_long_loop(const Node& node) {
  return node.as<Loop>() != nullptr && node.as<Loop>()->schedule.unroll != LoopSchedule::whole;
}

Block around_long_loop(Block block, const Context& context, const Machine& machine) {
  const auto sum = std::ranges::find_if(block.nodes, is_long_loop);
  if (sum == block.nodes.end() ||
      std::ranges::count(block.locals, Storage::Register, &Container::storage) == 0) {
    return block;
  }
  Loop loop = *sum->as<Loop>();
  if (const Block ahead = next_panels(loop, context, machine);
      !ahead.nodes.empty() && loop.schedule.width == 1) {
    // Unrolling decides this test when compiling.
    const Expr is_due = eq(mod(symbol(loop.index) - loop.begin, 2 * loop.step), 0);
    loop.body.nodes.emplace_back(If{is_due, ahead}, sum->location());
    *sum = Node(std::move(loop), sum->location());
  }
  Block before;
  prefetch_writes({{sum + 1, block.nodes.end()}}, context, machine, before);
  block.nodes.insert(sum, before.nodes.begin(), before.nodes.end());
  return block;
}

/// Where a loop over rows packs a stretch of each into panels. The stretches are too short for the
/// hardware to follow, so each piece fetches the one that lies some rows further on.
Node with_rows_ahead(const Node& node, const Context& context) {
  constexpr std::int64_t rows_ahead = 8;
  const auto* rows = node.as<Loop>();
  const Loop* pieces = rows != nullptr ? sole_loop(rows->body) : nullptr;
  if (pieces == nullptr || pieces->step == 1 || pieces->schedule.width > 1) {
    return node;
  }
  const std::vector<Access> all = accesses(context, std::span(&node, 1));
  if (all.size() < 2 || all[1].write == nullptr || all[1].write->value != all[0].memlet ||
      !is_in_a_panel(all[1].memlet) || all[0].memlet.operands().size() < 2) {
    return node;
  }
  const Expr& source = all[0].memlet;
  Substitution ahead{{rows->index, symbol(rows->index) + rows_ahead}};
  for (const std::string& inner : declared_names(pieces->body)) {
    ahead.emplace(inner, symbol(pieces->index));
  }
  if (!has_pure_indices(source) || mentions(source.operands().back(), rows->index)) {
    return node;
  }
  Loop inner = *pieces;
  add_prefetch(substitute(source, ahead), context.container(source.name()), inner.body);
  Loop outer = *rows;
  outer.body = block_of(std::move(inner), node.location());
  return {std::move(outer), node.location()};
}

} // namespace

Block add_prefetches(const Block& block, const Context& context, const Machine& machine) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    if (node.as<Loop>() != nullptr && node.as<Loop>()->schedule.width > 1) {
      return std::vector{node};
    }
    if (const std::optional<Node> batch = with_later_slices(node, here, machine)) {
      return std::vector{*batch};
    }
    return std::vector{
        map_blocks(with_rows_ahead(node, here), [&](const Block& inner, std::size_t which) {
          const Context inside = here.inside(node, which);
          return around_long_loop(rewrite(inner, inside, rule), inside, machine);
        })};
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
