#include "transforms/auto/fusion/isolation.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/auto/nests/contraction.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/handover.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_map(const ir::Cursor& cursor) {
  const auto* loop = cursor.node().as<ir::Loop>();
  return loop != nullptr && loop->is_map;
}

/// The loop and the maps right around it, innermost first.
std::vector<ir::Cursor> maps_from(const ir::Cursor& innermost) {
  std::vector<ir::Cursor> maps;
  for (std::optional outer = innermost; outer && is_map(*outer); outer = outer->parent()) {
    maps.push_back(*outer);
  }
  return maps;
}

/// Whether the iterations of a loop touch different elements through this memlet.
bool follows(const ir::Expr& memlet, const ir::Cursor& loop) {
  return ir::mentions(memlet, loop_at(loop).index) || loop.context().find(memlet.name()) == nullptr;
}

/// A body of tasklets that write nothing but updates and their own locals.
struct Kernel {
  std::vector<ir::Expr> targets;
  std::vector<ir::Expr> operands;
};

std::optional<Kernel> kernel_of(const ir::Cursor& loop) {
  const auto is_tasklet = [](const ir::Node& node) { return node.as<ir::Tasklet>() != nullptr; };
  if (!is_map(loop) || !std::ranges::all_of(loop_at(loop).body.nodes, is_tasklet)) {
    return std::nullopt;
  }
  Kernel kernel;
  for (const ir::Access& access : Run{loop}.accesses()) {
    if (access.kind == ir::Access::Kind::Store) {
      return std::nullopt;
    }
    (access.kind == ir::Access::Kind::Update ? kernel.targets : kernel.operands)
        .push_back(access.memlet);
  }
  return kernel.targets.empty() ? std::nullopt : std::optional(std::move(kernel));
}

/// One bit for each of the innermost maps.
using LoopSet = std::uint64_t;

LoopSet loops_followed(const ir::Expr& memlet, const std::vector<ir::Cursor>& maps) {
  LoopSet set = 0;
  for (std::size_t level = 0; level < std::min<std::size_t>(maps.size(), 64); ++level) {
    set |= follows(memlet, maps[level]) ? LoopSet{1} << level : 0;
  }
  return set;
}

bool is_contraction(const Kernel& kernel, const std::vector<ir::Cursor>& maps) {
  const LoopSet outputs = loops_followed(kernel.targets[0], maps);
  std::set<LoopSet> followed; // the output loops of each operand that a reduction loop moves
  for (const ir::Expr& operand : kernel.operands) {
    if (const LoopSet set = loops_followed(operand, maps); (set & ~outputs) != 0) {
      followed.insert(set & outputs);
    }
  }
  return std::ranges::any_of(followed, [&](LoopSet a) {
    return std::ranges::any_of(followed, [&](LoopSet b) { return (a & ~b) != 0 && (b & ~a) != 0; });
  });
}

/// The innermost loop reduces and strides over a largest operand, along whose rows an outer runs.
bool runs_down_columns(const Kernel& kernel, const std::vector<ir::Cursor>& maps) {
  const auto rank = [](const ir::Expr& memlet) { return memlet.operands().size(); };
  if (kernel.operands.empty() || follows(kernel.targets[0], maps[0])) {
    return false;
  }
  const std::size_t largest = rank(std::ranges::max(kernel.operands, {}, rank));
  return largest >= 2 && std::ranges::any_of(kernel.operands, [&](const ir::Expr& operand) {
           const auto along_row = [&](const ir::Cursor& map) {
             return ir::mentions(operand.operands().back(), loop_at(map).index);
           };
           return rank(operand) == largest && follows(operand, maps[0]) && !along_row(maps[0]) &&
                  std::ranges::any_of(maps, along_row);
         });
}

/// Whether the nest writes an array outside it that has an element for each iteration of `loops`.
bool has_result_over(const ir::Cursor& nest, const std::vector<std::string>& loops) {
  return std::ranges::any_of(Run{nest}.accesses(), [&](const ir::Access& access) {
    return access.kind != ir::Access::Kind::Read &&
           std::ranges::all_of(
               loops, [&](const std::string& loop) { return ir::mentions(access.memlet, loop); });
  });
}

/// Whether the last use of an accumulator gives each of its totals a place of its own.
bool is_handed_over(const ir::Program& program, const std::string& name, std::size_t rank) {
  const ir::Cursor last = ir::find_uses(program, name).back();
  const ir::Write* write = ir::sole_write(last.node());
  return write != nullptr && write->target.name() != name &&
         static_cast<std::size_t>(
             std::ranges::count_if(loops_around(last), [&](const ir::Cursor& loop) {
               return ir::mentions(write->target, loop_at(loop).index);
             })) >= rank;
}

void fold_accumulators(Planner& planner, const Kernel& kernel, std::size_t least_rank) {
  for (const ir::Expr& target : kernel.targets) {
    const std::string& name = target.name();
    if (ir::find_scope(planner.program(), name) &&
        is_handed_over(planner.program(), name, std::max(least_rank, target.operands().size())) &&
        !planner.attempt({"FoldAccumulator", {name}})) {
      planner.attempt({"RemoveCopy", {name}});
    }
  }
}

/// Whether the loops together have so few iterations that no tiling of them repays a temporary.
bool are_short(std::span<const ir::Cursor> loops) {
  constexpr std::int64_t most = 16;
  std::int64_t iterations = 1;
  for (const ir::Cursor& loop : loops) {
    iterations *= std::clamp<std::int64_t>(length(loop_at(loop)), 1, most + 1);
    if (iterations > most) {
      return false;
    }
  }
  return true;
}

struct Reduction {
  Kernel kernel;
  std::vector<ir::Cursor> maps; // innermost first
};

/// Any step may end it, as when its terms turn out to be zeros.
std::optional<Reduction> find_reduction(const Planner& planner, const std::string& innermost) {
  const std::optional<ir::Cursor> loop = ir::find_loop(planner.program(), innermost);
  const std::optional<Kernel> kernel = loop ? kernel_of(*loop) : std::nullopt;
  return kernel ? std::optional(Reduction{*kernel, maps_from(*loop)}) : std::nullopt;
}

/// The loop to split so that the innermost imperfect level of the nest becomes perfect.
std::optional<std::string> loop_to_split(const Reduction& reduction) {
  const std::vector<ir::Cursor>& maps = reduction.maps;
  const ir::Expr& target = reduction.kernel.targets[0];
  std::vector<std::string> outputs;
  std::optional<std::string> chosen;
  std::optional<std::size_t> imperfect;
  for (std::size_t level = 0; level < maps.size(); ++level) {
    const ir::Loop& loop = loop_at(maps[level]);
    if (follows(target, maps[level])) {
      outputs.push_back(loop.index);
    }
    if (level > 0 && ir::sole_loop(loop.body) == nullptr) {
      if (imperfect) {
        break;
      }
      imperfect = level;
    }
    if (imperfect) {
      // Locals that pass between the statements grow by every loop that is split, and by a sum's
      // loop they outgrow the result: the forces between N bodies would take N * N.
      const bool grows_in_vain =
          !follows(target, maps[level]) && are_short(std::span(maps).first(*imperfect));
      if (!loop_at(maps[*imperfect]).body.locals.empty() &&
          (grows_in_vain || !has_result_over(maps[level], outputs))) {
        break;
      }
      chosen = loop.index;
    }
  }
  return chosen;
}

/// Where the rows of a product have temporaries that must not grow to all rows, they grow to a
/// tile.
bool split_a_tile(Planner& planner, const std::string& innermost) {
  constexpr std::int64_t tile_rows = 96;
  const auto is_product = [&] {
    return find_contraction(leaf_at(planner.program(), innermost)).has_value();
  };
  const ir::Program before = planner.program();
  const Leaf leaf = leaf_at(before, innermost);
  const std::vector<ir::Cursor> maps = maps_from(require_loop(before, innermost));
  const std::size_t perfect = leaf.perfect_loops().size();
  if (is_product() || maps.size() <= perfect || are_short(std::span(maps).first(perfect))) {
    return false;
  }
  const std::string& rows = loop_at(maps[perfect]).index;
  return planner.attempt_all({{"MapTiling", {}, {{rows, tile_rows}}}, {"MapFission", {rows}}}) &&
         is_product();
}

} // namespace

bool needs_own_nest(const ir::Cursor& loop) {
  const std::optional<Kernel> kernel = kernel_of(loop);
  if (!kernel) {
    return false;
  }
  const std::vector<ir::Cursor> maps = maps_from(loop);
  return is_contraction(*kernel, maps) || runs_down_columns(*kernel, maps);
}

void isolate_reduction(Planner& planner, const std::string& innermost) {
  std::optional<Reduction> reduction = find_reduction(planner, innermost);
  if (!reduction) {
    return;
  }
  for (const ir::Container& local : std::vector(loop_at(reduction->maps[0]).body.locals)) {
    planner.attempt({"Inline", {local.name}});
  }
  reduction = find_reduction(planner, innermost);
  if (!reduction) {
    return;
  }
  const bool is_product = is_contraction(reduction->kernel, reduction->maps);
  fold_accumulators(planner, reduction->kernel, is_product ? 2 : 1);
  while ((reduction = find_reduction(planner, innermost))) {
    const std::optional<std::string> split = loop_to_split(*reduction);
    if (!split || !planner.attempt({"MapFission", {*split}})) {
      break;
    }
  }
  if (reduction && is_product) {
    planner.try_out(split_a_tile, innermost);
  }
}

void isolate_reductions(Planner& planner, const HandMade& hand_made) {
  std::vector<std::string> indices;
  for (const ir::Cursor& loop : all_loops(planner.program())) {
    if (!hand_made.has(loop_at(loop).index) && needs_own_nest(loop)) {
      indices.push_back(loop_at(loop).index);
    }
  }
  for (const std::string& index : indices) {
    isolate_reduction(planner, index);
  }
}

} // namespace weir::transforms
