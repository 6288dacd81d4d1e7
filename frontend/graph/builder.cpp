#include "frontend/graph/builder.hpp"

#include "frontend/graph/updates.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/analysis/safety.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/validate.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

// Bounds are copied into other bounds, so a large one gets a name before it can grow further.
constexpr std::size_t largest_bound = 128;

} // namespace

Builder::Builder(std::shared_ptr<const ir::SourceFile> source,
                 std::map<std::string, std::int64_t> fixed)
    : fixed_(std::move(fixed)) {
  program_.source = std::move(source);
  for (const auto& [name, value] : fixed_) {
    if (value < 0) {
      fail("the size {} cannot be negative, but is fixed at {}", name, value);
    }
  }
}

void Builder::spend(std::size_t count) {
  operations += count;
  if (operations > ir::limits::operations) {
    fail("the program exceeds the limit of {} operations after unrolling and inlining",
         ir::limits::operations);
  }
}

Expr Builder::size(const std::string& name) {
  const auto fixed = fixed_.find(name);
  if (sizes_.insert(name).second && fixed == fixed_.end()) {
    program_.sizes.push_back(name);
  }
  return fixed != fixed_.end() ? Expr(fixed->second) : ir::symbol(name);
}

void Builder::add_parameter(ir::Parameter parameter) {
  storage_.emplace(parameter.container.name,
                   Storage{parameter.container, Storage::Role::Parameter});
  program_.parameters.push_back(std::move(parameter));
}

void Builder::add_result(const std::string& local) {
  storage(local).role = Storage::Role::Result;
  program_.results.push_back(storage(local).container);
  for (Expr& extent : program_.results.back().shape) {
    extent = ir::maximum(extent, 0);
  }
}

void Builder::add_constant(const std::string& local) {
  if (std::exchange(storage(local).role, Storage::Role::Constant) != Storage::Role::Constant) {
    program_.constants.push_back(storage(local).container);
  }
}

bool Builder::is_known_to_caller(const Expr& expr) {
  bool known = expr.is_pure();
  ir::for_each(expr, [&](const Expr& part) {
    known = known && (part.op() != Op::Symbol || !Names::is_since(part.name(), 0));
  });
  return known;
}

std::string Builder::declare(const Hint& hint, Type type, Shape shape) {
  ir::Container container{
      .name = names.make(hint), .type = type, .shape = std::move(shape), .location = where};
  storage_.emplace(container.name, Storage{container});
  draft_->push_back({container, {}});
  return container.name;
}

void Builder::note_write(const std::string& name) {
  Storage& target = storage(name);
  if (target.role == Storage::Role::Constant) {
    fail("{0} is a constant of the module, and cannot be written; write to `{0}.copy()`",
         names.hint(name).text);
  }
  if (!target.frozen.empty()) {
    fail("{}", target.frozen);
  }
  target.written = ++clock_;
}

void Builder::freeze(const std::string& name, std::string reason) {
  storage(name).frozen = std::move(reason);
  frozen_.insert(name);
}

void Builder::check_frozen_since(std::size_t time, Names::Mark mark) {
  for (const std::string& name : frozen_) {
    if (!Names::is_since(name, mark) && storage(name).written > time) {
      fail("{}", storage(name).frozen);
    }
  }
}

void Builder::emit(ir::Node::Kind kind, std::vector<Draft> blocks) {
  draft_->push_back({ir::Node(std::move(kind), where), std::move(blocks)});
}

Gap Builder::gap() {
  auto result = std::make_shared<Draft>();
  draft_->push_back({result, {}});
  return result;
}

void Builder::check(const Expr& condition, std::string message) {
  if (condition.as_integer() != 1) {
    emit(ir::Check{condition, std::move(message)});
  }
}

Expr Builder::let(const Expr& value, const Hint& hint) {
  const std::string name = names.make(hint);
  emit(ir::Let{name, value});
  return ir::symbol(name);
}

/// One Let serves until the variable changes, so that equal bounds look equal.
Expr Builder::pin_variable(const Expr& variable) {
  const auto is_current = [&](const Pin& pin) {
    return pin.container == variable.name() && storage(pin.container).written <= pin.time;
  };
  if (const auto found = std::ranges::find_if(pins_, is_current); found != pins_.end()) {
    return found->symbol;
  }
  const Hint hint{names.hint(variable.name()).text + "_value"};
  return pins_
      .emplace_back(Pin{variable.name(), clock_, let(ir::cast(Type::Int64, variable), hint)})
      .symbol;
}

Expr Builder::pin(const Expr& value, const Hint& hint) {
  const Expr pinned = ir::simplify(ir::rewrite(value, [&](const Expr& part) {
    const Expr& read = part.op() == Op::Cast ? part[0] : part;
    const bool is_variable = read.op() == Op::Memlet && storage(read.name()).is_variable;
    return is_variable && part.type() == Type::Int64 && ir::is_integer(read.type())
               ? pin_variable(read)
               : part;
  }));
  return pinned.is_pure() && pinned.size() <= largest_bound ? pinned : let(pinned, hint);
}

void Builder::loop(ir::Loop header, const Hint& hint,
                   const std::function<void(const Expr&)>& body) {
  header.index = names.make(hint);
  const Override inside(context_, context_.with(ir::fact_of(header)));
  std::vector<Draft> blocks;
  blocks.push_back(block([&] { body(ir::symbol(header.index)); }));
  emit(std::move(header), std::move(blocks));
}

Draft Builder::capture(const Action& action) {
  Draft captured;
  const Override redirect(draft_, &captured);
  action();
  return captured;
}

Draft Builder::block(const Action& action) {
  const auto outer_pins = std::ssize(pins_);
  Draft captured = capture(action);
  pins_.erase(pins_.begin() + outer_pins, pins_.end());
  return captured;
}

void Builder::in_setup(const Action& action) {
  const Override outside(context_, ir::Context(program_));
  append(setup_, block(action));
}

bool Builder::prove(const Expr& condition) const {
  if (const auto known = condition.as_integer()) {
    return *known != 0;
  }
  return condition.is_pure() && ir::prove(context_, condition);
}

Expr Builder::simplify(const Expr& expr) const {
  return expr.operands().empty() ? expr : ir::simplify(context_, expr);
}

ir::Program Builder::finish(std::string name, bool returns_tuple) {
  for (const auto& [size, value] : fixed_) {
    if (!has_size(size)) {
      throw ir::InputError(fmt::format("{} has no size named {}{}{}", name, size,
                                       sizes_.empty() ? "" : "; its sizes are ",
                                       fmt::join(sizes_, ", ")));
    }
  }
  std::set<std::string> external;
  for (const auto& [container, known] : storage_) {
    if (known.role != Storage::Role::Local) {
      external.insert(container);
    }
  }
  ir::Program program = program_;
  program.name = std::move(name);
  program.returns_tuple = returns_tuple;
  program.setup = frontend::finish(tidy(std::move(setup_)), external);
  program.body = frontend::finish(tidy(std::move(body_)), external);
  program = names.finalise(std::move(program));
  ir::validate(program);
  return ir::make_safe(recognise_updates(std::move(program)));
}

std::set<std::string> containers_of(const Expr& expr) {
  std::set<std::string> containers;
  ir::for_each(expr, [&](const Expr& part) {
    if (part.op() == Op::Memlet) {
      containers.insert(part.name());
    }
  });
  return containers;
}

} // namespace weir::frontend
