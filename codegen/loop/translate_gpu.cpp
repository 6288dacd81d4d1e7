// The Translator's part for GPUs: launches and intrinsics.
#include "codegen/loop/translate.hpp"

#include "codegen/gpu/outboxes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::codegen::loop {

using gpu::Intrinsic;

namespace {

/// With the status, they fill the 4 KiB that every device takes. A stream counts as three.
constexpr std::size_t most_kernel_parameters = 511;

/// One instruction for each product in the updates of a part, such as `(sum + a * b) - c * d`.
void add_warp_products(const ir::Block& tile, const Values& values, Body& out) {
  const auto updates = [&](std::size_t element) -> const std::vector<ir::Write>& {
    return tile.nodes[element].as<ir::Tasklet>()->writes;
  };
  for (std::size_t part = 0; part < updates(0).size(); ++part) {
    std::vector<Value> sums;
    sums.reserve(tile.nodes.size());
    for (std::size_t element = 0; element < tile.nodes.size(); ++element) {
      sums.push_back(values.scalar(updates(element)[part].target));
    }
    for (ir::Expr upper = updates(0)[part].value, lower = updates(2)[part].value;
         upper != updates(0)[part].target; upper = ir::Expr(upper[0]), lower = ir::Expr(lower[0])) {
      const auto left = [&](const ir::Expr& sum) {
        return values.scalar(sum.op() == ir::Op::Sub ? -sum[1][0] : sum[1][0]);
      };
      if (upper[1].op() != ir::Op::Constant) { // real factors add 0 to an imaginary part
        out.push_back({WarpProduct{sums, {left(upper), left(lower)}, values.scalar(upper[1][1])}});
      }
    }
  }
}

} // namespace

void Translator::launch(const ir::Loop& grid, const ir::Location& where, Body& out) {
  const ir::Loop& block = *sole_loop(grid.body);
  Function function{scope_.fresh(fmt::format("{}_line_{}", program_name_, where.line))};
  const Frame host = std::exchange(frame_, {.is_kernel = true});
  scope_.open_spawned(function.body);
  scope_.bind(std::string(gpu::failure_flag), {{std::string(has_failed), ir::Type::Bool}});
  for (const auto& [loop, number] : {std::pair(&grid, block_index), {&block, thread_index}}) {
    if (mentions(block.body, loop->index)) {
      // Only one kernel is ever in scope, so they all use the same two names.
      std::string& name = loop_indices_[std::string(number)];
      name = name.empty() ? scope_.fresh(loop->index) : name;
      function.body.push_back({Declare{name, variable(std::string(number), {}), true}});
      scope_.bind(loop->index, {.variable = {name, ir::Type::Int64}, .is_small = true});
    }
  }
  translate(block.body, function.body);
  capture(function, block.body);
  const std::size_t streams =
      std::ranges::count(function.parameters, Parameter::Form::Stream, &Parameter::form);
  if (function.parameters.size() + 2 * streams > most_kernel_parameters) {
    throw ir::InputError(where, fmt::format("this exceeds the limit of {} arrays, scalars and "
                                            "sizes for one GPU kernel",
                                            most_kernel_parameters));
  }
  function.can_fail = std::exchange(frame_, host).can_fail;
  frame_.can_fail = true;
  module_->kernels.push_back({std::move(function), block.schedule.threads});
  out.push_back({Launch{module_->kernels.size() - 1, values().index(grid.end)}});
}

void Translator::with_outboxes(const ir::Block& body, std::int64_t capacity, Body& out) {
  Body closing;
  for (const ir::Expr& stream : gpu::pushed_streams(body)) {
    const Parameter global = scope_.use(stream.name()).variable;
    const ir::Type element = global.type;
    const int parts = bytes(stream.type()) / bytes(element);
    const OpenOutbox outbox{scope_.fresh(stream.name() + "_outbox"),
                            scope_.fresh(stream.name() + "_values"),
                            scope_.fresh(stream.name() + "_counts"), capacity};
    out.push_back({SharedArray{outbox.values, element, capacity * parts}});
    out.push_back({SharedArray{outbox.counts, ir::Type::UInt64, 2}});
    out.push_back({outbox});
    closing.push_back({CloseOutbox{outbox.name, global.name, element, parts}});
    frame_.inlets.emplace(stream.name(), outbox.name);
  }
  translate(body, out);
  std::ranges::move(closing, std::back_inserter(out));
  frame_.inlets.clear();
}

void Translator::translate(Intrinsic intrinsic, const ir::Let& let, Body& out) {
  if (intrinsic == Intrinsic::Barrier) {
    out.push_back(
        {Barrier{let.value == 0 ? std::nullopt : std::optional(values().scalar(let.value[0]))}});
    return;
  }
  if (intrinsic == Intrinsic::Outboxes) {
    with_outboxes(let.body, let.value.value().integer(), out);
    return;
  }
  if (intrinsic == Intrinsic::WarpProduct) {
    add_warp_products(let.body, values(), out);
    return;
  }
  for (const ir::Node& node : let.body.nodes) {
    if (const auto* check = node.as<ir::Check>()) {
      Fail record = failure(*check, node.location());
      record.leaves = false;
      out.push_back({std::move(record)});
      continue;
    }
    for (const ir::Write& copy : node.as<ir::Tasklet>()->writes) {
      Value to = values().scalar(copy.target);
      Value from = values().scalar(copy.value);
      if (intrinsic == Intrinsic::Fetch) {
        out.push_back({Fetch{std::move(to), std::move(from)}});
      } else if (intrinsic == Intrinsic::Tally) {
        out.push_back({Tally{std::move(to)}});
      } else if (intrinsic == Intrinsic::Exchange) {
        const auto distance = static_cast<int>(let.value.value().integer());
        out.push_back({Exchange{std::move(to), std::move(from), distance}});
      } else if (intrinsic == Intrinsic::WideLoad) {
        out.push_back({WideMove{to.name, std::move(from), true}});
      } else {
        out.push_back({WideMove{from.name, std::move(to), false}});
      }
    }
  }
}

} // namespace weir::codegen::loop
