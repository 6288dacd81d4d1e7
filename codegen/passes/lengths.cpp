#include "codegen/passes/lengths.hpp"

#include "codegen/passes/work.hpp"

namespace weir::codegen {

using namespace ir;

namespace {

/// A row costs as much as this many of its elements, mostly in the branch that ends it.
constexpr std::int64_t weight_of_a_row = 8;

std::set<Expr> reads_in(const Expr& expr) {
  std::set<Expr> reads;
  for_each(expr, [&](const Expr& part) {
    if (part.op() == Op::Memlet) {
      reads.insert(part);
    }
  });
  return reads;
}

Expr variable_from(const Expr& value, const std::string& name, Prologue& prologue) {
  Expr variable = prologue.variable(value.type(), name);
  prologue.add(assignment(variable, value));
  return variable;
}

} // namespace

RowLengths::RowLengths(const Loop& loop, Context context, Names& names)
    : loop_(&loop), context_(std::move(context)), names_(&names),
      row_cycles_(cycles_from_data(loop)) {}

std::optional<RowLengths> RowLengths::find(const Loop& loop, const Context& context, Names& names) {
  if (!is_ragged(loop)) {
    return std::nullopt;
  }
  RowLengths lengths(loop, context, names);
  const std::set<Expr> reads = reads_in(lengths.row_cycles_);
  for (const Expr& read : reads) {
    const Expr next = simplify(substitute(read, {{loop.index, symbol(loop.index) + loop.step}}));
    if (reads.size() == 2 && next != read && reads.contains(next) && is_integer(read.type()) &&
        !written_containers(loop.body).contains(read.name())) {
      lengths.offsets_ = {read, next};
    }
  }
  return reads.empty() ? std::nullopt : std::optional(lengths);
}

Expr RowLengths::count() const {
  return simplify(maximum(trip_count(*loop_), 0));
}

Expr RowLengths::in_row(const Expr& expr, const Expr& number, Prologue& prologue) const {
  std::map<Expr, Expr> values;
  const auto guarded = [&](const Expr& part) {
    if (!is_element(part)) {
      return part;
    }
    if (!values.contains(part)) {
      const Expr value = variable_from(constant(0, part.type()), part.name(), prologue);
      prologue.add(If{exists(part, context_.container(part.name())),
                      block_of(assignment(value, part), prologue.where())});
      values.emplace(part, value);
    }
    return values.at(part);
  };
  return rewrite(substitute(expr, {{loop_->index, loop_->begin + number * loop_->step}}), guarded);
}

Expr RowLengths::cycles_by_offsets(Prologue& prologue) const {
  const auto& [begin, end] = offsets_.value();
  const Expr elements = cast(Type::Int64, in_row(end, count() - 1, prologue)) -
                        cast(Type::Int64, in_row(begin, 0, prologue));
  const Expr mean = prologue.share(floor_div(elements + count() - 1, count()), "mean_length");
  const Expr mean_row = rewrite(row_cycles_, [&](const Expr& part) {
    return is_element(part) ? cast(part.type(), part == offsets_->end ? mean : 0) : part;
  });
  return cast(Type::Float64, count()) * in_row(mean_row, floor_div(count(), 2), prologue);
}

Expr RowLengths::cycles(const Expr& guess, const Expr& is_doubtful, Prologue& prologue) const {
  if (offsets_) {
    return cycles_by_offsets(prologue);
  }
  const Location& where = prologue.where();
  Expr sum = variable_from(guess, "work", prologue);
  const Expr row = symbol(names_->fresh("row"));
  Prologue reads(*names_, where);
  Block body;
  reads.finish({assignment(sum, sum + in_row(row_cycles_, row, reads)), where}, body);
  Block pass = block_of(assignment(sum, constant(0, sum.type())), where);
  pass.nodes.emplace_back(counted_loop(row.name(), count(), body), where);
  prologue.add(If{is_doubtful, pass});
  return sum;
}

/// A bisection for the first row whose middle is past the target. It is in integers, so that two
/// threads find the same cut however the compiler orders their arithmetic.
Expr RowLengths::cut(const Expr& part, const Expr& parts, Prologue& prologue) const {
  const Location& where = prologue.where();
  const Expr begin = cast(Type::Int64, offsets_.value().begin);
  const Expr end = cast(Type::Int64, offsets_.value().end);
  const Expr origin = in_row(begin, 0, prologue);
  const Expr total = in_row(end, count() - 1, prologue) - origin + weight_of_a_row * count();
  const Expr target = prologue.share(floor_div(maximum(total, 0), parts) * part, "target");
  Expr low = variable_from(select(eq(part, parts), count(), 0), "low", prologue);
  const Expr high = variable_from(select(eq(part, 0), 0, count()), "high", prologue);

  Prologue step(*names_, where);
  const Expr middle = step.share(floor_div(low + high, 2), "middle");
  const Expr reached =
      in_row(floor_div(begin + end, 2), middle, step) - origin + weight_of_a_row * middle;
  const Expr is_early = step.share(lt(reached, target), "is_early");
  const Tasklet halve{
      {{low, select(is_early, middle + 1, low)}, {high, select(is_early, high, middle)}}};
  Block body;
  step.finish({halve, where}, body);
  prologue.add(While{lt(low, high), body});
  return low;
}

} // namespace weir::codegen
