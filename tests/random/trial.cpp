#include "tests/random/trial.hpp"

#include "driver/number.hpp"
#include "driver/profile/remarks.hpp"
#include "ir/analysis/safety.hpp"
#include "ir/dft.hpp"
#include "ir/format/cost.hpp"
#include "ir/format/json.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "tests/random/guarded.hpp"
#include "tests/support/kernel.hpp"
#include "tests/support/targets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cfenv>

namespace weir::test {
namespace {

constexpr std::uint64_t seeds_per_profile = 8;

using Outputs = std::optional<ir::Environment>;

[[noreturn]] void fail(std::string_view kind, std::string_view detail) {
  throw ir::InternalError(fmt::format("{}\n{}", kind, detail));
}

template <class Run>
Outputs outputs_of(ir::Environment environment, const Run& run) {
  try {
    run(environment);
    return environment;
  } catch (const ir::InputError&) {
    return std::nullopt;
  }
}

Outputs interpreted(const ir::Program& program, const ir::Environment& inputs,
                    ir::MapOrder order = ir::MapOrder::Forward) {
  return outputs_of(inputs, [&](ir::Environment& each) { interpret(program, each, order); });
}

/// Leaves out the functions, quotients and transforms, whose results only approximate arrays take.
ir::Program without_functions(ir::Program program) {
  program.body = rewrite_nodes(program.body, [](const ir::Node& node) {
    return std::vector{is_dft(node) ? node.as<ir::Library>()->definition.nodes.front() : node};
  });
  program.body = rewrite_expressions(program.body, [](const ir::Expr& whole) {
    return rewrite(whole, [](const ir::Expr& part) {
      const bool rounds = part.op() >= ir::Op::Sqrt || part.op() == ir::Op::Div ||
                          (part.op() == ir::Op::Abs && is_complex(part[0].type()));
      return rounds ? cast(part.type(),
                           is_complex(part[0].type()) ? apply(ir::Op::Real, {part[0]}) : part[0])
                    : part;
    });
  });
  return program;
}

/// Whether no operation rounds, as the processor's own flag tells.
bool is_exact(const ir::Program& program, const ir::Environment& inputs) {
  const ir::Program arithmetic = without_functions(program);
  std::feclearexcept(FE_INEXACT);
  interpreted(arithmetic, inputs, ir::MapOrder::Forward);
  interpreted(arithmetic, inputs, ir::MapOrder::Backward);
  return std::fetestexcept(FE_INEXACT) == 0;
}

std::string describe_symbols(const ir::Environment& inputs) {
  std::vector<std::string> parts;
  parts.reserve(inputs.symbols.size());
  for (const auto& [name, value] : inputs.symbols) {
    parts.push_back(fmt::format("{}={}", name, to_string(constant(value))));
  }
  return fmt::format("at {}", fmt::join(parts, " "));
}

void check_round_trip(const ir::Program& program) {
  const std::string saved = saved_json(program);
  const ir::Program loaded = ir::from_json({"saved.json", saved});
  if (saved_json(loaded) != saved || to_string(loaded) != to_string(keep_safe(program))) {
    fail("saving and loading changes the graph", to_string(loaded));
  }
}

/// The operations of the tasklets in the rows, as the interpreter adds them up one by one.
std::int64_t interpreted_operations(const driver::Maps& maps, ir::Environment inputs) {
  const ir::Expr total = memlet("operations_so_far", ir::Type::Int64, {});
  ir::Program counting = maps.twin();
  counting.results.push_back({total.name(), total.type()});
  counting.body = rewrite_nodes(counting.body, [&](const ir::Node& node) {
    if (node.as<ir::Tasklet>() == nullptr || node.location().line == 0) {
      return std::vector{node};
    }
    const ir::Tasklet add{{{total, total + operation_count(node).value.value()}}};
    return std::vector{ir::Node(add, {}), node};
  });
  counting.body.nodes.insert(counting.body.nodes.begin(), {ir::Tasklet{{{total, 0}}}, {}});
  interpret(counting, inputs);
  return inputs.arrays.at(total.name()).get(0).integer();
}

driver::Arguments arguments_from(const ir::Program& program, ir::Environment inputs) {
  driver::Arguments arguments;
  for (const driver::Slot& slot : driver::signature_of(program).arguments) {
    if (slot.kind != driver::Slot::Kind::Array) {
      arguments.push_back(driver::array_of(inputs.symbols.at(slot.name)));
      continue;
    }
    const driver::PartView part(slot, inputs.arrays.at(slot.container.name));
    const driver::View view = part.view();
    arguments.push_back(ir::Array::zeros(view.type, {view.shape.begin(), view.shape.end()}));
    copy(view, driver::view_of(arguments.back()));
  }
  return arguments;
}

} // namespace

Trial::Trial(RandomKernel kernel, std::uint64_t seed)
    : kernel_(std::move(kernel)), seed_(seed), original_(parse(kernel_.source)) {
  Random random(seed);
  for (const Shape& choices : {Shape{0, 1, 2, 3}, Shape{1, 3, 4, 5}, Shape{5, 7, 8, 9}}) {
    add_sample({random.pick(choices), random.pick(choices), random.pick(choices)}, samples_);
  }
  add_sample(random.shuffled<std::int64_t>({random.pick({16, 17, 19, 33}), 5, 3}), samples_);
}

void Trial::add_sample(const Shape& sizes, std::vector<Sample>& samples) const {
  Sizes named;
  for (const std::string& size : original_.sizes) {
    named.emplace(size, sizes.at(named.size()));
  }
  ir::Environment inputs = random_arguments(original_, named, seed_);
  if (is_exact(original_, inputs)) {
    Outputs outputs = interpreted(original_, inputs);
    samples.push_back({std::move(inputs), std::move(outputs)});
  }
}

std::size_t Trial::comparable_samples() const {
  return std::ranges::count_if(samples_,
                               [](const Sample& each) { return each.outputs.has_value(); });
}

void Trial::compare(const Outputs& actual, const Sample& sample, std::string_view runner) const {
  if (!sample.outputs) {
    return; // a step may remove the code that faults, if nothing needs its result
  }
  if (!actual) {
    fail(fmt::format("{} faults", runner), describe_symbols(sample.inputs));
  }
  for (const auto& [name, expected] : sample.outputs->arrays) {
    const auto tolerance = kernel_.approximate.contains(name) ? std::nullopt : std::optional(0.0);
    const std::string wrong = difference(actual->arrays.at(name), expected, tolerance);
    if (!wrong.empty()) {
      fail(fmt::format("{} gives a wrong result", runner),
           fmt::format("{} {}, {}", name, wrong, describe_symbols(sample.inputs)));
    }
  }
}

void Trial::check_graph(const ir::Program& program) const {
  validate(program);
  for (const Sample& sample : samples_) {
    compare(interpreted(program, sample.inputs), sample, "the interpreter");
    compare(interpreted(program, sample.inputs, ir::MapOrder::Backward), sample,
            "the interpreter, running maps backwards,");
  }
  check_round_trip(program);
}

void Trial::check_compiled(const ir::Program& program, const ir::Machine& machine) const {
  const driver::Kernel compiled =
      driver::compile(program, {.target = target_for(machine), .machine = machine});
  std::vector<Sample> samples = samples_;
  Random random(seed_);
  add_sample(random.shuffled<std::int64_t>({random.between(30, 70), random.between(9, 20), 7}),
             samples);
  for (const Sample& sample : samples) {
    const Outputs actual = outputs_of(
        sample.inputs, [&](ir::Environment& each) { run_guarded(compiled, each, random); });
    if (actual && !sample.outputs && !interpreted(program, sample.inputs)) {
      fail("the compiled kernel misses a fault", describe_symbols(sample.inputs));
    }
    compare(actual, sample, "the compiled kernel");
  }
  if (seed_ % seeds_per_profile == 0) {
    check_profiled(program, machine);
  }
}

void Trial::check_profiled(const ir::Program& program, const ir::Machine& machine) const {
  if (samples_.empty() || !samples_.back().outputs) {
    return;
  }
  const Sample& sample = samples_.back();
  const driver::Options options{.target = target_for(machine), .machine = machine};
  driver::Arguments arguments = arguments_from(program, sample.inputs);
  const ir::Program ready =
      ready_to_lower(as_called(program, options, driver::views_of(arguments)), options).program;
  const driver::Maps maps(ready);
  const driver::MapTimer timer(program, maps, options,
                               machine.gpu ? open_device(options.target, *machine.gpu) : nullptr);
  compare(outputs_of(sample.inputs, [&](ir::Environment& each) { timer.kernel().run(each); }),
          sample, "the watched kernel");
  const std::vector<driver::Work> work = count_work(program, maps, options, arguments);
  remarks_on(maps, work, timer);
  std::int64_t counted = 0;
  for (const driver::Work& row : work) {
    counted += row.operations;
  }
  if (const std::int64_t expected = interpreted_operations(maps, sample.inputs);
      counted != expected) {
    fail("the profile miscounts", fmt::format("{} operations, not {}, {}", counted, expected,
                                              describe_symbols(sample.inputs)));
  }
}

} // namespace weir::test
