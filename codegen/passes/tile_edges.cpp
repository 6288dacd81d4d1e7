#include "codegen/passes/tile_edges.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/integers.hpp"
#include "ir/shared_memory.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

constexpr std::int64_t fewest_rows_for_a_low_tile = 6;

/// Where an unrolled loop would end if its tile were full; nothing if its extent never varies.
std::optional<Expr> full_end(const Loop& loop) {
  if (loop.schedule.unroll != LoopSchedule::whole || is_concurrent(loop.schedule.placement)) {
    return std::nullopt;
  }
  const Expr trips = trip_count(loop);
  const auto most = evident_maximum(trips);
  if (!most || trips.op() == Op::Constant) {
    return std::nullopt;
  }
  return simplify(loop.begin + *most * loop.step);
}

/// The iterations of a tile loop that is run whole: for a Thread loop, as many in each thread.
std::optional<std::int64_t> whole_trips(const Loop& loop, const Context& context) {
  const bool is_dealt = loop.schedule.placement == Placement::Thread;
  if (is_dealt ? !most_trips(loop) : !full_end(loop)) {
    return std::nullopt;
  }
  const std::int64_t round = is_dealt ? loop.schedule.threads * loop.schedule.width : 1;
  const std::optional<std::int64_t> most = constant_maximum(context, trip_count(loop));
  return most ? std::optional(round_up(*most, round)) : std::nullopt;
}

/// For some arrays, the least extents that they must have.
using Room = std::map<std::string, std::vector<std::int64_t>>;

/// Fails if no constant shape would hold the element.
bool make_room(const Access& access, Room& room) {
  std::vector<std::int64_t>& extents = room[access.container()];
  extents.resize(access.memlet.operands().size());
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::optional<std::int64_t> last = constant_maximum(access.context, access.memlet[axis]);
    if (!last || !prove(access.context, le(0, access.memlet[axis]))) {
      return false;
    }
    extents[axis] = std::max(extents[axis], *last + 1);
  }
  return true;
}

/// Only such code can run on junk without harm.
bool is_plain_arithmetic(const Block& block) {
  bool is_plain = !any_node(block, [](const Node& node) {
    return node.as<Loop>() == nullptr && node.as<Tasklet>() == nullptr;
  });
  const auto inspect = [&](const Expr& part) {
    is_plain =
        is_plain && part.op() != Op::Checked && (part.op() != Op::Memlet || has_pure_indices(part));
  };
  for_each_write(block, [&](const Write& write) {
    for_each(write.target, inspect);
    for_each(write.value, inspect);
  });
  return is_plain;
}

/// Fixed sizes leave a partial tile just one extent, and so rule a version out.
Node without_dead_version(const Node& node, const Context& context) {
  const auto* branch = node.as<If>();
  if (branch == nullptr || branch->condition.op() != Op::Le || !branch->condition.is_pure()) {
    return node;
  }
  if (prove(context, branch->condition)) {
    return {If{boolean(true), branch->then}, node.location()};
  }
  return prove(context, negation(branch->condition))
             ? Node(If{boolean(true), branch->otherwise}, node.location())
             : node;
}

/// A short vector loop of constant extent, with what whole vectors leave over in narrower ones.
std::vector<Node> in_narrowing_vectors(const Node& node) {
  Loop piece = *node.as<Loop>();
  std::int64_t left = trip_count(piece).as_integer().value_or(0);
  if (piece.schedule.unroll != LoopSchedule::whole || is_concurrent(piece.schedule.placement) ||
      left % piece.schedule.width < 2) {
    return {node};
  }
  std::vector<Node> pieces;
  for (; left > 0; piece.schedule.width /= 2) {
    if (const std::int64_t trips = left - left % piece.schedule.width; trips > 0) {
      piece.end = simplify(piece.begin + trips * piece.step);
      pieces.emplace_back(piece, node.location());
      piece.begin = piece.end;
      left -= trips;
    }
  }
  return pieces;
}

class Completer {
public:
  explicit Completer(bool is_for_gpu) : is_for_gpu_(is_for_gpu) {}

  Block complete(const Block& block, const Context& context) {
    scopes_.push_back({&block, context});
    Block result = rewrite(block, context, [&](const Node& node, const Context& here) {
      const Node extended = extend(node, here).value_or(without_dead_version(node, here));
      const Node completed = map_blocks(extended, [&](const Block& inner, std::size_t which) {
        return complete(inner, here.inside(extended, which));
      });
      return !is_for_gpu_ && uses_a_buffer(completed) ? in_narrowing_vectors(completed)
                                                      : std::vector{completed};
    });
    scopes_.pop_back();
    for (Container& local : result.locals) {
      if (const auto needed = room_.find(local.name); needed != room_.end()) {
        std::ranges::transform(local.shape, needed->second, local.shape.begin(), maximum);
      }
    }
    return result;
  }

private:
  struct Scope {
    const Block* block;
    Context context;
  };

  const Scope* scope_of(const std::string& local) const {
    const auto found = std::ranges::find_if(scopes_, [&](const Scope& scope) {
      return std::ranges::count(scope.block->locals, local, &Container::name) != 0;
    });
    return found == scopes_.end() ? nullptr : &*found;
  }

  /// Whether it is a vector loop whose lanes have elements of their own in a temporary.
  bool uses_a_buffer(const Node& node) const {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || loop->schedule.width == 1) {
      return false;
    }
    bool found = false;
    for_each_memlet(loop->body, [&](const Expr& memlet) {
      const Scope* scope = mentions(memlet, loop->index) ? scope_of(memlet.name()) : nullptr;
      found = found || (scope != nullptr && scope != &scopes_.front());
    });
    return found;
  }

  /// Whether the original program never reads what this write leaves behind.
  bool is_unseen(const Access& write) const {
    const Scope& scope = *scope_of(write.container());
    return std::ranges::none_of(accesses(scope.context, scope.block->nodes, write.container()),
                                [&](const Access& other) {
                                  return other.kind != Access::Kind::Store &&
                                         overlap(scope.context, write, other).possible();
                                });
  }

  std::optional<Node> extend(const Node& node, const Context& context) {
    const auto* loop = node.as<Loop>();
    const auto most = loop != nullptr ? whole_trips(*loop, context) : std::nullopt;
    if (!most) {
      return std::nullopt;
    }
    Loop whole = *loop;
    whole.end = simplify(loop->begin + *most * loop->step);
    if (prove(context, le(*most, trip_count(*loop)))) { // fixed sizes have just one partial extent
      return Node(std::move(whole), node.location());
    }
    if (!loop->is_map || !is_plain_arithmetic(loop->body) ||
        !std::ranges::all_of(written_containers(loop->body),
                             [&](const std::string& name) { return scope_of(name) != nullptr; })) {
      return std::nullopt;
    }
    const Expr index = symbol(loop->index);
    const Context extra = context.with(fact_of(whole)).assuming(le(loop->end, index));

    std::set<Expr> repeated;
    Room room = room_;
    for (const Access& access : accesses(extra.declaring(loop->body.locals), loop->body.nodes)) {
      const bool is_read = access.kind == Access::Kind::Read;
      if (is_read && loop->schedule.width == 1 && !is_for_gpu_) {
        repeated.insert(access.memlet);
      } else if (!is_harmless(access, room) || (!is_read && !is_unseen(access))) {
        return std::nullopt;
      }
    }
    if (!repeated.empty() && !repeat_last_reads(whole, *loop, repeated, context)) {
      return std::nullopt;
    }
    room_ = std::move(room);
    return Node(std::move(whole), node.location());
  }

  /// On a GPU an extra access must stay out of global memory, but may make its array grow.
  bool is_harmless(const Access& extra, Room& room) const {
    if (!is_for_gpu_) {
      return is_in_range(extra.context, extra.memlet);
    }
    const Storage storage = extra.context.container(extra.container()).storage;
    return (storage == Storage::Register || is_shared(storage)) &&
           (is_in_range(extra.context, extra.memlet) || make_room(extra, room));
  }

  /// Makes the extra iterations read what the last real one does.
  static bool repeat_last_reads(Loop& whole, const Loop& real, const std::set<Expr>& reads,
                                const Context& context) {
    const bool index_shapes_the_body = any_node(real.body, [&](const Node& node) {
      const auto* inner = node.as<Loop>();
      return inner != nullptr &&
             (mentions(inner->begin, real.index) || mentions(inner->end, real.index));
    });
    if (real.step != 1 || index_shapes_the_body || !prove(context, lt(real.begin, real.end))) {
      return false;
    }
    const Substitution last{{real.index, minimum(symbol(real.index), real.end - 1)}};
    whole.body = rewrite_writes(whole.body, [&](Write& write) {
      write.value = rewrite(write.value, [&](const Expr& part) {
        return reads.contains(part) ? simplify(substitute(part, last)) : part;
      });
    });
    return true;
  }

  bool is_for_gpu_;
  std::vector<Scope> scopes_;
  Room room_;
};

/// A block, and the conditions under which the clamped tiles in it are full.
struct Versioned {
  Block block;
  std::set<Expr> conditions;
};

Expr fullness(const Loop& loop, const Expr& end) {
  return eq(simplify(loop.end - loop.begin), simplify(end - loop.begin));
}

Block with_versions(const Versioned& pending, const Location& where) {
  Expr all_full = boolean(true);
  for (const Expr& condition : pending.conditions) {
    all_full = both(all_full, condition);
  }
  std::optional<Expr> is_low; // of a register tile's rows, which complete_tiles can then cut short
  const Block full = rewrite_loops(pending.block, [&](Loop& loop) {
    const auto end = full_end(loop);
    if (!end || !pending.conditions.contains(fullness(loop, *end))) {
      return;
    }
    const Expr trips = trip_count(loop);
    const Loop* inner = sole_loop(loop.body);
    loop.end = *end;
    const std::int64_t rows = trip_count(loop).as_integer().value_or(0);
    if (inner != nullptr && inner->schedule.width > 1 && rows >= fewest_rows_for_a_low_tile) {
      is_low = le(trips, rows * 2 / 3);
    }
  });
  // Partial tiles are few, and not worth the compile time of unrolling their long loops.
  const Block rolled = rewrite_loops(
      pending.block, [](Loop& loop) { loop.schedule.unroll = std::min(loop.schedule.unroll, 1); });
  const Block partial = is_low ? block_of(If{*is_low, rolled, rolled}, where) : rolled;
  return block_of(If{all_full, full, partial}, where);
}

Versioned version(const Block& block) {
  Versioned result{{.locals = block.locals}, {}};
  for (const Node& node : block.nodes) {
    const auto* loop = node.as<Loop>();
    result.block.nodes.push_back(map_blocks(node, [&](const Block& inner, std::size_t) {
      Versioned pending = version(inner);
      const bool can_move_out =
          loop != nullptr && loop->schedule.placement != Placement::Parallel &&
          std::ranges::none_of(pending.conditions,
                               [&](const Expr& test) { return mentions(test, loop->index); });
      if (can_move_out) {
        result.conditions.merge(pending.conditions);
      }
      return can_move_out || pending.conditions.empty() ? pending.block
                                                        : with_versions(pending, node.location());
    }));
    if (const auto end = loop != nullptr ? full_end(*loop) : std::nullopt) {
      result.conditions.insert(fullness(*loop, *end));
    }
  }
  return result;
}

} // namespace

Block complete_tiles(const Block& block, const Context& context, const Machine& machine) {
  return Completer(machine.gpu.has_value()).complete(block, context);
}

Block version_tiles(const Block& block) {
  const Versioned result = version(block);
  return result.conditions.empty() ? result.block : with_versions(result, {});
}

} // namespace weir::codegen
