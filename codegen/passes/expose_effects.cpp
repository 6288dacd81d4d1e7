#include "codegen/passes/expose_effects.hpp"

#include "codegen/passes/marks.hpp"
#include "ir/misfit.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace weir::codegen {

using namespace ir;

namespace {

/// The elements of arrays that the threads around a statement write.
using Targets = std::span<const Expr>;

/// Holds if `index` may lie outside the extent, on either side. It is one comparison, and no wider
/// than it must be, so that it takes a whole vector of 32-bit indices at once.
Expr may_stray(const Expr& index, const Expr& extent) {
  constexpr std::int64_t first_negative = std::int64_t{1} << 31;
  const Expr size = maximum(extent, 0);
  if (bytes(index.type()) == 8) {
    return le(cast(Type::UInt64, size), cast(Type::UInt64, index));
  }
  const std::int64_t most = index.type() == Type::UInt32 ? UINT32_MAX : first_negative;
  return le(cast(Type::UInt32, minimum(size, most)), cast(Type::UInt32, index));
}

/// The index, with `value` for what the user gave. The rest of it reads no data.
Expr with_given(const Expr& index, const Expr& given, const Expr& value) {
  if (index == given || index.is_pure()) {
    return index.is_pure() ? index : value;
  }
  return select(lt(value, 0), value + to_expr(linear(index[1] - given)), value);
}

Check check_of(const Expr& checked, const Expr& given, const Expr& index, const Expr& guard) {
  return {either(negation(guard), in_range(index, checked[1])),
          "index out of range for " + checked.name(), Misfit{given, checked[1]}};
}

class Exposer {
public:
  Exposer(const Context& context, const Effects& effects, Targets rivals, Prologue& prologue,
          Names& names)
      : context_(&context), effects_(effects), rivals_(rivals), prologue_(&prologue),
        names_(&names) {}

  /// `guard` says when the original program evaluates `expr`.
  Expr expose(const Expr& expr, const Expr& guard) {
    if (expr.is_pure()) {
      return expr;
    }
    if (expr.op() == Op::Checked) {
      return check_once(expr, guard);
    }
    const bool is_lazy = expr.op() == Op::Select || expr.op() == Op::And || expr.op() == Op::Or;
    std::vector<Expr> operands;
    for (const Expr& operand : expr.operands()) {
      if (!is_lazy || operands.empty()) {
        operands.push_back(expose(operand, guard));
      } else {
        const bool needs_truth = operands.size() == 1 && expr.op() != Op::Or;
        const Expr reached = needs_truth ? operands.front() : negation(operands.front());
        operands.push_back(expose(operand, both(guard, reached)));
      }
    }
    const Expr rebuilt = expr.with_operands(std::move(operands));
    const bool needs_guard = expr.op() == Op::Memlet && guard.as_integer() != 1 &&
                             (may_race(expr) || !is_in_range(*context_, expr));
    return needs_guard ? guarded_read(rebuilt, guard) : rebuilt;
  }

  /// Adds the guarded reads that are waiting for more of their kind.
  void flush() {
    if (!reads_.writes.empty()) {
      prologue_->add(If{guard_, block_of(std::exchange(reads_, {}), prologue_->where())});
    }
  }

private:
  bool may_race(const Expr& read) const {
    return std::ranges::any_of(rivals_, [&](const Expr& target) {
      return target.name() == read.name() && target != read;
    });
  }

  Expr check_once(const Expr& check, const Expr& guard) {
    for (const Expr& when : {boolean(true), guard}) {
      if (const auto known = indices_.find({check, when}); known != indices_.end()) {
        return known->second;
      }
    }
    return indices_[{check, guard}] = check_index(check, guard);
  }

  Expr check_index(const Expr& check, const Expr& guard) {
    // A pure index is kept whole, and what the user gave serves only for the message.
    const Expr& given =
        check[0].is_pure() ? as_written(check[0], check[1]) : if_not_negative(check[0]);
    const Expr value = expose(given, guard);
    flush();
    if (!value.is_pure() && effects_.checks && effects_.shortcuts) {
      return check_if_astray(check, given, value, guard);
    }
    const Expr kept = value.is_pure() ? value : prologue_->share(value, "index");
    Expr index = with_given(check[0], given, kept);
    if (effects_.checks) {
      prologue_->add(check_of(check, kept, index, guard), check.location());
    }
    return index;
  }

  Expr check_if_astray(const Expr& check, const Expr& given, const Expr& value, const Expr& guard) {
    const bool is_widened = value.op() == Op::Cast && is_integer(value[0].type());
    const Expr narrow = prologue_->share(is_widened ? value[0] : value, "given");
    Expr index = prologue_->variable(Type::Int64, "index");
    prologue_->add(assignment(index, cast(Type::Int64, narrow)));
    const Expr wrapped = with_given(check[0], given, index);
    Block astray = block_of(check_of(check, index, wrapped, boolean(true)), check.location());
    if (wrapped != index) {
      astray.nodes.emplace_back(assignment(index, wrapped), check.location());
    }
    prologue_->add(If{both(guard, may_stray(narrow, check[1])), as_rare(astray, *names_)});
    return index;
  }

  Expr guarded_read(const Expr& read, const Expr& guard) {
    const auto is_needed = [&](const Write& write) { return mentions(read, write.target.name()); };
    if (guard != guard_ || std::ranges::any_of(reads_.writes, is_needed)) {
      flush();
    }
    const Expr value = prologue_->variable(read.type(), read.name());
    guard_ = guard;
    reads_.writes.push_back({value, read});
    return value;
  }

  const Context* context_;
  Effects effects_;
  Targets rivals_;
  Prologue* prologue_;
  Names* names_;
  Expr guard_;
  Tasklet reads_;
  /// By Checked and guard.
  std::map<std::pair<Expr, Expr>, Expr> indices_;
};

/// What a loop writes, if its iterations run at once, other than in its own temporaries.
std::vector<Expr> concurrent_targets(const Node& node) {
  std::vector<Expr> targets;
  const auto* loop = node.as<Loop>();
  if (loop == nullptr || !is_concurrent(loop->schedule.placement)) {
    return targets;
  }
  const std::vector<std::string> own = declared_names(loop->body);
  for_each(loop->body, [&](const Node& inner) {
    if (const auto* tasklet = inner.as<Tasklet>()) {
      for (const Write& write : tasklet->writes) {
        if (std::ranges::count(own, write.target.name()) == 0) {
          targets.push_back(write.target);
        }
      }
    }
  });
  return targets;
}

Block expose_within(const Block& block, const Context& context, const Effects& effects,
                    Targets rivals, Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    if (!effects.checks && node.as<Check>() != nullptr) {
      continue;
    }
    Prologue prologue(names, node.location());
    Exposer exposer(context, effects, rivals, prologue, names);
    const Node outer = map_expressions(
        node, [&](const Expr& expr) { return exposer.expose(expr, boolean(true)); });
    exposer.flush();
    std::vector<Expr> targets = effects.races ? concurrent_targets(node) : std::vector<Expr>{};
    targets.insert(targets.end(), rivals.begin(), rivals.end());
    const Node whole = map_blocks(outer, [&](const Block& inner, std::size_t which) {
      return expose_within(inner, context.inside(node, which), effects, targets, names);
    });
    prologue.finish(whole, result);
  }
  return result;
}

} // namespace

Block expose_effects(const Block& block, const Context& context, const Effects& effects,
                     Names& names) {
  return expose_within(block, context, effects, {}, names);
}

} // namespace weir::codegen
