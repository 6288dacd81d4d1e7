#include "transforms/auto/nests/moves.hpp"

#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>
#include <utility>

namespace weir::transforms {

Names indices(std::span<const ir::Loop> loops) {
  Names names;
  std::ranges::transform(loops, std::back_inserter(names), &ir::Loop::index);
  return names;
}

Names operator+(Names front, const Names& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Names present(Names names) {
  std::erase(names, "");
  return names;
}

Call call_on(std::string step, const Names& names) {
  return {std::move(step), {names.begin(), names.end()}};
}

std::string tile(Planner& planner, const std::string& loop, std::int64_t size) {
  if (!planner.attempt({"MapTiling", {}, {{loop, size}}})) {
    return "";
  }
  return loop_at(loops_around(require_loop(planner.program(), loop)).back()).index;
}

std::string tile_if_longer(Planner& planner, const ir::Loop& loop, std::int64_t size) {
  return length(loop) > size ? tile(planner, loop.index, size) : "";
}

bool arrange(Planner& planner, const Names& order) {
  const auto depth = [&](const std::string& loop) {
    return require_loop(planner.program(), loop).depth();
  };
  return std::ranges::is_sorted(order, {}, depth) ||
         planner.attempt(call_on("MapInterchange", order));
}

std::optional<Staged> stage(Planner& planner, const Stage& wanted) {
  Call call{"LocalStorage", {wanted.container}, {{"at", wanted.at}}};
  if (!wanted.order.empty()) {
    call.keywords.emplace_back("order",
                               std::vector<Atom>(wanted.order.begin(), wanted.order.end()));
  }
  if (!wanted.storage.empty()) {
    call.keywords.emplace_back("storage", wanted.storage);
  }
  const ir::Program before = planner.program();
  if (!planner.attempt(call)) {
    return std::nullopt;
  }
  const ir::Block& body = loop_at(require_loop(planner.program(), wanted.at)).body;
  Staged staged{body.locals.back().name};
  Names copy;
  for (const ir::Loop* loop : loops_within(body)) {
    if (ir::declares(before, loop->index)) {
      continue;
    }
    copy.push_back(loop->index);
    if (loops_within(loop->body).empty()) {
      staged.copies.push_back(std::exchange(copy, {}));
    }
  }
  return staged;
}

std::vector<Operand> by_container(std::vector<Operand> operands) {
  std::set<std::string> seen;
  std::erase_if(operands,
                [&](const Operand& operand) { return !seen.insert(operand.memlet.name()).second; });
  return operands;
}

} // namespace weir::transforms
