#include "codegen/passes/expose_effects.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen {

using namespace ir;

namespace {

class Exposer {
public:
  Exposer(const Context& context, bool keep_checks, Prologue& prologue)
      : context_(&context), keep_checks_(keep_checks), prologue_(&prologue) {}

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
    const bool may_stray =
        expr.op() == Op::Memlet && guard.as_integer() != 1 && !is_in_range(*context_, expr);
    return may_stray ? guarded_read(rebuilt, guard) : rebuilt;
  }

  /// Adds the guarded reads that are waiting for more of their kind.
  void flush() {
    if (!reads_.writes.empty()) {
      prologue_->add(If{guard_, block_of(std::exchange(reads_, {}), prologue_->where())});
    }
  }

private:
  Expr check_index(const Expr& original, const Expr& value, const Expr& guard) {
    if (!keep_checks_) {
      return value;
    }
    flush();
    const Expr index = value.is_pure() ? value : prologue_->share(value, "index");
    const Expr inside = in_range(index, original[1]);
    prologue_->add(
        Check{either(negation(guard), inside), "index out of range for " + original.name()},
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
  Prologue* prologue_;
  Expr guard_;
  Tasklet reads_;
};

} // namespace

Block expose_effects(const Block& block, const Context& context, bool keep_checks, Names& names) {
  Block result{.locals = block.locals};
  for (const Node& node : block.nodes) {
    if (!keep_checks && node.as<Check>() != nullptr) {
      continue;
    }
    Prologue prologue(names, node.location());
    Exposer exposer(context, keep_checks, prologue);
    const Node outer = map_expressions(
        node, [&](const Expr& expr) { return exposer.expose(expr, boolean(true)); });
    exposer.flush();
    const Node whole = map_blocks(outer, [&](const Block& inner, std::size_t which) {
      return expose_effects(inner, context.inside(node, which), keep_checks, names);
    });
    prologue.finish(whole, result);
  }
  return result;
}

} // namespace weir::codegen
