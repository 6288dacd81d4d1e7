#include "codegen/passes/batch_prefetch.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/integers.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace weir::codegen {

using namespace ir;

namespace {

/// The hardware follows shorter slices, and longer ones are streams in themselves.
constexpr std::int64_t shortest_slice = 512;
constexpr std::int64_t longest_slice = 32 << 10;
constexpr std::int64_t bytes_ahead = 4 << 10;
/// The most steps of a sum from one hint to the next. Unrolling decides which are due.
constexpr std::int64_t most_steps_apart = 4;

std::int64_t bounded_trips(const Loop& loop) {
  return std::clamp<std::int64_t>(most_trips(loop).value_or(INT64_MAX), 1, longest_slice + 1);
}

/// Adjacent elements of an array.
struct Slice {
  Expr first;
  std::int64_t elements;

  std::int64_t size() const { return elements * bytes(first.type()); }
};

/// All that a memlet reaches in one iteration of `batch`, in the loops `around` it, if that is
/// whole subarrays, and the next iteration takes the next ones.
std::optional<Slice> slice_of(Expr memlet, const Container& array, const Loop& batch,
                              std::span<const Loop* const> around) {
  std::int64_t reached = 1;
  for (const Loop* loop : std::views::reverse(around)) {
    if (mentions(memlet, loop->index)) {
      reached = std::min(reached * bounded_trips(*loop), longest_slice + 1);
      memlet = simplify(substitute(memlet, {{loop->index, loop->begin}}));
    }
  }
  std::vector<Expr> indices = memlet.operands();
  std::int64_t elements = std::min(batch.step, longest_slice + 1);
  std::size_t axis = indices.size() - 1;
  for (; axis > 0 && indices[axis].op() == Op::Constant && elements <= longest_slice; --axis) {
    elements *= std::min(array.shape[axis].as_integer().value_or(INT64_MAX), longest_slice + 1);
    indices[axis] = 0;
  }
  const Slice slice{memlet.with_operands(indices), elements};
  const bool follows = std::ranges::all_of(indices, &Expr::is_pure) &&
                       stride_of(indices[axis], batch.index) == Expr(1);
  return follows && array.layout == Layout{} && reached >= elements && slice.size() <= longest_slice
             ? std::optional(slice)
             : std::nullopt;
}

bool is_sum(const Loop& loop) {
  bool only_accumulates = loop.schedule.width == 1;
  for_each_write(loop.body, [&](const Write& write) {
    only_accumulates = only_accumulates && write.wcr && !mentions(write.target, loop.index);
  });
  return only_accumulates;
}

class Batch {
public:
  Batch(const Loop& loop, const Context& context, const Machine& machine)
      : loop_(&loop), context_(&context), machine_(&machine) {}

  std::optional<Loop> with_hints() {
    find_slices(loop_->body);
    std::vector<Slice> wanted;
    for (const auto& [name, slice] : slices_) {
      if (!slice) {
        return std::nullopt;
      }
      if (slice->size() >= shortest_slice) {
        wanted.push_back(*slice);
      }
    }
    Loop hinted = *loop_;
    hinted.body = share(loop_->body, wanted, {});
    return has_hints_ ? std::optional(hinted) : std::nullopt;
  }

private:
  /// Which of how many runs of a block this is, in one iteration of the batch.
  struct Position {
    Expr number = 0;
    std::int64_t count = 1;
    bool is_in_a_tile = false;
  };

  void find_slices(const Block& block) {
    for (const Node& node : block.nodes) {
      for (const Expr& expr : expressions(node)) {
        for_each(expr, [&](const Expr& part) { note(part); });
      }
      const std::size_t depth = around_.size();
      if (const auto* inner = node.as<Loop>()) {
        around_.push_back(inner);
      }
      for (const Block* inner : blocks(node)) {
        find_slices(*inner);
      }
      around_.resize(depth);
    }
  }

  void note(const Expr& part) {
    const Container* array = is_element(part) ? context_->find(part.name()) : nullptr;
    if (array != nullptr && !fits_in(*array, machine_->l2_bytes) && !slices_[array->name]) {
      slices_[array->name] = slice_of(part, *array, *loop_, around_);
    }
  }

  Block share(Block block, std::span<const Slice> slices, Position outer) {
    outer.is_in_a_tile = outer.is_in_a_tile || std::ranges::count(block.locals, Storage::Register,
                                                                  &Container::storage) != 0;
    for (Node& node : block.nodes) {
      Position own = outer;
      const auto* loop = node.as<Loop>();
      if (loop != nullptr) {
        own.count *= bounded_trips(*loop);
        own.number = outer.number * bounded_trips(*loop) +
                     floor_div(symbol(loop->index) - loop->begin, loop->step);
      }
      if (own.count > longest_slice || (loop != nullptr && loop->schedule.width > 1)) {
        continue;
      }
      node = map_blocks(node, [&](Block inner, std::size_t) {
        if (loop == nullptr || !own.is_in_a_tile || !is_sum(*loop)) {
          return share(std::move(inner), slices, own);
        }
        for (const Slice& slice : slices) {
          inner.nodes.push_back(hints(slice, *loop, own));
        }
        return inner;
      });
    }
    return block;
  }

  /// What one step of the sum fetches of a later slice.
  Node hints(const Slice& slice, const Loop& sum, const Position& step) {
    const std::int64_t ahead = ceil_div(bytes_ahead, slice.size());
    // Past the end lies another thread's share, whose results would have to move back.
    const Expr due = minimum(symbol(loop_->index) + ahead * loop_->step, loop_->end - loop_->step);
    const Expr later = substitute(slice.first, {{loop_->index, due}});
    const std::int64_t line = line_bytes / bytes(later.type());
    const std::int64_t each = ceil_div(slice.elements, step.count);
    Block block;
    for (std::int64_t offset = 0; offset < each; offset += line) {
      std::vector<Expr> indices = later.operands();
      indices.back() = indices.back() + step.number * each + offset;
      add_prefetch(simplify(later.with_operands(std::move(indices))),
                   context_->container(later.name()), block);
    }
    std::int64_t apart = std::gcd(most_steps_apart, sum.schedule.unroll);
    while (apart > 1 && apart * each > line) {
      apart /= 2;
    }
    has_hints_ = true;
    const Expr is_due = eq(mod(symbol(sum.index) - sum.begin, apart * sum.step), 0);
    return {If{simplify(is_due), block}, later.location()};
  }

  const Loop* loop_;
  const Context* context_;
  const Machine* machine_;
  std::vector<const Loop*> around_;
  /// By large array.
  std::map<std::string, std::optional<Slice>> slices_;
  bool has_hints_ = false;
};

bool has_register_tile(const Block& block) {
  bool found = false;
  for_each_local(
      block, [&](const Container& local) { found = found || local.storage == Storage::Register; });
  return found;
}

} // namespace

std::optional<Node> with_later_slices(const Node& node, const Context& context,
                                      const Machine& machine) {
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || loop->schedule.width > 1 || !has_register_tile(loop->body)) {
    return std::nullopt;
  }
  const std::optional<Loop> hinted = Batch(*loop, context, machine).with_hints();
  return hinted ? std::optional(Node(*hinted, node.location())) : std::nullopt;
}

} // namespace weir::codegen
