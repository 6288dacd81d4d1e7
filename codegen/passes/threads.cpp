#include "codegen/passes/threads.hpp"

#include "codegen/passes/contention.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "codegen/passes/work.hpp"
#include "ir/analysis/access.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// Uneven work is dealt round the threads in this many pieces each.
constexpr std::int64_t rounds_for_uneven_work = 16;
/// Private copies up to this many elements are always worth it, and past the second never.
constexpr double few_elements = 1 << 12;
constexpr double most_private_elements = 1 << 22;

Expr real(double value) {
  return constant(value, Type::Float64);
}

/// One parallel nest. Its iterations are numbered in order, the innermost loop's in whole passes of
/// its vectors, and each thread takes runs of those numbers.
class Nest {
public:
  Nest(const Node& node, Names& names)
      : group_(parallel_group(*node.as<Loop>())), where_(node.location()), names_(&names),
        threads_(symbol(names.fresh("threads"))), thread_(symbol(names.fresh("thread"))) {}

  Block sequential() const {
    std::vector<Loop> loops;
    for (const Loop* loop : group_) {
      loops.push_back(*loop);
      loops.back().schedule.placement = Placement::Sequential;
    }
    return without_contention(nest(std::move(loops), group_.back()->body, where_));
  }

  Block threaded(const Expr& is_worth_it, const Expr& cycles, const Expr& max_threads,
                 const std::vector<PrivateCopies>& copies) const {
    Expr elements = real(0);
    for (const PrivateCopies& copy : copies) {
      elements = elements + copy.elements();
    }
    const Expr copies_pay = either(le(elements, real(few_elements)),
                                   both(le(elements, real(most_private_elements)),
                                        le(elements * cast(Type::Float64, threads_), cycles)));
    Block body = with_private(copies);
    if (copies_pay.as_integer() != 1) {
      body = block_of(If{copies_pay, body, with_private({})}, where_);
    }
    if (has_atomics(body)) {
      body = block_of(If{eq(threads_, 1), sequential(), body}, where_);
    }
    const Expr threads = select(is_worth_it, maximum(minimum(max_threads, total()), 1), 1);
    return block_of(Let{threads_.name(), threads, body}, where_);
  }

private:
  static bool has_atomics(const Block& block) {
    bool found = false;
    for_each_write(block, [&](const Write& write) { found = found || is_contended(write); });
    return found;
  }

  /// The innermost loop's iterations that have one number.
  std::int64_t grain() const {
    const LoopSchedule& schedule = group_.back()->schedule;
    return std::int64_t{schedule.width} * std::max(schedule.unroll, 1);
  }

  Expr count(const Loop* loop) const {
    const Expr trips = trip_count(*loop);
    return simplify(maximum(loop == group_.back() ? ceil_div(trips, grain()) : trips, 0));
  }

  Expr total() const {
    Expr product = 1;
    for (const Loop* loop : group_) {
      product = product * count(loop);
    }
    return product;
  }

  Block with_private(const std::vector<PrivateCopies>& copies) const {
    Block body = group_.back()->body;
    Block work;
    Block merges;
    Block result;
    for (const PrivateCopies& copy : copies) {
      body = copy.redirect(body, thread_);
      append(work, copy.clear(thread_));
      append(merges, copy.merge(thread_));
      append(result, {.locals = copy.containers(threads_)});
    }
    append(work, own_share(body));
    Loop team = counted_loop(thread_.name(), threads_, work);
    team.schedule.placement = Placement::Parallel;
    result.nodes.emplace_back(std::move(team), where_);
    if (!copies.empty()) {
      result.nodes.emplace_back(counted_loop(thread_.name(), threads_, merges), where_);
    }
    return result;
  }

  Block own_share(const Block& body) const {
    if (std::ranges::none_of(group_, [](const Loop* loop) { return is_uneven(*loop); })) {
      return run(thread_, threads_, body);
    }
    const Expr round = symbol(names_->fresh("round"));
    const Block piece = run(round * threads_ + thread_, threads_ * rounds_for_uneven_work, body);
    return block_of(counted_loop(round.name(), rounds_for_uneven_work, piece), where_);
  }

  /// The iterations of one of `pieces` equal runs.
  Block run(const Expr& piece, const Expr& pieces, const Block& body) const {
    const Expr first = symbol(names_->fresh("first"));
    const Expr last = symbol(names_->fresh("last"));
    const Block loops = group_.size() == 1 ? innermost(first, last, body) : rows(first, last, body);
    const Expr count = symbol(names_->fresh("count"));
    const Block inner = let(last, floor_div(count * (piece + 1), pieces), loops);
    return let(count, total(), let(first, floor_div(count * piece, pieces), inner));
  }

  Block innermost(const Expr& first, const Expr& last, const Block& body) const {
    Loop loop = *group_.back();
    const std::int64_t stride = grain() * loop.step;
    const Expr end = loop.begin + last * stride;
    loop.end = grain() == 1 ? end : minimum(end, loop.end);
    loop.begin = loop.begin + first * stride;
    loop.schedule.placement = Placement::Sequential;
    loop.body = body;
    return block_of(std::move(loop), where_);
  }

  /// Recovers the outer indices once for each row of the innermost loop.
  Block rows(const Expr& first, const Expr& last, const Block& body) const {
    const Expr row = symbol(names_->fresh("row"));
    const Expr length = symbol(names_->fresh("row_length"));
    Block inner =
        innermost(maximum(first - row * length, 0), minimum(last - row * length, length), body);
    Expr rest = row;
    for (auto loop = group_.rbegin() + 1; loop != group_.rend(); ++loop) {
      const Expr trip = *loop == group_.front() ? rest : mod(rest, count(*loop));
      inner = let(symbol((*loop)->index), (*loop)->begin + trip * (*loop)->step, inner);
      rest = floor_div(rest, count(*loop));
    }
    Loop loop = counted_loop(row.name(), floor_div(last + length - 1, length), inner);
    loop.begin = floor_div(first, length);
    return let(length, count(group_.back()), block_of(std::move(loop), where_));
  }

  Block let(const Expr& name, const Expr& value, const Block& body) const {
    return block_of(Let{name.name(), simplify(value), body}, where_);
  }

  std::vector<const Loop*> group_;
  Location where_;
  Names* names_;
  Expr threads_;
  Expr thread_;
};

/// A nest that reads a buffer which one core has just packed must first move it between caches.
double least_cycles(const Node& node, const Context& context, const Machine& machine) {
  constexpr double cost_of_sharing = 12;
  const auto reads_packed_buffer = [&](const Access& access) {
    return access.kind == Access::Kind::Read && is_in_a_panel(access.memlet);
  };
  const bool shares =
      std::ranges::any_of(accesses(context, std::span(&node, 1)), reads_packed_buffer);
  return machine.threading_cycles * (shares ? cost_of_sharing : 1);
}

} // namespace

Block share_out(const Block& block, const Context& context, const Machine& machine,
                const Expr& max_threads, Names& names) {
  const ContextRule rule = [&](const Node& node, const Context& here) {
    const auto* loop = node.as<Loop>();
    if (loop == nullptr || loop->schedule.placement != Placement::Parallel) {
      return std::vector{rewrite_children(node, here, rule)};
    }
    const Nest nest(node, names);
    const Expr cycles = estimated_cycles(*loop);
    const Expr is_worth_it = le(real(least_cycles(node, here, machine)), cycles);
    if (is_worth_it.as_integer() == 0) {
      return nest.sequential().nodes;
    }
    const std::vector<PrivateCopies> copies = PrivateCopies::find({{node}}, here, names);
    return nest.threaded(is_worth_it, cycles, max_threads, copies).nodes;
  };
  return rewrite(block, context, rule);
}

} // namespace weir::codegen
