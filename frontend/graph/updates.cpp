#include "frontend/graph/updates.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/contribution.hpp"
#include "ir/traverse.hpp"

#include <algorithm>
#include <array>

namespace weir::frontend {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

struct Update {
  ir::Write write;
  bool exact = false;
};

bool widens(Type narrow, Type wide) {
  const bool same_kind = narrow != Type::Bool && ir::is_integer(narrow) == ir::is_integer(wide);
  return narrow == wide || (same_kind && ir::promote(narrow, wide) == wide);
}

/// `Z.real[i] += v` and `Z.imag[i] += v`, as sums of whole numbers.
std::optional<Update> as_update_of_part(const ir::Write& store) {
  const std::array parts{ir::apply(Op::Real, {store.target}), ir::apply(Op::Imag, {store.target})};
  std::vector<Expr> added;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Expr& value = store.value[i];
    const Expr& wide = value.op() == Op::Cast ? value[0] : value;
    const auto found = widens(value.type(), wide.type())
                           ? ir::contribution_to(ir::cast(wide.type(), parts.at(i)), wide)
                           : std::nullopt;
    if (value == parts.at(i)) {
      added.push_back(ir::constant(-0.0, value.type())); // keeps the sign of a zero
    } else if (found && found->op == Op::Add) {
      added.push_back(ir::cast(value.type(), found->value));
    } else {
      return std::nullopt;
    }
  }
  return Update{
      {store.target, ir::apply(Op::Complex, added), ir::Wcr::of(Op::Add, store.target.type())}};
}

/// An update such as `count[i] += 0.5`, which converts each sum and so has no WCR.
bool is_converting_update(const ir::Write& store) {
  return ir::is_integer(store.target.type()) && store.value.op() == Op::Cast &&
         ir::contribution_to(ir::cast(store.value[0].type(), store.target), store.value[0]);
}

std::optional<Update> as_update(const ir::Write& store) {
  const Type type = store.target.type();
  if (store.value == store.target) { // what is left of `x += 0`
    const ir::Wcr wcr = ir::Wcr::of(type == Type::Bool ? Op::BitOr : Op::Add, type);
    return Update{{store.target, ir::constant(0, type), wcr}};
  }
  if (store.value.op() == Op::Complex) {
    return as_update_of_part(store);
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
  const bool orders = ir::is_extremum(op);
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
  std::map<std::string, bool> shared{};
  /// Its iterations share an update that has no WCR.
  bool must_run_in_order = false;

  bool shares(const std::string& container) {
    const auto [entry, is_new] = shared.try_emplace(container);
    if (is_new) {
      const std::string& index = node.as<ir::Loop>()->index;
      const auto all = ir::accesses(context, {&node, 1}, container);
      entry->second =
          ir::dependence(context, all, all, ir::lt(ir::symbol(index), ir::primed(index)))
              .possible();
    }
    return entry->second;
  }
};

ir::Node in_order(const ir::Node& map) {
  ir::Loop loop = *map.as<ir::Loop>();
  loop.is_map = false;
  return {std::move(loop), map.location()};
}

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
    if (const ir::Write* write = ir::sole_write(node); write != nullptr && !write->wcr) {
      return rewrite_store(node, *write);
    }
    const auto* loop = node.as<ir::Loop>();
    if (loop == nullptr || !loop->is_map) {
      return ir::rewrite_children(node, context, rule());
    }
    maps_.push_back({context, node});
    const ir::Node result = ir::rewrite_children(node, context, rule());
    const bool must_run_in_order = maps_.back().must_run_in_order;
    maps_.pop_back();
    return must_run_in_order ? in_order(result) : result;
  }

  ir::Node rewrite_store(const ir::Node& node, const ir::Write& store) {
    const auto shares_it = [&](Map& map) { return map.shares(store.target.name()); };
    if (const auto update = as_update(store)) {
      return update->exact || std::ranges::any_of(maps_, shares_it)
                 ? ir::Node(ir::Tasklet{{update->write}}, node.location())
                 : node;
    }
    if (is_converting_update(store)) {
      for (Map& map : maps_) {
        map.must_run_in_order = map.must_run_in_order || shares_it(map);
      }
    }
    return node;
  }

  std::vector<Map> maps_;
};

} // namespace

Expr eager(const Expr& expr) {
  if (expr.op() != Op::And && expr.op() != Op::Or) {
    return expr;
  }
  return ir::apply(expr.op() == Op::And ? Op::BitAnd : Op::BitOr, expr.operands());
}

ir::Program recognise_updates(ir::Program program) {
  program.setup = Recogniser().run(program.setup, ir::Context::of_setup(program));
  program.body = Recogniser().run(program.body, ir::Context(program));
  return program;
}

} // namespace weir::frontend
