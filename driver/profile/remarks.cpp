#include "driver/profile/remarks.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "runtime/openmp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace weir::driver {
namespace {

using codegen::Trait;
using ir::Cursor;
using ir::Loop;
using ir::Node;

constexpr std::string_view in_order = "each pass of a while loop waits for the one before";

/// The node if it is a loop of either kind, and those around it, innermost first.
std::vector<Cursor> loops_at(const Cursor& cursor) {
  std::vector<Cursor> loops;
  for (std::optional<Cursor> at = cursor; at; at = at->parent()) {
    if (repeats(at->node())) {
      loops.push_back(*at);
    }
  }
  return loops;
}

/// The node if it is a loop of either kind, and those in it, outermost first.
void gather_loops(const Cursor& cursor, std::vector<Cursor>& loops) {
  if (repeats(cursor.node())) {
    loops.push_back(cursor);
  }
  for (std::size_t which = 0; const ir::Block* block : blocks(cursor.node())) {
    for (std::size_t i = 0; i < block->nodes.size(); ++i) {
      gather_loops(cursor.child(i, which), loops);
    }
    ++which;
  }
}

/// The step's own reason for refusing the loop, if it has one. An example in terms of many tiles'
/// indices would help nobody.
std::optional<std::string> refusal_of(const std::string& step, const Cursor& loop) {
  try {
    transforms::apply(loop.program(), {step, {loop.node().as<Loop>()->index}});
    return std::nullopt;
  } catch (const transforms::Refusal& refusal) {
    const std::string& reason = refusal.reason();
    constexpr std::size_t longest = 200;
    return reason.size() > longest ? reason.substr(0, reason.find(": ")) : reason;
  }
}

/// An element whose neighbour is not the next iteration's.
std::optional<ir::Expr> scattered_element(const Loop& loop) {
  std::optional<ir::Expr> found;
  for_each_memlet(loop.body, [&](const ir::Expr& part) {
    if (found || !mentions(part, loop.index)) {
      return;
    }
    const std::span<const ir::Expr> indices = part.operands();
    const std::optional<ir::Expr> stride = stride_of(indices.back(), loop.index);
    if (!stride || std::abs(stride->as_integer().value_or(0)) != 1 ||
        std::ranges::any_of(indices.first(indices.size() - 1),
                            [&](const ir::Expr& index) { return mentions(index, loop.index); })) {
      found = part;
    }
  });
  return found;
}

std::string why_serial(const Cursor& cursor) {
  const auto* loop = cursor.node().as<Loop>();
  if (loop == nullptr) {
    return std::string(in_order);
  }
  return refusal_of("Parallelize", cursor)
      .value_or(
          fmt::format("the schedule leaves it so, though Parallelize({}) applies", loop->index));
}

/// What keeps the lanes of a vectorised loop from running together, if it is this node.
std::optional<std::string> obstacle_to_lanes(const Node& node, const Loop& vectorised) {
  if (node.as<ir::While>() != nullptr) {
    return "would leave a while loop at different times";
  }
  if (const auto* loop = node.as<Loop>(); loop != nullptr) {
    const auto varies = [&](const std::string& name) { return mentions(trip_count(*loop), name); };
    if (varies(vectorised.index) || std::ranges::any_of(declared_names(vectorised.body), varies)) {
      return fmt::format("would run {} for different lengths", loop->index);
    }
  }
  if (node.as<ir::Atomic>() != nullptr) {
    return "have an atomic operation each";
  }
  if (const auto* tasklet = node.as<ir::Tasklet>()) {
    for (const ir::Write& write : tasklet->writes) {
      if (write.wcr && !std::ranges::all_of(write.target.operands(), &ir::Expr::is_pure)) {
        return "could meet in an update of " + write.target.name();
      }
    }
  }
  return std::nullopt;
}

std::string why_lanes_part(const Loop& vectorised) {
  std::optional<std::string> obstacle;
  for_each(vectorised.body, [&](const Node& node) {
    obstacle = obstacle ? obstacle : obstacle_to_lanes(node, vectorised);
  });
  return fmt::format("Vectorize({}) has no effect, since its lanes {}", vectorised.index,
                     obstacle.value_or("would part at a branch, or have nothing to do together"));
}

std::string why_scalar(const Cursor& cursor) {
  const auto* loop = cursor.node().as<Loop>();
  if (loop == nullptr) {
    return std::string(in_order);
  }
  for (const Cursor& around : loops_at(cursor)) {
    if (const auto* outer = around.node().as<Loop>();
        outer != nullptr && outer->schedule.width != 1) {
      return why_lanes_part(*outer);
    }
  }
  const std::optional<ir::Expr> scattered = scattered_element(*loop);
  return refusal_of("Vectorize", cursor)
      .value_or(fmt::format("{}, though Vectorize({}) applies",
                            scattered ? "its lanes would be far apart in " + scattered->name()
                                      : "the schedule leaves it so",
                            loop->index));
}

/// None for the exchanges by which threads share out their work.
std::optional<std::string> why_atomic(const Trait& trait, const Cursor* cursor) {
  if (const auto* asked = cursor != nullptr ? cursor->node().as<ir::Atomic>() : nullptr) {
    return fmt::format("the source asks for an atomic operation on {}", asked->place.name());
  }
  if (trait.kind == Trait::Kind::Exchange) {
    return std::nullopt;
  }
  const std::vector<ir::Expr> written =
      cursor != nullptr ? targets(cursor->node()) : std::vector<ir::Expr>{};
  return fmt::format("threads may meet {}, so each update {}",
                     written.size() == 1 ? "in " + written.front().name()
                                         : "where they combine their results",
                     trait.kind == Trait::Kind::Lock ? "takes a lock" : "is atomic");
}

class Remarker {
public:
  Remarker(const Maps& maps, const MapTimer& timer)
      : maps_(&maps), timer_(&timer), is_gpu_(timer.kernel().device() != nullptr) {
    for (const Trait& trait : timer.traits()) {
      const Cursor* cursor = maps.node_at(trait.origin);
      if (trait.kind == Trait::Kind::Vector && cursor != nullptr) {
        for (const Cursor& loop : loops_at(*cursor)) {
          with_vectors_.insert(&loop.node());
        }
      }
    }
  }

  void examine(std::size_t row) {
    const Cursor& outermost = maps_->rows()[row];
    const std::string name = maps_->name(row);
    std::vector<Cursor> loops;
    gather_loops(outermost, loops);
    serial_loops_around(outermost);
    if (timer_->threads(row) == 1) {
      serial_loops(loops, name);
    }
    if (!is_gpu_) {
      scalar_loops(loops, name);
    }
    checks_and_atomics(row, name);
  }

  std::vector<Remark> remarks;

private:
  /// A map that the schedule has made serial around others is a loop over tiles, and needs no word.
  void serial_loops_around(const Cursor& row) {
    const std::vector<Cursor> loops = loops_at(row);
    for (const Cursor& around : std::views::reverse(std::span(loops).subspan(1))) {
      const auto* loop = around.node().as<Loop>();
      if ((loop == nullptr || !loop->is_map) && explained_.insert(&around.node()).second) {
        add(Remark::Kind::Serial, around, {}, why_serial(around));
      }
    }
  }

  void serial_loops(std::span<const Cursor> loops, const std::string& map) {
    const auto* first = loops.front().node().as<Loop>();
    if (first != nullptr && first->is_map &&
        first->schedule.placement != ir::Placement::Sequential) {
      add(Remark::Kind::Serial, loops.front(), map,
          is_gpu_ || runtime::thread_count() > 1
              ? "a run has too little work to repay starting threads"
              : "there is only one thread");
      return;
    }
    for (const Cursor& cursor : loops) {
      const auto* loop = cursor.node().as<Loop>();
      if (loop == first || loop == nullptr || !loop->is_map) {
        add(Remark::Kind::Serial, cursor, map, why_serial(cursor));
      }
    }
  }

  void scalar_loops(std::span<const Cursor> loops, const std::string& map) {
    for (const Cursor& cursor : loops) {
      const bool is_innermost = !any_node(*blocks(cursor.node()).front(), ir::repeats);
      if (is_innermost && !with_vectors_.contains(&cursor.node())) {
        add(Remark::Kind::Scalar, cursor, map, why_scalar(cursor));
      }
    }
  }

  void checks_and_atomics(std::size_t row, const std::string& map) {
    for (const Trait& trait : timer_->traits()) {
      if (trait.kind == Trait::Kind::Vector || trait.line == 0 || Maps::row_on(trait.line) != row ||
          (trait.team && !timer_->has_run(*trait.team))) {
        continue;
      }
      const Cursor* cursor = maps_->node_at(trait.origin);
      const bool is_check = trait.kind == Trait::Kind::Check;
      const std::optional<std::string> text =
          is_check ? fmt::format("only the data can rule out \"{}\"", trait.message)
                   : why_atomic(trait, cursor);
      if (text) {
        add({is_check ? Remark::Kind::Check : Remark::Kind::Atomic,
             cursor != nullptr ? cursor->node().location() : trait.origin,
             {},
             map,
             *text});
      }
    }
  }

  void add(Remark::Kind kind, const Cursor& cursor, const std::string& map, std::string text) {
    const auto* loop = cursor.node().as<Loop>();
    add({kind, cursor.node().location(), loop != nullptr ? loop->index : "while", map,
         std::move(text)});
  }

  /// Lowering copies nodes, as for the edges of tiles.
  void add(Remark remark) {
    const auto identity = [](const Remark& each) {
      return std::tie(each.kind, each.location.line, each.location.column, each.map, each.text);
    };
    if (std::ranges::none_of(
            remarks, [&](const Remark& old) { return identity(old) == identity(remark); })) {
      remarks.push_back(std::move(remark));
    }
  }

  const Maps* maps_;
  const MapTimer* timer_;
  bool is_gpu_;
  std::set<const Node*> with_vectors_;
  std::set<const Node*> explained_;
};

} // namespace

std::vector<Remark> remarks_on(const Maps& maps, std::span<const Work> work,
                               const MapTimer& timer) {
  Remarker remarker(maps, timer);
  for (std::size_t row = 0; row < work.size(); ++row) {
    if (work[row].runs > 0) {
      remarker.examine(row);
    }
  }
  return std::move(remarker.remarks);
}

} // namespace weir::driver
