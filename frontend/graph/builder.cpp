#include "frontend/graph/builder.hpp"

#include "frontend/graph/updates.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/analysis/safety.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"

#include <algorithm>
#include <ranges>

namespace weir::frontend {
namespace {

// Bounds are copied into other bounds, so a large one gets a name before it can grow further.
constexpr std::size_t largest_bound = 128;

bool is_affine(const Expr& expr) {
  const auto is_constant = [&](std::size_t operand) { return expr[operand].op() == Op::Constant; };
  const bool divides = expr.op() == Op::FloorDiv || expr.op() == Op::Mod;
  return (expr.type() == Type::Int64 || expr.type() == Type::Bool) && expr.op() != Op::Pow &&
         (expr.op() != Op::Mul || is_constant(0) || is_constant(1)) &&
         (!divides || is_constant(1)) && std::ranges::all_of(expr.operands(), is_affine);
}

void add_used(const Draft& draft, std::set<std::string>& names) {
  for (const Item& item : draft) {
    Shape uses;
    if (const auto* gap = std::get_if<Gap>(&item.content)) {
      add_used(**gap, names);
    } else if (const auto* container = std::get_if<ir::Container>(&item.content)) {
      uses = container->shape;
    } else {
      uses = ir::expressions(std::get<ir::Node>(item.content));
    }
    for (const Expr& use : uses) {
      ir::for_each(use, [&](const Expr& part) {
        if (part.op() == Op::Symbol || part.op() == Op::Memlet) {
          names.insert(part.name());
        }
      });
    }
    for (const Draft& block : item.blocks) {
      add_used(block, names);
    }
  }
}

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
                   Storage{.container = parameter.container,
                           .role = Storage::Role::Parameter,
                           .in_c_order = !parameter.container.layout.strided});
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

std::string Builder::declare(const Hint& hint, Type type, Shape shape, ir::Storage storage) {
  ir::Container container{.name = names.make(hint),
                          .type = type,
                          .shape = std::move(shape),
                          .storage = storage,
                          .location = location()};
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
  target.written = ++clock_;
}

bool Builder::has_changed(const Expr& expr, std::size_t time) {
  return std::ranges::any_of(containers_of(expr), [&](const std::string& container) {
    return storage(container).written > time;
  });
}

void Builder::emit(ir::Node::Kind kind, std::vector<Draft> blocks) {
  if (const auto* exit = std::get_if<ir::Exit>(&kind)) {
    open_exits_.insert(exit->label);
  } else if (const auto* region = std::get_if<ir::Region>(&kind)) {
    open_exits_.erase(region->label);
  }
  draft_->push_back({ir::Node(std::move(kind), location()), std::move(blocks)});
}

Gap Builder::gap() {
  auto result = std::make_shared<Draft>();
  draft_->push_back({result, {}});
  return result;
}

void Builder::emit_stand_ins(Draft draft, std::vector<StandIn> copies) {
  const Gap place = gap();
  *place = std::move(draft);
  stand_ins_.emplace(place, std::move(copies));
}

void Builder::emit_on_demand(Draft draft, std::vector<std::string> provided) {
  offers_.push_back({gap(), std::move(draft), std::move(provided)});
}

/// An offer uses only what earlier ones provide.
void Builder::take_up_offers() {
  std::set<std::string> used;
  if (!offers_.empty()) {
    add_used(setup_, used);
    add_used(body_, used);
  }
  std::set<std::string> declined;
  for (Offer& offer : std::views::reverse(offers_)) {
    if (std::ranges::any_of(offer.provided,
                            [&](const auto& name) { return used.contains(name); })) {
      *offer.gap = std::move(offer.draft);
      add_used(*offer.gap, used);
    } else {
      declined.insert(offer.provided.begin(), offer.provided.end());
    }
  }
  std::erase_if(program_.constants,
                [&](const ir::Container& table) { return declined.contains(table.name); });
}

void Builder::check(const Expr& condition, std::string message, std::optional<ir::Misfit> misfit) {
  if (condition.as_integer() == 1) {
    return;
  }
  const bool can_require = !may_skip_ && open_exits_.empty() && is_known_to_caller(condition) &&
                           is_affine(condition) && !prove(ir::negation(condition));
  if (!can_require) {
    emit(ir::Check{condition, std::move(message), std::move(misfit)});
  } else if (!prove(condition)) {
    program_.requirements.push_back({condition, std::move(message), location()});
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

void Builder::consume(const Expr& stream, bool until_empty,
                      const std::function<void(const ir::Container&)>& body) {
  const std::string stem = names.hint(stream.name()).text;
  ir::Consume header{stream, names.make({stem + "_items"}), names.make({stem + "_count"}),
                     until_empty};
  const ir::Container items = header.items_container();
  storage_.emplace(items.name, Storage{items});
  const Override inside(context_, context_.inside(ir::Node(header, {})));
  std::vector<Draft> blocks;
  blocks.push_back(block([&] { body(items); }));
  emit(std::move(header), std::move(blocks));
}

Draft Builder::capture(const Action& action) {
  Draft captured;
  const Override redirect(draft_, &captured);
  action();
  return captured;
}

Draft Builder::block(const Action& action) {
  const Override conditional(may_skip_, true);
  // A block may repeat, and so see writes that are yet to be translated.
  const Override own_selections(selections, {});
  return scope(action);
}

Draft Builder::scope(const Action& action) {
  const Override outer_pins(pins_, pins_);
  const Override outer_selections(selections, selections);
  return capture(action);
}

void Builder::in_setup(const Action& action) {
  const Override outside(context_, ir::Context::of_setup(program_));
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

std::set<std::string> Builder::external_containers() const {
  std::set<std::string> external;
  for (const auto& [container, known] : storage_) {
    if (known.role != Storage::Role::Local) {
      external.insert(container);
    }
  }
  return external;
}

std::optional<ir::InputError> Builder::missed_write(const Draft& draft) const {
  return stand_ins_.empty() ? std::nullopt
                            : find_missed_write(draft, stand_ins_, external_containers());
}

ir::Program Builder::finish(std::string name, bool returns_tuple) {
  for (const auto& [size, value] : fixed_) {
    if (!has_size(size)) {
      throw ir::InputError(fmt::format("{} has no size named {}{}{}", name, size,
                                       sizes_.empty() ? "" : "; its sizes are ",
                                       fmt::join(sizes_, ", ")));
    }
  }
  take_up_offers();
  for (const Draft* part : {&setup_, &body_}) {
    if (const auto error = missed_write(*part)) {
      throw ir::InputError(*error);
    }
  }
  const std::set<std::string> external = external_containers();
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
