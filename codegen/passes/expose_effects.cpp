#include "codegen/passes/expose_effects.hpp"

#include "ir/misfit.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace weir::codegen {

using namespace ir;

namespace {

/// The elements of arrays that the threads around a statement write.
using Targets = std::span<const Expr>;

class Exposer {
public:
  Exposer(const Context& context, bool keep_checks, Targets rivals, Prologue& prologue)
      : context_(&context), keep_checks_(keep_checks), rivals_(rivals), prologue_(&prologue) {}

  /// `guard` says when the original program evaluates `expr`.
  Expr expose(const Expr& expr, const Expr& guard) {
    if (expr.is_pure()) {
      return expr;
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
    if (expr.op() == Op::Checked) {
      return check_index(expr, operands.front(), guard);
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

  Expr check_index(const Expr& original, const Expr& value, const Expr& guard) {
    if (!keep_checks_) {
      return value;
    }
    flush();
    const Expr given = as_written(value, original[1]);
    const Expr kept = value.is_pure() ? given : prologue_->share(given, "index");
    const Expr index =
        rewrite(value, [&](const Expr& part) { return part == given ? kept : part; });
    const Expr inside = in_range(index, original[1]);
    prologue_->add(Check{either(negation(guard), inside),
                         "index out of range for " + original.name(), Misfit{kept, original[1]}},
                   original.location());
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
  bool keep_checks_;
  Targets rivals_;
  Prologue* prologue_;
  Expr guard_;
  Tasklet reads_;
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
    Exposer exposer(context, effects.checks, rivals, prologue);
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
