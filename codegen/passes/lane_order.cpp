#include "codegen/passes/lane_order.hpp"

#include "codegen/passes/marks.hpp"

#include <algorithm>
#include <ranges>

namespace weir::codegen {

using namespace ir;

namespace {

constexpr int block_bytes = 16;

bool is_blocked(const Container& local) {
  return is_complex(local.type) && local.layout.complex == ComplexLayout::Blocked;
}

/// The last index less the lane, if the lanes take neighbours along it.
std::optional<Expr> start_of_row(const Expr& memlet, const std::string& lane) {
  const std::vector<Expr>& indices = memlet.operands();
  const Expr start = simplify(indices.back() - symbol(lane));
  const auto varies = [&](const Expr& index) { return mentions(index, lane); };
  return std::ranges::all_of(indices, &Expr::is_pure) && !varies(start) &&
                 std::none_of(indices.begin(), indices.end() - 1, varies)
             ? std::optional(start)
             : std::nullopt;
}

/// The blocked buffers that a block declares at any depth. They all change their order, or none.
class Buffers {
public:
  Buffers(const Block& block, const Context& context) : context_(&context) {
    for_each_local(block, [&](const Container& local) {
      if (is_blocked(local)) {
        names_.insert(local.name);
      }
    });
    inspect(block);
  }

  bool gain_by_it() const {
    return can_change_ && meet_interleaved_ && vectors_.size() == 1 &&
           width() * part_bytes() > block_bytes;
  }

  /// Each lane runs another iteration than before, but keeps its place in the buffers.
  Block reordered(const Block& block) const {
    return rewrite_loops(block, [&](Loop& loop) {
      if (loop.schedule.width == 1 || !uses_them(loop.body)) {
        return;
      }
      const Substitution other{{loop.index, iteration_in(symbol(loop.index))}};
      const std::function<Expr(const Expr&)> move = [&](const Expr& expr) {
        if (expr.operands().empty() || expr.is_pure()) {
          return substitute(expr, other);
        }
        std::vector<Expr> operands = expr.operands();
        std::ranges::transform(operands, operands.begin(), move);
        return is_theirs(expr) ? expr : expr.with_operands(std::move(operands));
      };
      loop.body = rewrite_expressions(loop.body, move);
    });
  }

private:
  int width() const { return vectors_.begin()->first; }
  int part_bytes() const { return vectors_.begin()->second; }

  /// Each block of a vector takes its first half from one row of pairs, and its second from the
  /// next.
  Expr iteration_in(const Expr& lane) const {
    const std::int64_t half = block_bytes / part_bytes() / 2;
    return simplify(mod(floor_div(lane, half), 2) * (width() / 2) +
                    floor_div(lane, 2 * half) * half + mod(lane, half));
  }

  bool is_theirs(const Expr& expr) const {
    return is_element(expr) && names_.contains(expr.name());
  }

  bool uses_them(const Block& block) const {
    return std::ranges::any_of(names_,
                               [&](const std::string& name) { return mentions(block, name); });
  }

  bool is_multiple(Expr index, std::int64_t factor) const {
    for (const Loop* loop : std::views::reverse(around_)) {
      index = substitute(index, {{loop->index, loop->begin + symbol(loop->index) * loop->step}});
    }
    const Linear form = linear(simplify(index));
    const auto is_one = [&](const auto& term) { return term.second % factor == 0; };
    return form.offset % factor == 0 && std::ranges::all_of(form.terms, is_one);
  }

  void inspect(const Block& block) {
    for (const Node& node : block.nodes) {
      const auto* tasklet = node.as<Tasklet>();
      if (!can_change_ || (tasklet != nullptr && mentions(node, prefetch_sink))) {
        continue;
      }
      for (const Expr& expr : expressions(node)) {
        for_each(expr, [&](const Expr& part) { can_change_ = can_change_ && !is_theirs(part); });
      }
      if (const auto* loop = node.as<Loop>(); loop == nullptr) {
        std::ranges::for_each(blocks(node), [&](const Block* inner) { inspect(*inner); });
      } else if (loop->schedule.width > 1) {
        inspect_lanes(*loop);
      } else {
        around_.push_back(loop);
        inspect(loop->body);
        around_.pop_back();
      }
    }
  }

  void inspect_lanes(const Loop& lanes) {
    if (!uses_them(lanes.body)) {
      return;
    }
    can_change_ = can_change_ && std::ranges::all_of(lanes.body.nodes, [](const Node& node) {
                    return node.as<Tasklet>() != nullptr;
                  });
    for_each_memlet(lanes.body, [&](const Expr& memlet) {
      if (is_theirs(memlet)) {
        const std::optional<Expr> start = start_of_row(memlet, lanes.index);
        can_change_ = can_change_ && start && is_multiple(*start, lanes.schedule.width);
        vectors_.emplace(lanes.schedule.width, bytes(real_type(memlet.type())));
      } else if (mentions(memlet, lanes.index)) {
        const Container* array = context_->find(memlet.name());
        meet_interleaved_ = true;
        can_change_ = can_change_ && array != nullptr && is_complex(array->type) &&
                      array->layout == Layout{} && start_of_row(memlet, lanes.index);
      }
    });
  }

  const Context* context_;
  std::set<std::string> names_;
  std::vector<const Loop*> around_;
  /// The lanes and the bytes of each, in every vector that holds some of their elements.
  std::set<std::pair<int, int>> vectors_;
  bool can_change_ = true;
  bool meet_interleaved_ = false;
};

} // namespace

Block reorder_lanes(const Block& block, const Context& context) {
  const Context inside = context.declaring(block.locals);
  if (std::ranges::any_of(block.locals, is_blocked)) {
    if (const Buffers buffers(block, inside); buffers.gain_by_it()) {
      return buffers.reordered(block);
    }
  }
  Block result = block;
  for (Node& node : result.nodes) {
    if (node.as<Loop>() == nullptr || node.as<Loop>()->schedule.width == 1) {
      node = map_blocks(
          node, [&](const Block& inner, std::size_t) { return reorder_lanes(inner, inside); });
    }
  }
  return result;
}

} // namespace weir::codegen
