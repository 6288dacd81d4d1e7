#include "codegen/passes/threads.hpp"

#include "codegen/passes/contention.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "codegen/passes/streaming.hpp"
#include "codegen/passes/work.hpp"
#include "ir/analysis/access.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// Uneven work is dealt round the threads in up to this many pieces each.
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

  /// One run of the iterations. If their work differs, several short ones, dealt round the threads
  /// one way and then back, which evens out a triangle.
  Block own_share(const Block& body) const {
    const Expr count = symbol(names_->fresh("count"));
    if (std::ranges::none_of(group_, [](const Loop* loop) { return is_uneven(*loop); })) {
      return let(count, total(),
                 run(floor_div(count * thread_, threads_),
                     floor_div(count * (thread_ + 1), threads_), body));
    }
    const Expr round = symbol(names_->fresh("round"));
    const Expr length = symbol(names_->fresh("run_length"));
    const Expr seat = select(eq(mod(round, 2), 0), thread_, threads_ - 1 - thread_);
    const Expr first = (round * threads_ + seat) * length;
    const Block piece = run(minimum(first, count), minimum(first + length, count), body);
    const Block rounds =
        block_of(counted_loop(round.name(), rounds_for_uneven_work, piece), where_);
    return let(count, total(),
               let(length, floor_div(count - 1, threads_ * rounds_for_uneven_work) + 1, rounds));
  }

  /// The iterations with the numbers from `begin` up to `end`.
  Block run(const Expr& begin, const Expr& end, const Block& body) const {
    const Expr first = symbol(names_->fresh("first"));
    const Expr last = symbol(names_->fresh("last"));
    const Block loops = group_.size() == 1 ? innermost(first, last, body) : rows(first, last, body);
    return let(first, begin, let(last, end, loops));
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

bool is_parallel_nest(const Node& node) {
  return node.as<Loop>() != nullptr && node.as<Loop>()->schedule.placement == Placement::Parallel;
}

/// The parallel nest that the node is, or that it names a flag for.
const Node* nest_in(const Node& node) {
  const auto* let = node.as<Let>();
  const bool is_flag = let != nullptr && let->name == streaming_flag;
  const Node& inner = is_flag ? let->body.nodes.front() : node;
  return is_parallel_nest(inner) ? &inner : nullptr;
}

bool writes_for(const Node& writer, const Node& user) {
  return std::ranges::any_of(written_containers({{writer}}),
                             [&](const std::string& name) { return mentions(user, name); });
}

/// The nests just before and after a statement of a loop that pass it data, or take its own.
std::vector<Node> partners_of(const Block& body, std::size_t position) {
  std::vector<Node> partners;
  const Node* own = nest_in(body.nodes[position]);
  for (const std::size_t beside : {position - 1, position + 1}) {
    const Node* other = beside < body.nodes.size() ? nest_in(body.nodes[beside]) : nullptr;
    if (own != nullptr && other != nullptr &&
        (writes_for(*own, *other) || writes_for(*other, *own))) {
      partners.push_back(*other);
    }
  }
  return partners;
}

class Sharer {
public:
  Sharer(const Machine& machine, Expr max_threads, Names& names)
      : machine_(&machine), max_threads_(std::move(max_threads)), names_(&names) {}

  std::vector<Node> operator()(const Node& node, const Context& context) {
    if (is_parallel_nest(node)) {
      return share(node, context).nodes;
    }
    if (const auto* loop = node.as<Loop>()) {
      for (std::size_t position = 0; position < loop->body.nodes.size(); ++position) {
        partners_[nest_in(loop->body.nodes[position])] = partners_of(loop->body, position);
      }
    }
    return {rewrite_children(node, context, std::ref(*this))};
  }

private:
  Block share(const Node& node, const Context& context) {
    // One thread would fetch the others' shares of the data, and they would fetch them back.
    constexpr double worth_of_staying_put = 8;
    const Nest nest(node, *names_);
    const Expr cycles = estimated_cycles(*node.as<Loop>());
    const double least = least_cycles(node, context, *machine_);
    Expr most = cycles;
    for (const Node& partner : partners_[&node]) {
      most = maximum(most, estimated_cycles(*partner.as<Loop>()));
    }
    const Expr is_worth_it = le(
        real(least), most == cycles ? cycles : minimum(most, cycles * real(worth_of_staying_put)));
    if (is_worth_it.as_integer() == 0) {
      return nest.sequential();
    }
    return nest.threaded(is_worth_it, cycles, max_threads_,
                         PrivateCopies::find({{node}}, context, *names_));
  }

  const Machine* machine_;
  Expr max_threads_;
  Names* names_;
  std::map<const Node*, std::vector<Node>> partners_;
};

} // namespace

Block share_out(const Block& block, const Context& context, const Machine& machine,
                const Expr& max_threads, Names& names) {
  Sharer sharer(machine, max_threads, names);
  return rewrite(block, context, std::ref(sharer));
}

} // namespace weir::codegen
