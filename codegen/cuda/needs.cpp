#include "codegen/cuda/needs.hpp"

#include <algorithm>

namespace weir::codegen::cuda {

using namespace loop;

namespace {

/// A statement's values are those that could depend on `has_failed`.
void note(const Body& body, Needs& needs) {
  const auto read = [&](const Value& value) {
    needs.reads_fault = needs.reads_fault || mentions(value, has_failed);
  };
  const ir::Overloaded visitor{
      [&](const Declare& statement) { read(statement.value); },
      [&](const Assign& statement) { read(statement.value); },
      [&](const For& loop) {
        read(loop.begin);
        read(loop.end);
      },
      [&](const While& loop) { read(loop.condition); },
      [&](const If& branch) { read(branch.condition); },
      [&](const Fail&) { needs.fails = true; },
      [&](const Locked&) { needs.locks = true; },
      [&](const Launch&) { needs.launches = true; },
      [&](const Barrier& barrier) {
        needs.has_barrier = true;
        if (barrier.leave) {
          read(*barrier.leave);
        }
      },
      [&](const Exchange& exchange) {
        needs.farthest_exchange = std::max(needs.farthest_exchange, exchange.distance);
      },
      [](const auto&) {},
  };
  for (const Statement& statement : body) {
    std::visit(visitor, statement.kind);
    for_each_body(statement, [&](const Body& inner) { note(inner, needs); });
  }
}

} // namespace

Needs needs_of(const Function& function) {
  Needs needs;
  note(function.body, needs);
  return needs;
}

Needs needs_of(const std::vector<Kernel>& kernels) {
  Needs needs;
  for (const Kernel& kernel : kernels) {
    note(kernel.function.body, needs);
  }
  return needs;
}

bool mentions(const Value& value, std::string_view name) {
  return value.name == name || std::ranges::any_of(value.operands, [&](const Value& operand) {
           return mentions(operand, name);
         });
}

} // namespace weir::codegen::cuda
