#include "frontend/graph/updates.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/traverse.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

struct Update {
  ir::Write write;
  bool exact = false;
};

std::optional<Op> resolution_of(Op op) {
  switch (op) {
  case Op::Sub:
    return Op::Add;
  case Op::And:
    return Op::BitAnd;
  case Op::Or:
    return Op::BitOr;
  case Op::Add:
  case Op::Mul:
  case Op::Min:
  case Op::Max:
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor:
    return op;
  default:
    return std::nullopt;
  }
}

/// The `v` for which `expr` is `place op v`, if operands may be regrouped.
std::optional<Expr> contribution(const Expr& expr, Op op, const Expr& place) {
  if (resolution_of(expr.op()) != op) {
    return std::nullopt;
  }
  const bool subtracts = expr.op() == Op::Sub;
  if (expr[0] == place) {
    return subtracts ? -expr[1] : expr[1];
  }
  if (expr[1] == place && !subtracts) {
    return expr[0];
  }
  if (const auto left = contribution(expr[0], op, place)) {
    return expr.with_operands({*left, expr[1]});
  }
  const auto right = contribution(expr[1], op, place);
  return right && !subtracts ? std::optional(expr.with_operands({expr[0], *right})) : std::nullopt;
}

std::optional<Update> as_update(const ir::Write& store) {
  const Type type = store.target.type();
  if (store.value == store.target) { // what is left of `x += 0`
    const ir::Wcr wcr = ir::Wcr::of(type == Type::Bool ? Op::BitOr : Op::Add, type);
    return Update{{store.target, ir::constant(0, type), wcr}};
  }
  const Expr& wide = store.value.op() == Op::Cast ? store.value[0] : store.value;
  const Expr place = ir::cast(wide.type(), store.target);
  const auto op = resolution_of(wide.op());
  const bool same_kind = ir::is_integer(type) == ir::is_integer(wide.type()) &&
                         (type == Type::Bool) == (wide.type() == Type::Bool);
  if (!op || !same_kind || !ir::accepts(*op, type) ||
      ir::promote(type, wide.type()) != wide.type()) {
    return std::nullopt;
  }
  auto value = contribution(wide, *op, place);
  if (!value) {
    return std::nullopt;
  }
  const ir::Wcr wcr = ir::Wcr::of(*op, type);
  const bool orders = op == Op::Min || op == Op::Max;
  const bool narrows = type != wide.type();
  if (narrows && orders && ir::is_integer(type)) {
    value = ir::apply(*op, {*value, ir::cast(wide.type(), wcr.identity().value_or(0))});
  }
  // Narrowing commutes with integer arithmetic, which wraps, and with the order of floats.
  const bool exact = (wide[0] == place || wide[1] == place) && wide.op() != Op::And &&
                     wide.op() != Op::Or && (!narrows || ir::is_integer(type) != orders);
  return Update{{store.target, ir::cast(type, *value), wcr}, exact};
}

/// A map around the node that is being rewritten.
struct Map {
  ir::Context context;
  ir::Node node;
  std::map<std::string, bool> shares{};
};

class Recogniser {
public:
  ir::Block run(const ir::Block& block, const ir::Context& root) {
    return ir::rewrite(block, root, rule());
  }

private:
  ir::ContextRule rule() {
    return [this](const ir::Node& node, const ir::Context& context) {
      return std::vector{rewrite(node, context)};
    };
  }

  ir::Node rewrite(const ir::Node& node, const ir::Context& context) {
    if (const auto* tasklet = node.as<ir::Tasklet>()) {
      const ir::Write& first = tasklet->writes.front();
      const auto update =
          tasklet->writes.size() == 1 && !first.wcr ? as_update(first) : std::nullopt;
      return update && (update->exact || is_shared(first.target.name()))
                 ? ir::Node(ir::Tasklet{{update->write}}, node.location())
                 : node;
    }
    const auto* loop = node.as<ir::Loop>();
    if (loop == nullptr || !loop->is_map) {
      return ir::rewrite_children(node, context, rule());
    }
    maps_.push_back({context, node});
    ir::Node result = ir::rewrite_children(node, context, rule());
    maps_.pop_back();
    return result;
  }

  bool is_shared(const std::string& container) {
    return std::ranges::any_of(maps_, [&](Map& map) {
      const auto [entry, is_new] = map.shares.try_emplace(container);
      if (is_new) {
        const std::string& index = map.node.as<ir::Loop>()->index;
        const auto all = ir::accesses(map.context, {&map.node, 1}, container);
        entry->second =
            ir::dependence(map.context, all, all, ir::lt(ir::symbol(index), ir::primed(index)))
                .possible();
      }
      return entry->second;
    });
  }

  std::vector<Map> maps_;
};

} // namespace

ir::Program recognise_updates(ir::Program program) {
  program.setup = Recogniser().run(program.setup, ir::Context::of_setup(program));
  program.body = Recogniser().run(program.body, ir::Context(program));
  return program;
}

} // namespace weir::frontend
