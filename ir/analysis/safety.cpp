#include "ir/analysis/safety.hpp"

#include "ir/analysis/facts.hpp"
#include "ir/analysis/precondition.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/analysis/races.hpp"
#include "ir/misfit.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::ir {
namespace {

/// The sizes and parameters of a program, about which nothing is required.
Program inputs_of(const Program& program) {
  return {.name = program.name, .parameters = program.parameters, .sizes = program.sizes};
}

/// Throws if the violation is real, with an example where there is anything to give a value.
void refuse(const Context& context, const Requirement& violated) {
  affine::Model model(context.program());
  affine::Formula formula = model.holds(negation(violated.condition));
  formula &= assume_relevant(model, context, ~NameFilter{0});
  const affine::Solution solution = solve(model, formula);
  if (solution.outcome != affine::Solution::Outcome::Found) {
    return;
  }
  std::vector<std::string> names = input_symbols(context.program());
  std::ranges::move(symbols_of(context.facts()), std::back_inserter(names));
  const std::string example = describe_values(symbols_at(model, solution.point), names);
  throw InputError(violated.location, example.empty() || !is_genuine(model, solution.point)
                                          ? violated.message
                                          : fmt::format("{} (when {})", violated.message, example));
}

/// Decides when each index and each Check is tested.
class Settler {
public:
  enum class Scope : std::uint8_t { UnprovedIndices, AlsoChecks };

  Settler(const Program& program, Scope scope)
      : program_(program), inputs_(inputs_of(program)), scope_(scope) {
    for (const Requirement& requirement : program.requirements) {
      required_.insert(requirement.condition);
    }
  }

  Program run() {
    program_.setup = settle(Context::of_setup(program_), program_.setup);
    program_.body = settle(Context(program_), program_.body);
    return std::move(program_);
  }

private:
  Block settle(Context context, const Block& block) {
    Block result{.locals = block.locals};
    for (const Node& node : block.nodes) {
      const Node own =
          map_expressions(node, [&](const Expr& expr) { return settle(context, expr); });
      if (!is_settled_check(context, own)) {
        result.nodes.push_back(map_blocks(own, [&](const Block& inner, std::size_t which) {
          return settle(context.inside(own, which), inner);
        }));
      }
      context = context_after(context, own);
    }
    return result;
  }

  bool is_settled_check(const Context& context, const Node& node) {
    const auto* check = node.as<Check>();
    if (check == nullptr || scope_ != Scope::AlsoChecks) {
      return false;
    }
    // `if n < 3: raise ...` is meant to fail whenever it is reached.
    const auto is_branch = [](const Fact& fact) {
      return fact.symbol.empty() && fact.condition.as_integer() != 1;
    };
    return hoist(context, {check->condition, check->message, node.location()},
                 std::ranges::any_of(context.facts(), is_branch));
  }

  Expr settle(const Context& context, const Expr& expr) {
    if (expr.is_pure()) {
      return expr;
    }
    Expr result = map_operands(context, expr, [&](const Context& inner, const Expr& operand) {
      return settle(inner, operand);
    });
    if (expr.op() == Op::Checked && scope_ == Scope::AlsoChecks) {
      return settle_checked(context, result);
    }
    return expr.op() == Op::Memlet ? settle_indices(context, result) : result;
  }

  Expr settle_indices(const Context& context, const Expr& memlet) {
    std::vector<Expr> indices = memlet.operands();
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const Expr& extent = context.container(memlet.name()).shape.at(axis);
      if (!prove(context, in_range(indices[axis], extent))) {
        indices[axis] = settle_checked(
            context, checked(indices[axis], extent,
                             fmt::format("axis {} of {}", axis, memlet.name()), memlet.location()));
      }
    }
    return memlet.with_operands(std::move(indices));
  }

  Expr settle_checked(const Context& context, const Expr& check) {
    const Expr& index = check[0];
    if (!index.is_pure()) {
      return check;
    }
    const std::string message =
        fmt::format("index {} is out of range for {}, whose size is {}",
                    to_string(as_written(index, check[1])), check.name(), to_string(check[1]));
    const std::size_t position = program_.requirements.size();
    // A size of 1 may be that of a call, such as an empty sparse matrix, that never gets here.
    if (!hoist(context, {in_range(index, check[1]), message, check.location()}, check[1] == 1)) {
      return check;
    }
    if (program_.requirements.size() > position) {
      absorb_weaker(check.name());
    }
    return index;
  }

  /// The newest requirement takes the place of the last one on this axis, if it implies that one.
  /// So `A[0]`, `A[1]`, ... leave one requirement, which keeps every later query small.
  void absorb_weaker(const std::string& axis) {
    std::vector<Requirement>& all = program_.requirements;
    std::size_t& last = last_on_axis_.try_emplace(axis, all.size() - 1).first->second;
    if (last + 1 < all.size() &&
        prove(Context(inputs_).assuming(all.back().condition), all[last].condition)) {
      all[last] = all.back();
      all.pop_back();
    } else {
      last = all.size() - 1;
    }
  }

  /// Makes a Requirement of what must hold at this point, if it can.
  bool hoist(const Context& context, Requirement wanted, bool may_always_fail) {
    const auto found = precondition(context, wanted.condition);
    if (!found) {
      return false;
    }
    const Expr condition = simplify(Context(inputs_), *found);
    if (required_.contains(condition) || prove(Context(program_), condition)) {
      return true;
    }
    if (prove(may_always_fail ? Context(program_) : context, negation(condition))) {
      refuse(context, wanted);
    }
    required_.insert(condition);
    program_.requirements.push_back({condition, std::move(wanted.message), wanted.location});
    return true;
  }

  /// Gains requirements as we go, and each serves to prove what follows.
  Program program_;
  Program inputs_;
  Scope scope_;
  std::set<Expr> required_;
  std::map<std::string, std::size_t> last_on_axis_;
};

/// No requirement is assumed in simplifying the requirements, or the shapes that a caller needs
/// first.
void simplify_signature(Program& program) {
  const Program inputs = inputs_of(program);
  const Context context(inputs);
  for (auto* containers : {&program.results, &program.constants}) {
    for (Container& container : *containers) {
      for (Expr& extent : container.shape) {
        extent = simplify(context, extent);
      }
    }
  }
  std::set<Expr> seen = {boolean(true)};
  for (Requirement& requirement : std::exchange(program.requirements, {})) {
    requirement.condition = simplify(context, requirement.condition);
    if (requirement.condition.as_integer() == 0) {
      throw InputError(requirement.location, requirement.message);
    }
    if (seen.insert(requirement.condition).second) {
      program.requirements.push_back(std::move(requirement));
    }
  }
}

Program settle(const Program& program, Settler::Scope scope) {
  Program settled = Settler(program, scope).run();
  refuse_races(settled);
  return settled;
}

} // namespace

Program make_safe(const Program& program) {
  Program simple = program;
  simplify_signature(simple);
  simple.setup = simplify(Context::of_setup(simple), simple.setup);
  simple.body = simplify(Context(simple), simple.body);
  return settle(simple, Settler::Scope::AlsoChecks);
}

Program keep_safe(const Program& program) {
  return settle(program, Settler::Scope::UnprovedIndices);
}

} // namespace weir::ir
