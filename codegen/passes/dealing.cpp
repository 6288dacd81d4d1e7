#include "codegen/passes/dealing.hpp"

namespace weir::codegen {

using namespace ir;

namespace {

constexpr std::int64_t rounds_to_and_fro = 16;
/// Two cache lines of counters, since processors fetch lines in pairs.
constexpr std::int64_t counter_spacing = 16;
/// What a thief adds to a counter, where its owner adds 1.
constexpr std::int64_t one_theft = std::int64_t{1} << 32;

Expr pieces_for(Dealer::Way way, const Expr& wanted) {
  if (way == Dealer::Way::Stealing) {
    return wanted;
  }
  return way == Dealer::Way::ToAndFro ? rounds_to_and_fro : 1;
}

} // namespace

Dealer::Dealer(Way way, Expr threads, Expr thread, const Expr& pieces_each, Location where,
               Names& names)
    : way_(way), threads_(std::move(threads)), thread_(std::move(thread)),
      pieces_each_(pieces_for(way, pieces_each)), where_(std::move(where)), names_(&names),
      piece_(way == Way::Whole ? thread_ : symbol(names.fresh("piece"))),
      claimed_(way == Way::Stealing ? names.fresh("claimed") : "") {}

Expr Dealer::claimed(const Expr& owner) const {
  return memlet(claimed_, Type::Int64, {owner * counter_spacing});
}

Expr Dealer::start_of(const Expr& piece, const Expr& count) const {
  // Were the shorter pieces spread evenly, they could all fall to the same thread.
  return way_ == Way::ToAndFro ? minimum(piece * (floor_div(count - 1, pieces()) + 1), count)
                               : floor_div(count * piece, pieces());
}

Block Dealer::preparation() const {
  if (way_ != Way::Stealing) {
    return {};
  }
  const Expr owner = symbol(names_->fresh("owner"));
  const Block clear = block_of(assignment(claimed(owner), 0), where_);
  Block result = block_of(counted_loop(owner.name(), threads_, clear), where_);
  result.locals.push_back({.name = claimed_,
                           .type = Type::Int64,
                           .shape = {threads_ * counter_spacing},
                           .location = where_});
  return result;
}

Block Dealer::with_piece(const Expr& number, const Block& work) const {
  return block_of(Let{piece_.name(), number, work}, where_);
}

Block Dealer::for_own_pieces(const Block& work) const {
  if (way_ != Way::ToAndFro) {
    return way_ == Way::Whole ? work : stealing(work);
  }
  const Expr round = symbol(names_->fresh("round"));
  const Expr seat = select(eq(mod(round, 2), 0), thread_, threads_ - 1 - thread_);
  return block_of(
      counted_loop(round.name(), pieces_each_, with_piece(round * threads_ + seat, work)), where_);
}

Block Dealer::stealing(const Block& work) const {
  const Expr turn = symbol(names_->fresh("turn"));
  const Expr owner = symbol(names_->fresh("owner"));
  const std::string exhausted = names_->fresh("exhausted");

  Prologue claim(*names_, where_);
  const Expr taken = claim.variable(Type::Int64, "taken");
  const Expr is_own = eq(turn, 0);
  const Expr from_front = mod(taken, one_theft);
  const Expr from_back = floor_div(taken, one_theft);
  claim.add(Atomic{Atomic::Operation::Add, taken, claimed(owner), select(is_own, 1, one_theft)});
  claim.add(If{le(pieces_each_, from_front + from_back), block_of(Exit{exhausted}, where_)});
  const Expr place = select(is_own, from_front, pieces_each_ - 1 - from_back);
  Block one_piece;
  claim.finish(with_piece(owner * pieces_each_ + place, work).nodes.front(), one_piece);

  const Region stretch{exhausted, block_of(While{boolean(true), one_piece}, where_)};
  const Let visit{owner.name(), mod(thread_ + turn, threads_), block_of(stretch, where_)};
  return block_of(counted_loop(turn.name(), threads_, block_of(visit, where_)), where_);
}

} // namespace weir::codegen
