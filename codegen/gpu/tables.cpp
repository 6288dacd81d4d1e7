#include "codegen/gpu/tables.hpp"

#include "codegen/gpu/placement.hpp"

#include <algorithm>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

bool is_literal(const Expr& expr) {
  return expr.op() == Op::Constant;
}

bool stores_literals(const Node& node, const std::string& array) {
  const auto is_entry = [&](const Write& write) {
    return write.target.name() == array && !write.wcr && is_literal(write.value) &&
           std::ranges::all_of(write.target.operands(), is_literal);
  };
  return node.as<Tasklet>() != nullptr && std::ranges::all_of(node.as<Tasklet>()->writes, is_entry);
}

/// Moves the local to the constants, and its stores to the setup, if it is a table.
bool take_table(const Container& local, Block& block, Program& program) {
  if (!std::ranges::all_of(local.shape, is_literal) || fits_in(local, private_bytes_unasked)) {
    return false;
  }
  Block stores;
  Block rest;
  for (const Node& node : block.nodes) {
    (stores_literals(node, local.name) ? stores : rest).nodes.push_back(node);
  }
  std::set<Expr> elements;
  bool overwrites = false;
  for_each_write(stores, [&](const Write& w) { overwrites |= !elements.insert(w.target).second; });
  if (elements.empty() || overwrites || written_containers(rest).contains(local.name)) {
    return false;
  }
  program.constants.emplace_back(local).storage = Storage::Automatic;
  append(program.setup, stores);
  block.nodes = std::move(rest.nodes);
  return true;
}

Block without_tables(const Block& block, Program& program) {
  Block result{block.nodes};
  for (const Container& local : block.locals) {
    if (!take_table(local, result, program)) {
      result.locals.push_back(local);
    }
  }
  for (Node& node : result.nodes) {
    node = map_blocks(
        node, [&](const Block& inner, std::size_t) { return without_tables(inner, program); });
  }
  return result;
}

} // namespace

Program with_tables_in_setup(Program program) {
  program.body = without_tables(program.body, program);
  return program;
}

} // namespace weir::codegen::gpu
