#include "transforms/motion/inverse.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::transforms {
namespace {

/// No name in a program has this form.
std::string placeholder(std::size_t dimension) {
  return fmt::format("#{}", dimension);
}

/// The value of `name` for which `index` is `wanted`, if any value gives that.
std::optional<ir::Expr> isolate(const ir::Expr& index, const std::string& name,
                                const ir::Expr& wanted) {
  const std::optional<ir::Expr> stride = ir::stride_of(index, name);
  const std::int64_t factor = stride ? stride->as_integer().value_or(0) : 0;
  if (factor == 0) {
    return std::nullopt;
  }
  const ir::Expr rest = ir::substitute(index, {{name, 0}});
  return ir::simplify(factor > 0 ? ir::floor_div(wanted - rest, factor)
                                 : ir::floor_div(rest - wanted, -ir::Expr(factor)));
}

} // namespace

std::optional<Inverse> Inverse::of(const ir::Expr& memlet, const ir::Cursor& place,
                                   std::size_t depth) {
  Inverse inverse;
  std::vector<const ir::Loop*> unknown; // innermost first
  for (ir::Cursor inner = place; inner.depth() > depth; inner = inner.parent().value()) {
    const ir::Node& outer = inner.parent().value().node();
    if (const auto* loop = outer.as<ir::Loop>()) {
      unknown.push_back(loop);
      inverse.condition_ = ir::both(ir::fact_of(*loop).condition, inverse.condition_);
    } else if (const auto* branch = outer.as<ir::If>()) {
      const bool is_then = &inner.block() == &branch->then;
      inverse.condition_ = ir::both(is_then ? branch->condition : ir::negation(branch->condition),
                                    inverse.condition_);
    } else if (outer.as<ir::Library>() == nullptr) {
      return std::nullopt;
    }
  }
  for (std::size_t dimension = 0; dimension < memlet.operands().size(); ++dimension) {
    inverse.condition_ =
        ir::both(inverse.condition_, ir::eq(memlet[dimension], ir::symbol(placeholder(dimension))));
  }
  if (!inverse.condition_.is_pure()) {
    return std::nullopt;
  }
  while (!unknown.empty()) {
    if (inverse.solve(memlet, unknown)) {
      continue;
    }
    const ir::Loop& outermost = *unknown.back();
    if (!ir::prove(place.context(), ir::eq(ir::symbol(outermost.index), outermost.begin))) {
      return std::nullopt;
    }
    inverse.indices_.emplace(outermost.index, ir::substitute(outermost.begin, inverse.indices_));
    unknown.pop_back();
  }
  return inverse;
}

/// Settles one loop, by a dimension in which it is the only unknown.
bool Inverse::solve(const ir::Expr& memlet, std::vector<const ir::Loop*>& unknown) {
  for (std::size_t dimension = 0; dimension < memlet.operands().size(); ++dimension) {
    const ir::Expr index = ir::substitute(memlet[dimension], indices_);
    const auto is_mentioned = [&](const ir::Loop* loop) {
      return ir::mentions(index, loop->index);
    };
    if (std::ranges::count_if(unknown, is_mentioned) != 1) {
      continue;
    }
    const auto loop = std::ranges::find_if(unknown, is_mentioned);
    if (const auto value = isolate(index, (*loop)->index, ir::symbol(placeholder(dimension)))) {
      indices_.emplace((*loop)->index, *value);
      unknown.erase(loop);
      return true;
    }
  }
  return false;
}

ir::Expr Inverse::at(const ir::Expr& element, const ir::Expr& expr) const {
  ir::Substitution wanted;
  for (std::size_t dimension = 0; dimension < element.operands().size(); ++dimension) {
    wanted.emplace(placeholder(dimension), element[dimension]);
  }
  ir::Substitution values = wanted;
  for (const auto& [name, value] : indices_) {
    values.emplace(name, ir::substitute(value, wanted));
  }
  return ir::simplify(ir::substitute(expr, values));
}

} // namespace weir::transforms
