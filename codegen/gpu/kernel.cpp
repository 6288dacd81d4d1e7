#include "codegen/gpu/kernel.hpp"

#include "codegen/gpu/barriers.hpp"
#include "codegen/gpu/deal.hpp"
#include "codegen/gpu/double_buffer.hpp"
#include "codegen/gpu/grid.hpp"
#include "codegen/gpu/histograms.hpp"
#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/outboxes.hpp"
#include "codegen/gpu/phases.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/gpu/reduce.hpp"
#include "codegen/gpu/separate.hpp"
#include "codegen/gpu/tensor_cores.hpp"
#include "codegen/passes/atomics.hpp"
#include "ir/integers.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// A kernel that reduces has this many blocks at most: enough to fill a device twice, and so few
/// that their atomics cost nothing.
constexpr std::int64_t most_reducing_blocks = 2048;
/// What the arrays that overflow may take in one launch, unless a single block needs more.
constexpr double workspace_bytes = 512 << 20;

/// Junk from a kernel that failed could keep such code running for ever.
bool follows_data(const Node& node) {
  return node.as<While>() != nullptr ||
         (node.as<Let>() != nullptr && !node.as<Let>()->value.is_pure());
}

/// Whether an index reads what the code does not declare, and so what another kernel has checked.
bool trusts_an_index(const Block& code) {
  const std::vector<std::string> own = declared_names(code);
  bool trusts = false;
  for_each_memlet(code, [&](const Expr& memlet) {
    for (const Expr& index : memlet.operands()) {
      for_each(index, [&](const Expr& part) {
        trusts = trusts || (part.op() == Op::Memlet && std::ranges::count(own, part.name()) == 0);
      });
    }
  });
  return trusts;
}

/// Drops the names that nothing uses, and those that only stand for a number or another name.
Block without_idle_lets(const Block& block) {
  return rewrite_nodes(block, [](const Node& node) {
    const auto* let = node.as<Let>();
    if (let == nullptr || intrinsic_of(node) || !let->value.is_pure() ||
        (!let->value.operands().empty() && mentions(let->body, let->name))) {
      return std::vector{node};
    }
    const Block body = substitute(let->body, {{let->name, let->value}});
    return std::vector{Node(If{boolean(true), body}, node.location())};
  });
}

class KernelBuilder {
public:
  KernelBuilder(const Node& nest, const Context& context, const Gpu& gpu, Names& names)
      : where_(nest.location()), gpu_(&gpu), names_(&names), inside_(context),
        launch_{symbol(names.fresh("block")), symbol(names.fresh("thread")), 1},
        tile_(symbol(names.fresh("tile"))), first_(symbol(names.fresh("first_block"))) {
    const bool has_blocks = nest.as<Loop>()->schedule.placement == Placement::Block;
    grid_ = group_of(has_blocks ? nest : as_blocks_of_threads(nest, context, names));
    tiles_ = iteration_count(grid_);
    if (!has_blocks) {
      most_workers_ = iteration_count(group_of(nest));
    }
    for (const Loop& loop : grid_) {
      inside_ = inside_.with(fact_of(loop));
    }
    const int threads = threads_in(grid_.back().body);
    launch_.threads = threads == 1 ? 1 : static_cast<int>(round_up(threads, gpu.warp));
  }

  /// In two versions, if only the sizes can tell whether its histograms fit.
  Block build(bool may_follow_a_failure) const {
    std::vector<Histogram> histograms = Histogram::find(grid_.back().body, inside_, *names_);
    Block with_all = build(histograms, may_follow_a_failure);
    Expr all_fit = boolean(true);
    for (const Histogram& histogram : histograms) {
      all_fit = both(all_fit, histogram.fits());
    }
    if (std::erase_if(histograms, [](const Histogram& h) { return !h.fits().as_integer(); }) == 0) {
      return with_all;
    }
    return block_of(If{all_fit, with_all, build(histograms, may_follow_a_failure)}, where_);
  }

private:
  Block build(std::span<const Histogram> histograms, bool may_follow_a_failure) const {
    std::vector<std::string> indices;
    std::ranges::transform(grid_, std::back_inserter(indices), &Loop::index);
    const Reducer reducer(launch_, gpu_->warp, atomic_containers(grid_.back().body), *names_);
    auto [code, body, after] = reducer.hoist(phases(), indices);
    const bool reduces = !after.nodes.empty() || !histograms.empty();
    body = with_outboxes(in_step(reducer.reduce(body), code.locals));
    body = in_iteration(tile_, grid_, body, *names_);
    const Expr own_tile = first_ + launch_.block;
    append(code, !histograms.empty() ? over_tiles(body, own_tile, histograms)
                 : reduces           ? over_tiles(body, own_tile, tiles_)
                                     : block_of(Let{tile_.name(), own_tile, body}, where_));
    append(code, in_step(after, code.locals));
    if (may_follow_a_failure && (any_node(code, follows_data) || trusts_an_index(code))) {
      code.nodes.insert(code.nodes.begin(), barrier(symbol(std::string(failure_flag), Type::Bool)));
    }
    return launches(allot_memory(leave_together(code, *names_), launch_),
                    reduces ? simplify(minimum(tiles_, most_reducing_blocks)) : tiles_);
  }

  Block phases() const {
    Block body = separate_block_code(double_buffers(grid_.back().body, inside_, *names_), *names_);
    body = deal_iterations(body, inside_, launch_.thread, *names_);
    body = distribute_arrays(body, inside_, launch_.thread);
    return write_out_loops(use_tensor_cores(body, *gpu_, launch_.thread, *names_));
  }

  Block in_step(const Block& block, const std::vector<Container>& around) const {
    if (launch_.threads == 1) {
      return block;
    }
    Block whole{.locals = around};
    append(whole, block);
    return {place_barriers(whole, inside_, launch_.thread).nodes, block.locals};
  }

  Block over_tiles(Block body, const Expr& begin, const Expr& end) const {
    if (declares_shared(body)) {
      body.nodes.push_back(barrier());
    }
    Loop loop = counted_loop(tile_.name(), end, std::move(body));
    loop.begin = begin;
    loop.step = most_reducing_blocks;
    return block_of(std::move(loop), where_);
  }

  /// In rounds, after each of which the block merges its copies, before a count can overflow.
  Block over_tiles(Block body, const Expr& begin, std::span<const Histogram> histograms) const {
    Loop rounds = counted_loop(names_->fresh("first_tile"), tiles_);
    rounds.begin = begin;
    rounds.step = most_reducing_blocks *
                  std::ranges::min(histograms, {}, &Histogram::most_tiles).most_tiles();
    Block clear;
    Block merge;
    for (const Histogram& histogram : histograms) {
      rounds.body.locals.push_back(histogram.copy());
      append(clear, histogram.clear(launch_.thread, launch_.threads, *names_));
      append(merge, histogram.merge(launch_.thread, launch_.threads, *names_));
      body = histogram.redirect(body);
    }
    const Expr first = symbol(rounds.index);
    rounds.body.nodes = {phase(launch_.thread, launch_.threads, clear, where_), barrier()};
    append(rounds.body, over_tiles(body, first, minimum(first + rounds.step, tiles_)));
    // A thread merges the bins that it clears, so the next round need not wait.
    append(rounds.body, {{barrier(), phase(launch_.thread, launch_.threads, merge, where_)}});
    return block_of(std::move(rounds), where_);
  }

  /// Every thread runs every phase that has it.
  Block without_phases(const Block& block) const {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      const auto* loop = node.as<Loop>();
      if (!is_thread_nest(node)) {
        result.nodes.push_back(
            map_blocks(node, [&](const Block& inner, auto) { return without_phases(inner); }));
      } else {
        const Expr has_part =
            loop->end == launch_.threads ? boolean(true) : lt(launch_.thread, loop->end);
        result.nodes.emplace_back(If{has_part, loop->body}, node.location());
      }
    }
    return result;
  }

  /// The most blocks of one launch, for the limits of a grid and of the workspace.
  Expr most_blocks(std::span<const Overflow> overflow) const {
    const Expr largest_grid = std::int64_t{UINT32_MAX} / std::max(launch_.threads, 2);
    Expr bytes = constant(1, Type::Float64);
    for (const Overflow& array : overflow) {
      bytes = bytes + array.bytes_per_block(launch_.threads);
    }
    const Expr room = apply(Op::Div, {constant(workspace_bytes, Type::Float64), bytes});
    return overflow.empty() ? largest_grid
                            : minimum(maximum(cast(Type::Int64, room), 1), largest_grid);
  }

  Block launch(const Allotted& kernel, const Expr& count) const {
    const Expr blocks = symbol(names_->fresh("blocks"));
    Loop grid = counted_loop(launch_.block.name(), blocks);
    grid.schedule.placement = Placement::Block;
    grid.body = {{phase(launch_.thread, launch_.threads, without_phases(kernel.body), where_)}};
    Block block = block_of(std::move(grid), where_);
    const Expr threads = blocks * launch_.threads;
    for (const Overflow& array : kernel.overflow) {
      block.locals.push_back(
          array.container(blocks, minimum(threads, most_workers_.value_or(threads))));
    }
    return block_of(Let{blocks.name(), simplify(count), block}, where_);
  }

  Block launches(const Allotted& kernel, const Expr& blocks) const {
    const Expr most = most_blocks(kernel.overflow);
    const auto fixed = most.as_integer();
    if (fixed && evident_maximum(blocks).value_or(INT64_MAX) <= *fixed) {
      return substitute(launch(kernel, blocks), {{first_.name(), 0}});
    }
    const Block one = launch(kernel, minimum(blocks - first_, most));
    if (fixed) {
      Loop loop = counted_loop(first_.name(), blocks, one);
      loop.step = *fixed;
      return block_of(std::move(loop), where_);
    }
    const Expr round = symbol(names_->fresh("round"));
    const Block numbered = block_of(Let{first_.name(), round * most, one}, where_);
    return block_of(counted_loop(round.name(), floor_div(blocks + most - 1, most), numbered),
                    where_);
  }

  Location where_;
  const Gpu* gpu_;
  Names* names_;
  Context inside_;
  Launch launch_;
  Expr tile_;
  /// The number, among those of all launches, of this launch's first block.
  Expr first_;
  std::vector<Loop> grid_;
  Expr tiles_;
  std::optional<Expr> most_workers_;
};

} // namespace

Block lower_kernels(const Block& block, const Context& context, const Gpu& gpu, Names& names) {
  const auto is_check = [](const Node& node) { return node.as<Check>() != nullptr; };
  const bool can_fail = any_node(
      block, [&](const Node& node) { return is_kernel(node) && any_node({{node}}, is_check); });
  const ContextRule rule = [&](const Node& node, const Context& here) {
    return is_kernel(node)
               ? without_idle_lets(KernelBuilder(node, here, gpu, names).build(can_fail)).nodes
               : std::vector{rewrite_children(node, here, rule)};
  };
  return rewrite(block, context.declaring(block.locals), rule);
}

} // namespace weir::codegen::gpu
