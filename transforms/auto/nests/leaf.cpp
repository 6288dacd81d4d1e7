#include "transforms/auto/nests/leaf.hpp"

#include "ir/dft.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

bool is_innermost(const ir::Loop* loop) {
  return loops_within(loop->body).empty();
}

void collect_leaves(const ir::Block& block, std::vector<std::string>& leaves) {
  for (const ir::Node& node : block.nodes) {
    const auto* loop = node.as<ir::Loop>();
    if (is_scheduled(node) || ir::is_dft(node) ||
        (loop != nullptr && loop->is_map && ir::any_node(loop->body, is_scheduled))) {
      continue;
    }
    if (loop != nullptr && is_innermost(loop)) {
      leaves.push_back(loop->index);
    }
    for (const ir::Block* inner : ir::blocks(node)) {
      collect_leaves(*inner, leaves);
    }
  }
}

Operand operand_of(const ir::Access& access) {
  Operand operand{access.memlet, access.kind != ir::Access::Kind::Read, access.memlet.operands()};
  const std::vector<int>& order = access.context.container(access.container()).layout.order;
  for (std::size_t position = 0; position < order.size(); ++position) {
    operand.indices[position] = access.memlet[order[position]];
  }
  const std::vector<ir::Expr>& shape = access.context.container(access.container()).shape;
  operand.row_length = shape.back().as_integer();
  operand.has_two_planes =
      access.context.container(access.container()).layout.complex != ir::ComplexLayout::Interleaved;
  constexpr std::int64_t most_fields = 4;
  while (!operand.indices.empty() && operand.indices.back().op() == ir::Op::Constant &&
         order.empty() &&
         shape[operand.indices.size() - 1].as_integer().value_or(INT64_MAX) <= most_fields) {
    operand.indices.pop_back();
  }
  return operand;
}

} // namespace

bool Operand::is_contiguous_in(std::string_view loop) const {
  if (indices.empty() ||
      std::any_of(indices.begin(), indices.end() - 1,
                  [&](const ir::Expr& index) { return ir::mentions(index, loop); })) {
    return false;
  }
  const auto stride = ir::stride_of(indices.back(), loop);
  // A wrap or a clamp has no one stride, but lowering splits it off.
  return stride ? *stride == 1 || *stride == -1 : indices.back().is_pure();
}

std::int64_t widest_element(std::span<const Operand> operands) {
  std::int64_t widest = 1;
  for (const Operand& operand : operands) {
    widest = std::max<std::int64_t>(widest, ir::bytes(operand.memlet.type()));
  }
  return widest;
}

bool Leaf::reduces_over(std::string_view loop) const {
  return std::ranges::any_of(updated,
                             [&](const ir::Expr& target) { return !ir::mentions(target, loop); });
}

bool Leaf::walks_along(std::string_view loop) const {
  return std::ranges::any_of(operands, [&](const Operand& operand) {
    return operand.varies_with(loop) && operand.is_contiguous_in(loop);
  });
}

int Leaf::locality(std::string_view loop) const {
  int score = 0;
  for (const Operand& operand : operands) {
    if (operand.varies_with(loop)) {
      score += (operand.is_contiguous_in(loop) ? 1 : -2) * (operand.is_written ? 3 : 2);
    }
  }
  return score;
}

std::size_t Leaf::body_size() const {
  std::size_t size = 0;
  ir::for_each(body(), [&](const ir::Node& node) {
    for (const ir::Expr& expr : ir::expressions(node)) {
      size += expr.size();
    }
  });
  return size;
}

bool is_scheduled(const ir::Node& node) {
  const auto* loop = node.as<ir::Loop>();
  return loop != nullptr && loop->schedule != ir::LoopSchedule{};
}

std::vector<std::string> unscheduled_leaves(const ir::Program& program) {
  std::vector<std::string> leaves;
  collect_leaves(program.body, leaves);
  return leaves;
}

Leaf leaf_at(const ir::Program& program, std::string_view innermost) {
  const ir::Cursor cursor = require_loop(program, innermost);
  Leaf leaf{.loops = {loop_at(cursor)}};
  std::size_t perfect = 1;
  for (auto outer = cursor.parent(); outer && outer->node().as<ir::Loop>() != nullptr;
       outer = outer->parent()) {
    const ir::Loop& loop = loop_at(*outer);
    if (loops_within(loop.body).size() != leaf.loops.size()) {
      break;
    }
    perfect += perfect == leaf.loops.size() && ir::sole_loop(loop.body) != nullptr ? 1 : 0;
    leaf.loops.insert(leaf.loops.begin(), loop);
  }
  leaf.perfect_from = leaf.loops.size() - perfect;

  for (const ir::Access& access : ir::accesses(cursor.context(), {&cursor.node(), 1})) {
    if (access.kind == ir::Access::Kind::Update) {
      leaf.updated.push_back(access.memlet);
    }
    const auto known = std::ranges::find(leaf.operands, access.memlet, &Operand::memlet);
    if (known != leaf.operands.end()) {
      known->is_written = known->is_written || access.kind != ir::Access::Kind::Read;
    } else if (!access.memlet.operands().empty()) {
      leaf.operands.push_back(operand_of(access));
    }
  }
  return leaf;
}

std::optional<std::int64_t> known_trips(const ir::Loop& loop) {
  return ir::trip_count(loop).as_integer();
}

std::int64_t length(const ir::Loop& loop) {
  return ir::most_trips(loop).value_or(INT64_MAX);
}

} // namespace weir::transforms
