#include "transforms/steps/mirror.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/handover.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/order.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;
using ir::Op;

/// Whether two values are equal but for the order of the operands of sums and products.
bool are_alike(const Expr& a, const Expr& b) {
  if (a.op() != b.op() || a.type() != b.type() || a.op() == Op::Memlet || a.operands().empty()) {
    return a == b;
  }
  const bool commutes = a.op() == Op::Add || a.op() == Op::Mul;
  return std::ranges::equal(a.operands(), b.operands(), are_alike) ||
         (commutes && are_alike(a[0], b[1]) && are_alike(a[1], b[0]));
}

/// The last statement before the nest that uses the result must fill it with a constant.
void require_even_start(const ir::Cursor& nest, const std::string& result) {
  std::size_t index = nest.index();
  while (index > 0 && !ir::mentions(nest.block().nodes[index - 1], result)) {
    --index;
  }
  const std::vector<ir::Access> fills =
      index == 0 ? std::vector<ir::Access>{} : Run{nest.sibling(index - 1)}.accesses(result);
  if (fills.size() != 1 || fills[0].kind != ir::Access::Kind::Store ||
      fills[0].write->value.op() != Op::Constant ||
      !ir::covers(nest.context(), fills, Run{nest}.accesses(result))) {
    refuse("{} is not filled with a constant just before", result);
  }
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"row", "column"});
  const std::vector<ir::Cursor> pair =
      require_directly_nested(program, {arguments.name("row"), arguments.name("column")});
  ir::Loop row = loop_at(pair[0]);
  ir::Loop column = loop_at(pair[1]);
  const std::vector<const ir::Loop*> nest = ir::perfect_nest(loop_at(pair[0]));
  for (const ir::Loop* loop : nest) {
    if (!loop->is_map || loop->step != 1 || loop->schedule != ir::LoopSchedule{} ||
        depends_on(*loop, row.index) || depends_on(*loop, column.index)) {
      refuse("the nest is not a box of unscheduled maps, at {}", loop->index);
    }
  }
  if (!ir::prove(pair[0].context(),
                 ir::both(ir::eq(row.begin, column.begin), ir::eq(row.end, column.end)))) {
    refuse("{} and {} may have different ranges", row.index, column.index);
  }
  const ir::Block& body = nest.back()->body;
  const ir::Write* write = body.nodes.size() == 1 ? ir::sole_write(body.nodes[0]) : nullptr;
  const Expr i = ir::symbol(row.index);
  const Expr j = ir::symbol(column.index);
  if (write == nullptr || !write->wcr || !body.locals.empty() || may_fault(*write) ||
      write->target.operands() != std::vector{i, j} ||
      ir::mentions(write->value, write->target.name())) {
    refuse("the nest is not one unchecked update of a matrix at [{}, {}]", row.index, column.index);
  }
  const ir::Substitution swapped{{row.index, j}, {column.index, i}};
  if (!are_alike(ir::simplify(write->value), ir::simplify(ir::substitute(write->value, swapped)))) {
    refuse("the terms are not symmetric in {} and {}", row.index, column.index);
  }
  require_even_start(pair[0], write->target.name());

  const ir::Location& where = pair[0].node().location();
  ir::Loop above = column;
  above.begin = i + 1;
  column.end = i + 1;
  const ir::Tasklet copy{{{write->target, ir::substitute(write->target, swapped)}}};
  ir::Block block = ir::nest({row, column}, column.body, where);
  append(block, FreshNames(program).copy(ir::nest({row, above}, {{{copy, where}}}, where)));
  return splice({pair[0]}, std::move(block));
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Loop* loop : loops_within(program.body)) {
    const std::vector<const ir::Loop*> nest = ir::perfect_nest(*loop);
    if (nest.size() > 2 && loop->is_map) {
      calls.push_back({"Mirror", {loop->index, nest[1]->index}});
    }
  }
  return calls;
}

} // namespace

const Step mirror{"Mirror", "Mirror(LOOP, LOOP)",
                  "Computes one triangle of a symmetric result, and copies it to the other.", run,
                  candidates};

} // namespace weir::transforms
