#include "transforms/auto/fusion/inlining.hpp"

#include "ir/traverse.hpp"
#include "transforms/motion/handover.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Op;

/// A few dozen statements' worth. It keeps the cost of every later step and pass bounded.
constexpr std::size_t largest_expression = 160;
/// What recomputing a cheap value may cost in all, in loads and simple operations.
constexpr std::size_t cheap_work = 16;

/// The same in all iterations of the loops around it.
bool is_uniform(const ir::Expr& expr, const ir::Context& context) {
  return std::ranges::none_of(context.facts(), [&](const ir::Fact& fact) {
    return fact.is_loop && ir::mentions(expr, fact.symbol);
  });
}

bool is_simple(Op op) {
  return !ir::is_elementary(op) && !ir::is_division(op) && op != Op::Pow;
}

/// Loads and simple operations; one of any other kind is more than cheap.
std::size_t work_of(const ir::Expr& expr) {
  if (expr.op() == Op::Constant || expr.op() == Op::Symbol) {
    return 0;
  }
  std::size_t work = is_simple(expr.op()) ? 1 : cheap_work + 1;
  for (const ir::Expr& operand : expr.operands()) {
    work += expr.op() == Op::Memlet && operand.is_pure() ? 0 : work_of(operand);
  }
  return work;
}

/// Whether it divides integers, or multiplies two that are no constants.
bool is_nonlinear(const ir::Expr& expr) {
  const bool multiplies =
      expr.op() == Op::Mul && expr[0].op() != Op::Constant && expr[1].op() != Op::Constant;
  return ir::is_integer(expr.type()) && (multiplies || expr.op() == Op::FloorDiv ||
                                         std::ranges::any_of(expr.operands(), is_nonlinear));
}

/// A constant, a scalar parameter or one element, with at most sign changes and factors on it.
bool is_free(const ir::Expr& value, const ir::Context& context) {
  const auto is_factor = [&](const ir::Expr& expr) {
    return work_of(expr) <= 1 && is_uniform(expr, context);
  };
  switch (value.op()) {
  case Op::Constant:
  case Op::Symbol:
    return true;
  case Op::Memlet:
    return ir::has_pure_indices(value);
  case Op::Cast:
  case Op::Neg:
  case Op::Conj:
  case Op::Real:
  case Op::Imag:
    return is_free(value[0], context);
  case Op::Mul:
    return (is_factor(value[0]) && is_free(value[1], context)) ||
           (is_factor(value[1]) && is_free(value[0], context));
  default:
    return false;
  }
}

/// Whether each element's value is needed once per read, in loops that can still run in parallel.
bool streams(const ir::Cursor& store, const ir::Cursor& reader, const ir::Expr& read) {
  const std::size_t depth = common_block(store, reader).second.depth();
  for (auto outer = reader.parent(); outer && outer->depth() >= depth; outer = outer->parent()) {
    const auto* loop = outer->node().as<ir::Loop>();
    if (ir::repeats_on_data(outer->node()) ||
        (loop != nullptr && !(loop->is_map && ir::mentions(read, loop->index)))) {
      return false;
    }
  }
  return reader.node().as<ir::While>() == nullptr;
}

/// The stored values, taken together.
struct Values {
  std::size_t count = 0;
  std::size_t size = 0;
  std::size_t work = 0;
  bool are_free = true;
  bool are_linear = true;
};

/// None if the temporary is updated, or computed from locals that its readers cannot see.
std::optional<Values> values_of(const std::vector<ir::Cursor>& uses, std::string_view name) {
  const ir::Context shared = common_block(uses.front(), uses.back()).first.context();
  Values values;
  for (const ir::Cursor& use : uses) {
    if (!ir::writes(use.node(), name)) {
      continue;
    }
    const bool is_deeper = use.context().depth() > shared.depth();
    for (const ir::Access& access : own_accesses(use)) {
      if (access.container() != name) {
        const auto& locals = use.block().locals;
        if (is_deeper &&
            std::ranges::find(locals, access.container(), &ir::Container::name) != locals.end()) {
          return std::nullopt;
        }
        continue;
      }
      if (access.kind != ir::Access::Kind::Store) {
        return std::nullopt;
      }
      const ir::Expr& value = access.write->value;
      ++values.count;
      values.size = std::max(values.size, value.size());
      values.work = std::max(values.work, work_of(value));
      values.are_linear = values.are_linear && !is_nonlinear(value);
      values.are_free = values.are_free && is_free(value, access.context);
    }
  }
  return values;
}

std::size_t size_after(const ir::Expr& expr, std::string_view name, std::size_t value_size) {
  std::size_t size = expr.size();
  ir::for_each(expr, [&](const ir::Expr& part) {
    if (part.op() == Op::Memlet && part.name() == name) {
      size = size + value_size - part.size();
    }
  });
  return size;
}

} // namespace

bool is_worth_inlining(const ir::Program& program, std::string_view temporary) {
  const std::vector<ir::Cursor> uses = ir::find_uses(program, temporary);
  const std::optional<Values> values = uses.empty() ? std::nullopt : values_of(uses, temporary);
  if (!values) {
    return false;
  }
  std::size_t evaluations = 0;
  for (const ir::Cursor& use : uses) {
    if (!ir::reads(use.node(), temporary)) {
      continue;
    }
    // That would save nothing, and every question about the Let's body would pay for it.
    if (use.node().as<ir::Let>() != nullptr && !values->are_linear) {
      return false;
    }
    for (const ir::Expr& expr : ir::expressions(use.node())) {
      if (size_after(expr, temporary, values->size) > std::max(largest_expression, expr.size())) {
        return false;
      }
      for (const ir::Expr& read : memlets_of(expr, temporary)) {
        if (!values->are_free && !streams(uses.front(), use, read)) {
          return false;
        }
        ++evaluations;
      }
    }
  }
  return values->are_free || evaluations <= values->count ||
         evaluations * values->work <= cheap_work * values->count;
}

} // namespace weir::transforms
