#include "frontend/graph/updates.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/contribution.hpp"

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

/// `a and b` and `a or b` as operations that evaluate both operands.
Expr eager(const Expr& expr) {
  if (expr.op() != Op::And && expr.op() != Op::Or) {
    return expr;
  }
  return ir::apply(expr.op() == Op::And ? Op::BitAnd : Op::BitOr, expr.operands());
}

bool widens(Type narrow, Type wide) {
  const bool same_kind = narrow != Type::Bool && ir::is_integer(narrow) == ir::is_integer(wide);
  return narrow == wide || (same_kind && ir::promote(narrow, wide) == wide);
}

std::optional<Update> as_update(const ir::Write& store) {
  const Type type = store.target.type();
  if (store.value == store.target) { // what is left of `x += 0`
    const ir::Wcr wcr = ir::Wcr::of(type == Type::Bool ? Op::BitOr : Op::Add, type);
    return Update{{store.target, ir::constant(0, type), wcr}};
  }
  const Expr& wide = store.value.op() == Op::Cast ? store.value[0] : store.value;
  if (!widens(type, wide.type())) {
    return std::nullopt;
  }
  const Expr place = ir::cast(wide.type(), store.target);
  auto found = ir::contribution_to(place, eager(wide));
  if (!found) {
    return std::nullopt;
  }
  auto& [op, value] = *found;
  const ir::Wcr wcr = ir::Wcr::of(op, type);
  const bool orders = op == Op::Min || op == Op::Max;
  const bool narrows = type != wide.type();
  if (narrows && orders && ir::is_integer(type)) {
    value = ir::apply(op, {value, ir::cast(wide.type(), wcr.identity().value_or(0))});
  }
  // Narrowing commutes with integer arithmetic, which wraps, and with the order of floats.
  const bool exact = (wide[0] == place || wide[1] == place) && eager(wide) == wide &&
                     (!narrows || ir::is_integer(type) != orders);
  return Update{{store.target, ir::cast(type, value), wcr}, exact};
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
