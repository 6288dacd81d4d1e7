#include "codegen/gpu/short_rows.hpp"

#include "codegen/gpu/grid.hpp"
#include "codegen/gpu/placement.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "ir/from_data.hpp"
#include "ir/shared_memory.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// A block takes several rows only if that leaves this many: twice what a large device holds.
constexpr std::int64_t enough_blocks = 8192;
/// A loop this short is never worth a barrier.
constexpr std::int64_t always_short = 8;

std::set<std::string> locals_of(const Block& block) {
  std::set<std::string> names;
  for_each_local(block, [&](const Container& local) { names.insert(local.name); });
  return names;
}

/// Whether a thread could run the row alone, and would soon be done if its ragged loops were short.
bool suits_a_thread(const Block& row) {
  const std::set<std::string> atomic = atomic_containers(row);
  bool fits = true;
  for_each_local(row, [&](const Container& local) {
    fits = fits && fits_in(local, private_bytes_unasked) && !is_shared(local.storage) &&
           !atomic.contains(local.name);
  });
  return fits && !any_node(row, [&](const Node& node) {
           return is_thread_nest(node) && !has_length_from_data(*node.as<Loop>(), row) &&
                  most_trips(*node.as<Loop>()).value_or(INT64_MAX) > always_short;
         });
}

/// Cuts a row down to what finds the length of its first ragged loop, and has no other effect.
class Probe {
public:
  Probe(const Block& row, Expr length)
      : row_(&row), own_(locals_of(row)), length_(std::move(length)) {}

  /// Nothing if there is no such loop, or its length depends on those effects.
  std::optional<Block> of(const Block& block) {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      if (leads_there({{node}})) {
        const std::optional<Node> last = of(node);
        result.nodes.push_back(last.value_or(node));
        return last ? std::optional(result) : std::nullopt;
      }
      if (!has_effects(node) && !reads_skipped(node)) {
        result.nodes.push_back(node);
      } else if (escapes({{node}})) {
        return std::nullopt;
      } else {
        skipped_.merge(written_containers({{node}}));
      }
    }
    return std::nullopt;
  }

private:
  bool is_goal(const Node& node) const {
    return is_thread_nest(node) && has_length_from_data(*node.as<Loop>(), *row_);
  }

  bool leads_there(const Block& block) const {
    return any_node(block, [&](const Node& node) { return is_goal(node); });
  }

  bool has_effects(const Node& whole) const {
    return any_node({{whole}}, [&](const Node& node) {
      const auto* atomic = node.as<Atomic>();
      return (atomic == nullptr || atomic->operation != Atomic::Operation::Load) &&
             std::ranges::any_of(targets(node),
                                 [&](const Expr& target) { return !own_.contains(target.name()); });
    });
  }

  bool reads_skipped(const Node& node) const {
    return std::ranges::any_of(skipped_, [&](const auto& name) { return mentions(node, name); });
  }

  std::optional<Node> of(const Node& node) {
    if (is_goal(node)) {
      return Node(assignment(length_, trip_count(*node.as<Loop>())), node.location());
    }
    const Node head = map_blocks(node, [](const Block&, std::size_t) { return Block{}; });
    if (repeats(node) || reads_skipped(head)) {
      return std::nullopt;
    }
    const std::vector<const Block*> inner = blocks(node);
    const std::size_t way = leads_there(*inner.front()) ? 0 : 1;
    const std::optional<Block> rest = of(*inner[way]);
    if (!rest) {
      return std::nullopt;
    }
    return map_blocks(
        head, [&](const Block&, std::size_t which) { return which == way ? *rest : Block{}; });
  }

  const Block* row_;
  std::set<std::string> own_;
  Expr length_;
  /// What the statements that were left out write.
  std::set<std::string> skipped_;
};

/// A copy for one thread, with names of its own.
Block for_one_thread(const Block& row, Names& names) {
  const std::set<std::string> own = locals_of(row);
  const Block alone = rewrite_writes(all_sequential(row), [&](Write& write) {
    if (write.wcr && own.contains(write.target.name())) {
      write.wcr->contended = false;
    }
  });
  return with_fresh_names(alone, names);
}

class Packer {
public:
  Packer(const Node& kernel, Names& names)
      : where_(kernel.location()), names_(&names), number_(symbol(names.fresh("row"))),
        per_block_(symbol(names.fresh("rows_per_block"))),
        length_(declare("length", Type::Int64, own_)), place_(declare("place", Type::Int32, own_)),
        long_count_(declare("long_count", Type::Int32, common_)) {
    const std::vector<Loop> grid = group_of(kernel);
    rows_ = iteration_count(grid);
    row_ = in_iteration(number_, grid, grid.back().body, names);
    threads_ = threads_in(row_);
    long_rows_ = names.fresh("long_rows");
    common_.push_back({long_rows_, Type::Int64, {threads_}, Storage::Shared});
  }

  std::optional<Node> pack() const {
    const std::optional<Block> probe = Probe(row_, length_).of(row_);
    if (!probe || !suits_a_thread(row_)) {
      return std::nullopt;
    }
    const Expr tile = symbol(names_->fresh("rows_tile"));
    Block body{{Node(assignment(long_count_, constant(0, Type::Int32)), where_)}, common_};
    append(body, short_rows(tile, *probe));
    append(body, long_rows());
    Loop grid = counted_loop(tile.name(), floor_div(rows_ + per_block_ - 1, per_block_), body);
    grid.schedule.placement = Placement::Block;
    const Expr per_block = minimum(maximum(floor_div(rows_, enough_blocks), 1), threads_);
    return Node(Let{per_block_.name(), per_block, block_of(std::move(grid), where_)}, where_);
  }

private:
  Expr declare(const std::string& base, Type type, std::vector<Container>& scope) {
    scope.push_back({.name = names_->fresh(base), .type = type, .location = where_});
    return memlet(scope.back().name, type, {});
  }

  Block short_rows(const Expr& tile, const Block& probe) const {
    const Expr own = symbol(names_->fresh("own_row"));
    const Expr number = tile * per_block_ + own;
    const auto alone = [&](const Block& block) {
      return for_one_thread(block_of(Let{number_.name(), number, block}, where_), *names_);
    };
    const Expr entry = memlet(long_rows_, Type::Int64, {cast(Type::Int64, place_)});
    const Block list{
        {Node(Atomic{Atomic::Operation::Add, place_, long_count_, constant(1, Type::Int32)},
              where_),
         Node(assignment(entry, number), where_)}};
    Block body{{Node(assignment(length_, 0), where_)}, own_};
    append(body, alone(probe));
    body.nodes.emplace_back(If{lt(maximum(per_block_, always_short), length_), list, alone(row_)},
                            where_);
    const If guarded{both(lt(own, per_block_), lt(number, rows_)), body};
    Loop threads = counted_loop(own.name(), threads_, block_of(guarded, where_));
    threads.schedule = {.placement = Placement::Thread, .threads = threads_};
    return block_of(std::move(threads), where_);
  }

  Block long_rows() const {
    const Expr count = symbol(names_->fresh("long_row_count"));
    const Expr entry = symbol(names_->fresh("long_row"));
    const Let row{number_.name(), memlet(long_rows_, Type::Int64, {entry}), row_};
    const Block all = block_of(counted_loop(entry.name(), count, block_of(row, where_)), where_);
    return block_of(Let{count.name(), cast(Type::Int64, long_count_), all}, where_);
  }

  Location where_;
  Names* names_;
  /// The locals of each thread, and of the block.
  std::vector<Container> own_;
  std::vector<Container> common_;
  /// Of a row, among all those of the kernel.
  Expr number_;
  Expr per_block_;
  Expr length_;
  Expr place_;
  Expr long_count_;
  std::string long_rows_;
  Expr rows_;
  Block row_;
  int threads_ = 1;
};

bool has_ragged_rows(const Node& node) {
  const auto* loop = node.as<Loop>();
  return loop != nullptr && loop->schedule.placement == Placement::Block &&
         any_node(loop->body, [&](const Node& inner) {
           return is_thread_nest(inner) && has_length_from_data(*inner.as<Loop>(), loop->body);
         });
}

} // namespace

Block pack_short_rows(const Block& block, Names& names) {
  Block result = block;
  for (Node& node : result.nodes) {
    if (has_ragged_rows(node)) {
      node = Packer(node, names).pack().value_or(node);
    } else if (!is_kernel(node)) {
      node =
          map_blocks(node, [&](const Block& inner, auto) { return pack_short_rows(inner, names); });
    }
  }
  return result;
}

} // namespace weir::codegen::gpu
