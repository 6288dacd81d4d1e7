#include "codegen/cuda/kernels.hpp"

#include "codegen/cpp/statement_printer.hpp"
#include "codegen/cuda/device_helpers.hpp"
#include "codegen/cuda/needs.hpp"
#include "codegen/cuda/support_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::codegen::cuda {

using namespace loop;

namespace {

/// The `x` of a value that is `old op x` or `x op old`, where `x` does not depend on `old`.
const Value* sole_operand(const Value& value, const std::string& old) {
  const std::vector<Value>& operands = value.operands;
  if (value.kind != Value::Kind::Operation || operands.size() != 2) {
    return nullptr;
  }
  for (const std::size_t side : {0, 1}) {
    const Value& other = operands[1 - side];
    if (operands[side].name == old && !mentions(other, old)) {
      return &other;
    }
  }
  return nullptr;
}

/// The `x` of a value that is `old == x ? y : old`, where neither `x` nor `y` depends on `old`.
const Value* expected_by(const Value& value, const std::string& old) {
  const std::vector<Value>& operands = value.operands;
  const bool swaps = value.op == ir::Op::Select && operands[0].op == ir::Op::Eq &&
                     !mentions(operands[1], old) && operands[2].name == old;
  return swaps ? sole_operand(operands[0], old) : nullptr;
}

class Printer final : public cpp::StatementPrinter {
public:
  explicit Printer(const Spellings& spellings)
      : StatementPrinter(device_dialect), spellings_(&spellings) {}

  void kernel(const Kernel& kernel, std::string_view linkage) {
    const Needs needs = needs_of(kernel.function);
    // `__restrict__` would let the compiler move accesses across a barrier or a lock.
    const bool shares_writes = needs.has_barrier || needs.locks;
    std::vector<std::string> parameters(needs.status() ? 1 : 0, "Status* status");
    for (const Parameter& parameter : kernel.function.parameters) {
      const bool is_restricted = parameter.form == Parameter::Form::ConstArray || !shares_writes;
      parameters.push_back(parameter.form == Parameter::Form::Stream
                               ? "Inlet " + parameter.name
                               : declaration(parameter, is_restricted ? " __restrict__" : ""));
    }
    shared_arrays_.clear();
    line("");
    braces(fmt::format("{} __global__ void __launch_bounds__({}{}) {}({})", linkage, kernel.threads,
                       spellings_->other_bounds, kernel.function.name, fmt::join(parameters, ", ")),
           kernel.function.body);
  }

  using StatementPrinter::operator();

  void operator()(const For& loop) {
    if (loop.is_unrolled || loop.is_short) {
      line(loop.is_unrolled ? "#pragma unroll" : "#pragma unroll 1");
    }
    StatementPrinter::operator()(loop);
  }

  void operator()(const Atomic& update) {
    line(fmt::format("{}{};", update.fetched ? text(*update.fetched) + " = " : "", call(update)));
  }

  void operator()(const Push& statement) {
    const std::vector<Value>& parts = statement.parts;
    line(fmt::format("{}({}, {}, {});",
                     push(helpers(), *spellings_, parts.front().type.element, parts.size() == 2),
                     statement.stream, spellings_->active_lanes, list(parts)));
  }

  void operator()(const OpenOutbox& outbox) {
    include_outboxes(helpers());
    line(fmt::format("const Inlet {} = open_outbox({}, {}, {});", outbox.name, outbox.values,
                     outbox.counts, outbox.capacity));
  }

  void operator()(const CloseOutbox& close) {
    line(fmt::format("close_outbox<{}, {}>({}, {});", helpers().type({close.element}),
                     close.elements_per_value, close.outbox, close.stream));
  }

  void operator()(const Locked& locked) {
    braces(fmt::format("{}(status, {}, [&]", locked_call(helpers(), *spellings_),
                       address(locked.place)),
           locked.body, ");");
  }

  void operator()(const SharedArray& array) {
    shared_arrays_.insert(array.name);
    line(fmt::format("alignas({}) __shared__ {} {}[{}];", ir::Gpu::vector_bytes,
                     helpers().type({array.element}), array.name, array.count));
  }

  void operator()(const Barrier& barrier) {
    line(barrier.leave ? fmt::format("if (__syncthreads_or({})) return;", text(*barrier.leave))
                       : "__syncthreads();");
  }

  void operator()(const Exchange& swap) {
    line(fmt::format("{} = {}({}, {});", text(swap.to),
                     exchange(helpers(), *spellings_, swap.from.type.element), text(swap.from),
                     swap.distance));
  }

  void operator()(const WideMove& move) {
    // A copy of a bool keeps only its last bit.
    const bool as_bytes = move.loads && move.first.type.element == ir::Type::Bool;
    const std::string arrays = as_bytes ? fmt::format("(u8(&)[sizeof {0}]){0}, (const u8*){1}",
                                                      move.array, move.first.name)
                                        : fmt::format("{}, {}", move.array, move.first.name);
    line(fmt::format("{}({}, {});",
                     wide_move(helpers(), move.loads, shared_arrays_.contains(move.first.name)),
                     arrays, text(move.first.operands[0])));
  }

  void operator()(const WarpProduct& product) {
    line(fmt::format("{}({}, {}, {});", warp_product(helpers()), list(product.sums),
                     list(product.left), text(product.right)));
  }

private:
  void print(const Statement& statement) override { std::visit(*this, statement.kind); }

  std::string list(const std::vector<Value>& values) {
    std::vector<std::string> texts;
    std::ranges::transform(values, std::back_inserter(texts),
                           [&](const Value& value) { return text(value); });
    return fmt::to_string(fmt::join(texts, ", "));
  }

  std::string call(const Atomic& update) {
    const Value& value = update.value;
    const ir::Type type = value.type.element;
    const std::string place = address(update.place);
    if (value.name == update.old) {
      return fmt::format("{}({})", atomic_load(helpers(), type), place);
    }
    if (const Value* operand = sole_operand(value, update.old)) {
      if (const auto native = native_atomic(helpers(), *spellings_, value.op, type)) {
        return fmt::format("{}({}, {})", *native, place, text(*operand));
      }
    }
    if (const Value* expected = expected_by(value, update.old)) {
      if (const auto native = native_compare_and_swap(helpers(), type)) {
        return fmt::format("{}({}, {}, {})", *native, place, text(*expected),
                           text(value.operands[1]));
      }
    }
    return fmt::format("{0}({1}, [&]({2} {3}) -> {2} {{ return {4}; }})",
                       atomic_update(helpers(), type), place, helpers().type(value.type),
                       update.old, text(value));
  }

  const Spellings* spellings_;
  std::set<std::string> shared_arrays_;
};

} // namespace

cpp::Listing kernels_text(const Module& module, const ir::Gpu& gpu, std::string_view linkage) {
  Printer printer(spellings_of(gpu));
  for (const Kernel& kernel : module.kernels) {
    printer.kernel(kernel, linkage);
  }
  const Needs needs = needs_of(module.kernels);
  return cpp::Listing(needs.fails || needs.reads_fault ? support::device_faults : "") +
         cpp::Listing("\n") + printer.definitions();
}

} // namespace weir::codegen::cuda
