#include "codegen/passes/threads.hpp"

#include "codegen/passes/contention.hpp"
#include "codegen/passes/dealing.hpp"
#include "codegen/passes/lengths.hpp"
#include "codegen/passes/marks.hpp"
#include "codegen/passes/settle_schedules.hpp"
#include "codegen/passes/work.hpp"
#include "ir/analysis/access.hpp"

#include <algorithm>

namespace weir::codegen {

using namespace ir;

namespace {

/// Private copies up to this many elements are always worth it, and past the second never.
constexpr double few_elements = 1 << 12;
constexpr double most_private_elements = 1 << 22;

/// With no more elements than this, every piece of a loop can have a copy.
constexpr double elements_for_a_piece = 16;

/// How finely ragged work is cut, for each thread.
struct Fineness {
  double cycles_per_piece;
  std::int64_t fewest_pieces;
  std::int64_t most_pieces;
};

/// Pieces of equal work need only make up for errors in the estimate, and each takes two searches.
constexpr Fineness by_work{50'000, 1, 32};
constexpr Fineness by_count{20'000, 8, 512};

/// A sum of floats depends on which terms went to which copy.
bool is_rounded(const PrivateCopies& copies) {
  return is_float(real_type(copies.type()));
}

bool fits_a_piece(const PrivateCopies& copies) {
  const Expr elements = copies.elements();
  return elements.op() == Op::Constant && elements.value().real() <= elements_for_a_piece;
}

/// One parallel nest. Its iterations are numbered in order, the innermost loop's in whole passes of
/// its vectors, and each thread takes runs of those numbers.
class Nest {
public:
  Nest(const Node& node, const std::optional<RowLengths>& lengths, Names& names)
      : group_(parallel_group(*node.as<Loop>())), where_(node.location()), names_(&names),
        threads_(symbol(names.fresh("threads"))), thread_(symbol(names.fresh("thread"))),
        weights_(lengths && lengths->have_offsets() && group_.size() == 1 && grain() == 1
                     ? &*lengths
                     : nullptr) {}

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
    Block body = with_private(copies, cycles);
    if (copies_pay.as_integer() != 1) {
      body = block_of(If{copies_pay, body, with_private({}, cycles)}, where_);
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

  Dealer::Way way_to_deal(const std::vector<PrivateCopies>& copies) const {
    const auto needs_fixed_shares = [](const PrivateCopies& copy) {
      return is_rounded(copy) && !fits_a_piece(copy);
    };
    if (is_ragged(*group_.front()) && std::ranges::none_of(copies, needs_fixed_shares)) {
      return Dealer::Way::Stealing;
    }
    const bool is_even = weights_ != nullptr || std::ranges::none_of(group_, [](const Loop* loop) {
                           return is_uneven(*loop);
                         });
    return is_even ? Dealer::Way::Whole : Dealer::Way::ToAndFro;
  }

  Expr pieces_for_each_thread(const Expr& cycles) const {
    const Fineness& fineness = weights_ != nullptr ? by_work : by_count;
    const Expr affordable = cycles * real(1 / fineness.cycles_per_piece);
    const Expr wanted = floor_div(cast(Type::Int64, affordable), threads_);
    const Expr pieces = minimum(maximum(wanted, fineness.fewest_pieces), fineness.most_pieces);
    return select(eq(threads_, 1), 1, minimum(pieces, floor_div(total() - 1, threads_) + 1));
  }

  /// Where threads steal, the copies of floats belong to pieces, and the others to threads.
  Block with_private(const std::vector<PrivateCopies>& copies, const Expr& cycles) const {
    const Dealer::Way way = way_to_deal(copies);
    const bool steals = way == Dealer::Way::Stealing;
    const Expr pieces_each = symbol(names_->fresh("pieces_each"));
    const Dealer dealer(way, threads_, thread_, pieces_each, where_, *names_);
    Block body = group_.back()->body;
    Block for_thread;
    Block for_piece;
    Block merges;
    Block result = dealer.preparation();
    for (const PrivateCopies& copy : copies) {
      const bool is_per_piece = steals && is_rounded(copy);
      const Expr& owner = is_per_piece ? dealer.piece() : thread_;
      const Expr owners = is_per_piece ? dealer.pieces() : threads_;
      body = copy.redirect(body, owner);
      append(is_per_piece ? for_piece : for_thread, copy.clear(owner));
      merges.nodes.emplace_back(counted_loop(owner.name(), owners, copy.merge(owner)), where_);
      append(result, {.locals = copy.containers(owners)});
    }
    append(for_piece, piece(dealer, body));
    append(for_thread, dealer.for_own_pieces(for_piece));
    Loop team = counted_loop(thread_.name(), threads_, for_thread);
    team.schedule.placement = Placement::Parallel;
    result.nodes.emplace_back(std::move(team), where_);
    append(result, merges);
    return steals ? let(pieces_each, pieces_for_each_thread(cycles), result) : result;
  }

  /// The pieces have equal work if that is known, and otherwise equally many iterations.
  Block piece(const Dealer& dealer, const Block& body) const {
    Prologue cuts(*names_, where_);
    const auto cut = [&](const Expr& part) {
      return weights_ != nullptr ? weights_->cut(part, dealer.pieces(), cuts)
                                 : dealer.start_of(part, total());
    };
    const Expr begin = cut(dealer.piece());
    const Expr end = cut(dealer.piece() + 1);
    Block result;
    cuts.finish(run(begin, end, body).nodes.front(), result);
    return result;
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
  const RowLengths* weights_;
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

/// Nothing bounds the work of a `while` loop, and threads that start once in a call cost little.
bool is_worth_the_risk(const Loop& loop, const Context& context) {
  const auto may_repeat = [](const Fact& fact) { return fact.is_loop || !fact.exact; };
  return holds<While>(loop.body) && std::ranges::none_of(context.facts(), may_repeat);
}

bool is_parallel_nest(const Node& node) {
  return node.as<Loop>() != nullptr && node.as<Loop>()->schedule.placement == Placement::Parallel;
}

/// The parallel nest that the node is, or that it names a flag for.
const Node* nest_in(const Node& node) {
  const auto* let = node.as<Let>();
  const bool is_flag = let != nullptr && let->name == bypass_flag;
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

/// A block's locals need a node to live in.
std::vector<Node> as_nodes(const Block& block, const Location& where) {
  return block.locals.empty() ? block.nodes : block_of(If{boolean(true), block}, where).nodes;
}

class Sharer {
public:
  Sharer(const Machine& machine, Expr max_threads, Names& names)
      : machine_(&machine), max_threads_(std::move(max_threads)), names_(&names) {}

  std::vector<Node> operator()(const Node& node, const Context& context) {
    if (is_parallel_nest(node)) {
      return as_nodes(share(node, context), node.location());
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
    const Loop& loop = *node.as<Loop>();
    const std::optional<RowLengths> lengths = RowLengths::find(loop, context, *names_);
    const Nest nest(node, lengths, *names_);
    const double least =
        is_worth_the_risk(loop, context) ? 0 : least_cycles(node, context, *machine_);
    Prologue measuring(*names_, node.location());
    Expr cycles = estimated_cycles(loop);
    if (lengths) {
      const Expr is_doubtful = both(lt(cycles, real(least)), lt(1, max_threads_));
      cycles = measuring.share(lengths->cycles(cycles, is_doubtful, measuring), "cycles");
    }
    Expr most = cycles;
    for (const Node& partner : partners_[&node]) {
      most = maximum(most, estimated_cycles(*partner.as<Loop>()));
    }
    const Expr is_worth_it = le(
        real(least), most == cycles ? cycles : minimum(most, cycles * real(worth_of_staying_put)));
    if (is_worth_it.as_integer() == 0) {
      return nest.sequential();
    }
    const std::vector<PrivateCopies> copies = PrivateCopies::find(
        {{node}}, context, is_contended, PrivateCopies::Arrangement::Apart, *names_);
    Block result;
    measuring.finish(nest.threaded(is_worth_it, cycles, max_threads_, copies).nodes.front(),
                     result);
    return result;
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
