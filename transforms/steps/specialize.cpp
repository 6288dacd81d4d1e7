#include "transforms/steps/specialize.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/names.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// Far from overflow in the condition.
constexpr std::int64_t largest_limit = std::int64_t{1} << 30;

/// The named loops of one block, in its order.
std::vector<ir::Cursor> read_nests(const ir::Program& program, const Call& call) {
  std::vector<ir::Cursor> nests;
  for (const std::string& name :
       Arguments({call.step, call.arguments}, {"*nests"}).names("nests")) {
    nests.push_back(require_loop(program, name));
    if (&nests.back().block() != &nests.front().block()) {
      refuse("{} and {} are not in one block", loop_at(nests.front()).index, name);
    }
  }
  std::ranges::sort(nests, {}, &ir::Cursor::index);
  return nests;
}

ir::Expr read_limits(const ir::Program& program, const Call& call, const ir::Block& nests) {
  if (call.keywords.empty()) {
    refuse("it takes nests, then loops with their most iterations, as in Specialize(i, j=16)");
  }
  const std::vector<std::string> inner = ir::declared_names(nests);
  ir::Expr are_short = ir::boolean(true);
  for (const auto& [name, value] : call.keywords) {
    const auto* limit = std::get_if<std::int64_t>(&value);
    const ir::Expr trips = ir::trip_count(loop_at(require_loop(program, name)));
    if (limit == nullptr || *limit < 1 || *limit > largest_limit) {
      refuse("the limit of {} must lie between 1 and {}", name, largest_limit);
    }
    if (std::ranges::count(inner, name) == 0) {
      refuse("{} is not in those nests", name);
    }
    if (ir::mentions_any(trips, inner)) {
      refuse("the length of {} varies within those nests", name);
    }
    are_short = ir::both(are_short, ir::le(trips, *limit));
  }
  return are_short;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const std::vector<ir::Cursor> nests = read_nests(program, call);
  const ir::Cursor& first = nests.front();
  if (const auto parent = first.parent(); parent && parent->node().as<ir::Library>() != nullptr) {
    refuse("{} belongs to a library node; expand that first", loop_at(first).index);
  }
  const Run span = Run::between(first, nests.back());
  const ir::Block special{.nodes = {span.nodes().begin(), span.nodes().end()}};
  if (ir::any_node(special,
                   [](const ir::Node& node) {
                     return node.as<ir::Loop>() != nullptr &&
                            node.as<ir::Loop>()->schedule != ir::LoopSchedule{};
                   }) ||
      std::ranges::any_of(loops_around(first), [](const ir::Cursor& outer) {
        return loop_at(outer).schedule != ir::LoopSchedule{};
      })) {
    refuse("a loop in or around those nests has a schedule already");
  }
  const ir::Expr are_short = ir::simplify(first.context(), read_limits(program, call, special));
  if (are_short.as_integer()) {
    refuse("it is known already whether those loops are that short");
  }
  const ir::Node versions(ir::If{are_short, special, FreshNames(program).copy(special)},
                          first.node().location());
  const ir::Program result = splice(span, {{versions}});
  return drop_stale_joins(require_loop(result, loop_at(first).index));
}

Schedule candidates(const ir::Program& program) {
  constexpr std::int64_t limit = 8;
  Schedule calls;
  for (const ir::Cursor& cursor : all_loops(program)) {
    const ir::Loop& loop = loop_at(cursor);
    const ir::Loop* inner = ir::sole_loop(loop.body);
    if (inner != nullptr && !loop.joined && !ir::most_trips(*inner)) {
      calls.push_back({"Specialize", {loop.index}, {{inner->index, limit}}});
    }
  }
  return calls;
}

} // namespace

const Step specialize{"Specialize", "Specialize(NEST, ..., LOOP=MOST, ...)",
                      "Gives nests a version for calls in which these loops are short.", run,
                      candidates};

} // namespace weir::transforms
