#include "codegen/loop/translate.hpp"

#include "codegen/loop/pairs.hpp"
#include "codegen/loop/records.hpp"
#include "codegen/loop/rows.hpp"
#include "codegen/loop/writes.hpp"
#include "codegen/passes/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir::codegen::loop {

using ir::Expr;
using Form = Parameter::Form;

namespace {

/// An array this small goes on the stack unasked, and starts as zeros like one in the workspace.
constexpr std::int64_t small_array_bytes = 2 << 10;
constexpr std::int64_t most_trips_of_a_remainder = 64;

Expr element_count(const ir::Container& array) {
  Expr count = ir::constant(1, ir::Type::Float64);
  for (const Expr& extent : array.shape) {
    const Expr factor = cast(ir::Type::Float64, simplify(maximum(extent, 0)));
    count = count == ir::constant(1, count.type()) ? factor : count * factor;
  }
  return count;
}

Binding binding_of(const ir::Container& container, std::string identifier, Form form) {
  return {.variable = {std::move(identifier), container.type, form},
          .holds_pairs = !container.shape.empty() && container.shape.back().as_integer() == 2};
}

/// The containers that a flat block writes, where one target may hold both parts of a number.
std::set<std::string> written_parts(const ir::Block& block) {
  std::set<std::string> names;
  for_each(block, [&](const ir::Node& node) {
    for (const Expr& target : targets(node)) {
      for (const Expr& part :
           target.op() == ir::Op::Complex ? target.operands() : std::vector{target}) {
        names.insert(part.name());
      }
    }
  });
  return names;
}

/// A lane's number is less than the width, and so drops out of a blocked layout's offsets.
ir::Block without_lane_divisions(const ir::Loop& loop) {
  const auto settle = [&](const Expr& part) {
    const bool divides = (part.op() == ir::Op::FloorDiv || part.op() == ir::Op::Mod) &&
                         part[0] == ir::symbol(loop.index) &&
                         part[1].as_integer() >= loop.schedule.width;
    return !divides ? part : part.op() == ir::Op::Mod ? part[0] : Expr(0);
  };
  return rewrite_expressions(loop.body, [&](const Expr& expr) { return rewrite(expr, settle); });
}

/// Whether a branch must be skipped if no lane takes it, since it names an element that no mask
/// protects, or should be, since it is slow.
bool needs_a_lane(const ir::Block& branch, const Varying& varying) {
  bool needs = is_rare(branch);
  const auto inspect = [&](const Expr& part) {
    needs = needs || (is_element(part) && !varying.in(part)) || part.op() == ir::Op::Pow ||
            is_elementary(part.op());
  };
  for_each(branch, [&](const ir::Node& node) {
    for (const Expr& expr : expressions(node)) {
      for_each(expr, inspect);
    }
  });
  return needs;
}

Value any(Value mask) {
  return {Value::Kind::Any, {ir::Type::Bool}, {std::move(mask)}};
}

/// The condition for taking a branch, with what is known of how often it holds.
Value condition_for(const ir::Block& branch, Value condition) {
  return is_rare(branch) ? Value{Value::Kind::Rarely, {ir::Type::Bool}, {std::move(condition)}}
                         : condition;
}

Value value_of(const ir::Let& named, const Values& values) {
  if (!named.name.starts_with(address_prefix)) {
    return values.scalar(named.value);
  }
  const Expr& element = named.value.op() == ir::Op::Cast ? named.value[0] : named.value;
  return {Value::Kind::Address, {}, {values.scalar(element)}};
}

} // namespace

Translator::Translator(Module& module, const ir::Machine& machine, const Expr& thread_limit,
                       std::string program_name)
    : module_(&module), machine_(&machine), program_name_(std::move(program_name)) {
  scope_.bind(thread_limit.name(),
              {.variable = {std::string(max_threads), ir::Type::Int64}, .is_small = true});
  fault("cannot allocate the kernel's state", {});
  if (machine.gpu) {
    fault("the device failed", {});
  }
}

Parameter Translator::declare(const ir::Container& container, Form form, bool is_size) {
  Binding binding = binding_of(container, scope_.fresh(container.name), form);
  binding.is_small = is_size;
  scope_.bind(container.name, binding);
  return binding.variable;
}

Function Translator::translate(std::string_view name, std::vector<Parameter> parameters,
                               std::span<const ir::Container> constants, const ir::Block& block) {
  Function function{scope_.fresh(name), std::move(parameters)};
  frame_ = {};
  scope_.open(function.body);
  for (const ir::Container& table : constants) {
    const auto known = constant_slots_.find(table.name);
    const int slot = known != constant_slots_.end() ? known->second : slots_.acquire(table.name, 0);
    declare_on_heap(table, constant_slots_[table.name] = slot, function.body);
  }
  translate(block, function.body);
  scope_.close();
  function.can_fail = frame_.can_fail;
  return function;
}

int Translator::fault(std::string message, const ir::Location& where) {
  frame_.can_fail = true;
  const auto [entry, is_new] = fault_codes_.try_emplace({where.line, where.column, message},
                                                        std::ssize(module_->faults) + 1);
  if (is_new) {
    module_->faults.push_back({std::move(message), where});
  }
  return entry->second;
}

Body Translator::nested(const ir::Block& block, const std::function<void()>& bind) {
  Body body;
  scope_.open(body);
  bind();
  translate(block, body);
  scope_.close();
  return body;
}

void Translator::translate(const ir::Block& block, Body& out) {
  const std::vector<Lifetimes> lives = lifetimes(block);
  for (std::size_t position = 0; position < block.nodes.size(); ++position) {
    const ir::Node& node = block.nodes[position];
    const std::vector<const ir::Container*>& born = lives[position].born;
    const std::size_t first = out.size();
    if (!declare_with_values(born, node, out)) {
      for (const ir::Container* local : born) {
        if (local->storage == ir::Storage::Stream) {
          open_stream(*local, out);
        } else if (local->shape.empty()) {
          declare_scalar(*local, ir::constant(0, local->type), values(), out);
        } else {
          declare_array(*local, out);
        }
      }
      translate(node, out);
    }
    for (Statement& made : std::span(out).subspan(first)) {
      if (made.origin.line == 0) {
        made.origin = node.location();
      }
    }
    for (const ir::Container* local : lives[position].dead) {
      slots_.release(local->name);
    }
  }
}

/// Makes one statement of each scalar's declaration and its first use, if that just assigns them.
bool Translator::declare_with_values(std::span<const ir::Container* const> locals,
                                     const ir::Node& first_use, Body& out) {
  const auto* tasklet = first_use.as<ir::Tasklet>();
  const auto assigns = [&](const ir::Write& write, const ir::Container* local) {
    const auto is_read = [&](const ir::Container* any) { return mentions(write.value, any->name); };
    return local->shape.empty() && !write.wcr && write.target.name() == local->name &&
           std::ranges::none_of(locals, is_read);
  };
  if (tasklet == nullptr || !std::ranges::equal(tasklet->writes, locals, assigns)) {
    return false;
  }
  const Values known = values_for(values_of(tasklet->writes), out);
  for (std::size_t i = 0; i < locals.size(); ++i) {
    declare_scalar(*locals[i], tasklet->writes[i].value, known, out);
  }
  return true;
}

Values Translator::values_for(std::span<const Expr> reads, Body& out) {
  return with_rows_loaded(values(), reads, out);
}

void Translator::declare_scalar(const ir::Container& local, const Expr& value, const Values& known,
                                Body& out) {
  const bool varies = lanes_.varying.has_scalar(local.name);
  Declare declaration{scope_.fresh(local.name),
                      varies ? known.for_variable(value) : known.scalar(value)};
  const Type type = declaration.value.type;
  scope_.bind(local.name, {.variable = {declaration.name, type.element}, .lanes = type.lanes});
  out.push_back({std::move(declaration)});
}

void Translator::declare_array(const ir::Container& local, Body& out) {
  const Expr count = element_count(local);
  const double size =
      count.op() == ir::Op::Constant ? count.value().real() * bytes(local.type) : HUGE_VAL;
  if (machine_->gpu && !frame_.is_kernel) {
    declare_on_heap(local, std::nullopt, out);
    return;
  }
  const auto elements = [&] {
    return std::max(static_cast<std::int64_t>(count.value().real()), std::int64_t{1});
  };
  if (frame_.is_kernel) {
    const std::string name = declare(local, Form::Array).name;
    out.push_back(local.storage == ir::Storage::Shared
                      ? Statement{SharedArray{name, local.type, elements()}}
                      : Statement{StackArray{name, local.type, elements(), false}});
    return;
  }
  const bool wants_stack = local.storage == ir::Storage::Automatic
                               ? size <= small_array_bytes
                               : local.storage != ir::Storage::Heap;
  if (!wants_stack || size > static_cast<double>(most_stack_bytes - frame_.stack_bytes)) {
    declare_on_heap(local, std::nullopt, out);
    return;
  }
  frame_.stack_bytes += static_cast<std::int64_t>(size);
  out.push_back({StackArray{declare(local, Form::Array).name, local.type, elements(),
                            size <= small_array_bytes}});
}

void Translator::declare_on_heap(const ir::Container& array, std::optional<int> slot, Body& out) {
  const Expr count = element_count(array);
  const Expr size = count * ir::constant(bytes(array.type), count.type());
  out.push_back({HeapArray{
      .name = declare(array, Form::Array).name,
      .element = array.type,
      .count = values().scalar(count),
      .thread = frame_.thread,
      .slot = slot ? *slot : slots_.acquire(array.name, size),
      .fault = fault(fmt::format("cannot allocate the temporary {}{}", array.name,
                                 machine_->gpu ? " in device memory" : ""),
                     array.location),
  }});
}

void Translator::translate(const ir::Node& node, Body& out) {
  const auto tasklet = [&](const ir::Tasklet& writes) {
    translate_tasklet(writes, scope_, lanes_, out);
  };
  const auto branch = [&](const ir::If& choice) {
    if (const auto known = choice.condition.as_integer()) {
      translate(*known != 0 ? choice.then : choice.otherwise, out);
    } else if (values().varies(choice.condition)) {
      diverge(choice, out);
    } else {
      out.push_back({If{condition_for(choice.then, values().scalar(choice.condition)),
                        nested(choice.then), nested(choice.otherwise)}});
    }
  };
  const auto let = [&](const ir::Let& named) {
    if (const auto intrinsic = gpu::intrinsic_of(node)) {
      translate(*intrinsic, named, out);
      return;
    }
    const std::string name = scope_.fresh(named.name);
    out.push_back({Declare{name, value_of(named, values()), true}});
    scope_.bind(named.name,
                {.variable = {name, ir::Type::Int64}, .is_small = named.value.is_pure()});
    const bool could_stream = std::exchange(may_stream_, may_stream_ || named.name == bypass_flag);
    translate(named.body, out);
    may_stream_ = could_stream;
  };
  const auto region = [&](const ir::Region& labelled) {
    const std::string label = labels_[labelled.label] = scope_.fresh(labelled.label);
    out.push_back({Labelled{label, nested(labelled.body)}});
  };
  std::visit(ir::Overloaded{
                 tasklet,
                 branch,
                 let,
                 region,
                 [&](const ir::Check& check) { translate(check, node.location(), out); },
                 [&](const ir::Push& push) { translate(push, out); },
                 [&](const ir::Consume& consume) { translate(consume, out); },
                 [&](const ir::Atomic& atomic) { translate_atomic(atomic, scope_, lanes_, out); },
                 [&](const ir::Loop& loop) {
                   loop.schedule.placement == ir::Placement::Block
                       ? launch(loop, node.location(), out)
                       : translate(loop, out);
                 },
                 [&](const ir::While& loop) {
                   out.push_back({While{values().scalar(loop.condition), nested(loop.body)}});
                 },
                 [&](const ir::Exit& exit) { out.push_back({Goto{labels_.at(exit.label)}}); },
                 [&](const ir::Library& library) { translate(library.definition, out); },
             },
             node.kind());
}

void Translator::translate(const ir::Check& check, const ir::Location& where, Body& out) {
  const Expr fails = negation(check.condition);
  if (fails.as_integer() == 0) {
    return;
  }
  if (!lanes_.active && !values().varies(fails)) {
    out.push_back({If{values().scalar(fails), {{failure(check, where)}}, {}}});
    return;
  }
  const Values known = values_for({&fails, 1}, out);
  const Value failing = known.named(known.where(fails), out);
  out.push_back({If{any(failing), {{failure(check, where, failing)}}, {}}});
}

Fail Translator::failure(const ir::Check& check, const ir::Location& where,
                         const std::optional<Value>& failing) {
  Fail fail{fault(check.message, where)};
  if (!check.misfit) {
    return fail;
  }
  module_->faults[fail.fault - 1].has_misfit = true;
  for (const Expr& number : {check.misfit->value, check.misfit->size}) {
    fail.misfit.push_back(failing && values().varies(number)
                              ? Value{Value::Kind::FirstWhere,
                                      {},
                                      {values().vector(number), convert(ir::Type::Int64, *failing)}}
                              : values().scalar(number));
  }
  return fail;
}

void Translator::translate(const ir::Loop& loop, Body& out) {
  if (loop.schedule.placement == ir::Placement::Parallel) {
    spawn(loop, out);
    return;
  }
  if (loop.schedule.width > 1) {
    // A streaming store has been promised an alignment for its present width only.
    const auto wide =
        may_stream_ ? std::nullopt : with_pairs_in_lanes(loop, machine_->vector_bytes);
    vectorise(wide ? *wide : loop, out);
    return;
  }
  const Expr trips = trip_count(loop);
  const bool is_unrolled = loop.schedule.unroll == ir::LoopSchedule::whole;
  if (is_unrolled && !machine_->gpu) {
    for (std::int64_t trip = 0; trip < trips.as_integer().value_or(0); ++trip) {
      translate(substitute(loop.body, {{loop.index, trip}}), out);
    }
    return;
  }
  // A for statement is a scope, so every copy of this loop can have the same index.
  std::string& index = loop_indices_[loop.index];
  index = index.empty() ? scope_.fresh(loop.index) : index;
  const auto bind_index = [&] {
    scope_.bind(loop.index, {.variable = {index, ir::Type::Int64}, .is_small = true});
  };
  const bool is_short = trips.op() != ir::Op::Constant &&
                        evident_maximum(trips).value_or(INT64_MAX) < most_trips_of_a_remainder;
  out.push_back({For{index, values().index(loop.begin), values().index(loop.end), loop.step,
                     is_short && !machine_->gpu, nested(loop.body, bind_index),
                     is_unrolled && frame_.is_kernel}});
}

void Translator::vectorise(const ir::Loop& loop, Body& out) {
  const int width = loop.schedule.width;
  lanes_ = {width, Varying(loop), mask_element(std::min(machine_->vector_bytes / width, 8))};
  if (may_stream_) {
    lanes_.streams = variable(scope_.use(std::string(bypass_flag)).variable.name, {});
  }
  translate(join_records(without_lane_divisions(loop), lanes_.varying, width), out);
  lanes_ = {};
}

/// Runs one side and then the other, each in the lanes that take it.
void Translator::diverge(const ir::If& branch, Body& out) {
  const Values known = values_for({&branch.condition, 1}, out);
  const Value taken = known.copied(known.where(branch.condition), out);
  under_mask(branch.then, taken, out);
  if (!branch.otherwise.nodes.empty()) {
    Value others = lanes_.active ? operation(ir::Op::BitXor, {*lanes_.active, taken})
                                 : operation(ir::Op::Invert, {taken});
    under_mask(branch.otherwise, known.copied(std::move(others), out), out);
  }
}

void Translator::under_mask(const ir::Block& block, const Value& mask, Body& out) {
  std::optional<Value> outer = std::exchange(lanes_.active, mask);
  if (needs_a_lane(block, lanes_.varying)) {
    out.push_back({If{condition_for(block, any(mask)), nested(block), {}}});
  } else {
    translate(block, out);
  }
  lanes_.active = std::move(outer);
}

void Translator::spawn(const ir::Loop& loop, Body& out) {
  const Parameter thread{scope_.fresh(loop.index), ir::Type::Int64};
  Function function{scope_.fresh("nest"), {thread}};
  const Frame caller = std::exchange(frame_, {.thread = variable(thread.name, {})});
  scope_.open_spawned(function.body);
  scope_.bind(loop.index, {.variable = thread, .is_small = true});
  const std::vector<std::string> streams = open_outboxes(loop.body, function.body);
  translate(loop.body, function.body);
  for (const std::string& stream : streams) {
    function.body.push_back(flush(stream, {frame_.thread, values().index(loop.end)}));
  }
  if (may_stream_) {
    function.body.push_back({Fence{}});
  }
  capture(function, loop.body);
  function.can_fail = std::exchange(frame_, caller).can_fail;
  frame_.can_fail = frame_.can_fail || function.can_fail;
  module_->spawned.push_back(std::move(function));
  out.push_back({Spawn{module_->spawned.size() - 1, values().index(loop.end)}});
}

void Translator::capture(Function& function, const ir::Block& body) {
  const std::set<std::string> written = written_parts(body);
  for (const std::string& name : scope_.close_spawned()) {
    Parameter captured = scope_.use(name).variable;
    if (captured.form == Form::Value) {
      captured.form = written.contains(name) ? Form::Reference : Form::Value;
    } else if (captured.form != Form::Stream) {
      captured.form = written.contains(name) ? Form::Array : Form::ConstArray;
    }
    function.parameters.push_back(std::move(captured));
  }
}

} // namespace weir::codegen::loop
