#include "transforms/steps/precompute.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/limits.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/bounds.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/faults.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

std::vector<ir::Loop> loops_of_nest(const ir::Loop& outermost) {
  std::vector<ir::Loop> loops;
  for (const ir::Loop* loop : ir::perfect_nest(outermost)) {
    loops.push_back(*loop);
  }
  return loops;
}

bool is_box(const ir::Loop& outermost) {
  const std::vector<ir::Loop> loops = loops_of_nest(outermost);
  return std::ranges::all_of(loops, &ir::Loop::is_map) && is_rectangular(loops);
}

/// The outermost loop of the rectangular, perfect nest of maps that holds this one.
ir::Cursor nest_around(ir::Cursor cursor) {
  if (!is_box(loop_at(cursor))) {
    refuse("{} and the loops directly in it are not maps over a box", loop_at(cursor).index);
  }
  for (auto outer = cursor.parent();
       outer && outer->node().as<ir::Loop>() != nullptr &&
       ir::sole_loop(loop_at(*outer).body) != nullptr && is_box(loop_at(*outer));
       outer = outer->parent()) {
    cursor = *outer;
  }
  return cursor;
}

/// Such a test may be what proves an index in range, which a stored truth could not.
bool tests_indices(const Expr& condition) {
  bool found = false;
  ir::for_each(condition, [&](const Expr& part) {
    found = found || (part.type() == ir::Type::Bool && part.is_pure());
  });
  return found;
}

/// Whether it only fetches, converts or rearranges numbers.
bool is_free(ir::Op op) {
  return !ir::is_ufunc(op) || op == ir::Op::Neg || op == ir::Op::Complex || op == ir::Op::Conj ||
         ir::is_complex_part(op);
}

class Hoister {
public:
  /// Without a `name`, each temporary is named after an array that its value reads.
  Hoister(const ir::Cursor& nest, std::string loop, std::optional<std::string> name)
      : nest_(nest), loops_(ir::perfect_nest(loop_at(nest))), changing_({std::move(loop)}),
        name_(std::move(name)) {
    std::ranges::copy(ir::written_containers(loop_at(nest).body), std::back_inserter(changing_));
    std::ranges::copy(ir::declared_names(loops_.back()->body), std::back_inserter(changing_));
  }

  ir::Program run() {
    ir::Block body = loops_.back()->body;
    for (ir::Node& node : body.nodes) {
      if (const auto* found = node.as<ir::Tasklet>()) {
        ir::Tasklet tasklet = *found;
        for (ir::Write& write : tasklet.writes) {
          write.value = replace(write.value);
        }
        node = ir::Node(std::move(tasklet), node.location());
      }
    }
    if (ahead_.nodes.empty() || ir::escapes(body)) {
      refuse("the nest computes no value that stays the same throughout {}", changing_.front());
    }
    append(ahead_, ir::nest(loops_of_nest(loop_at(nest_)), std::move(body), where()));
    return splice({nest_}, std::move(ahead_));
  }

private:
  const ir::Location& where() const { return nest_.node().location(); }

  bool is_worth_keeping(const Expr& value) const {
    const auto varies = [&](const ir::Loop* loop) { return ir::mentions(value, loop->index); };
    const bool does_work =
        !is_free(value.op()) || (value.op() != ir::Op::Memlet &&
                                 std::ranges::any_of(value.operands(), [&](const Expr& operand) {
                                   return is_worth_keeping(operand);
                                 }));
    const auto rank = static_cast<std::size_t>(std::ranges::count_if(loops_, varies));
    return does_work && !may_fault(value) && rank > 0 && rank <= ir::limits::rank &&
           !ir::mentions_any(value, changing_);
  }

  Expr replace(const Expr& value) {
    if (is_worth_keeping(value)) {
      const auto known = kept_.find(value);
      return known != kept_.end() ? known->second : kept_.emplace(value, keep(value)).first->second;
    }
    // Only the first operand of a choice is sure to be evaluated, and indices stay as they are.
    const bool chooses =
        value.op() == ir::Op::Select || value.op() == ir::Op::And || value.op() == ir::Op::Or;
    if (chooses && tests_indices(value[0])) {
      return value;
    }
    const bool computes = ir::is_ufunc(value.op()) || value.op() == ir::Op::Cast;
    std::vector<Expr> operands = value.operands();
    for (std::size_t i = 0; computes && i < (chooses ? 1 : operands.size()); ++i) {
      operands[i] = replace(operands[i]);
    }
    return value.with_operands(std::move(operands));
  }

  std::string new_name(const std::string& base) {
    std::string name = ir::fresh_name(nest_.program(), base);
    for (int suffix = 2; !names_.insert(name).second; ++suffix) {
      name = ir::fresh_name(nest_.program(), fmt::format("{}{}", base, suffix));
    }
    return name;
  }

  /// The loops that the value varies with, the one that runs along its first array innermost.
  std::vector<const ir::Loop*> axes_of(const Expr& value, const std::optional<Expr>& array) const {
    std::vector<const ir::Loop*> axes;
    std::ranges::copy_if(loops_, std::back_inserter(axes),
                         [&](const ir::Loop* loop) { return ir::mentions(value, loop->index); });
    const auto along = std::ranges::find_if(axes, [&](const ir::Loop* loop) {
      return array && ir::mentions(array->operands().back(), loop->index);
    });
    std::rotate(along, along == axes.end() ? along : along + 1, axes.end());
    return axes;
  }

  /// Fills a temporary with the value, and gives the memlet that reads it back.
  Expr keep(const Expr& value) {
    std::optional<Expr> array;
    ir::for_each(value, [&](const Expr& part) {
      array = !array && part.op() == ir::Op::Memlet && !part.operands().empty() ? part : array;
    });
    ir::Container table{.name =
                            new_name(name_.value_or(array ? array->name() + "_ahead" : "ahead")),
                        .type = value.type(),
                        .location = where()};
    std::vector<Expr> indices;
    std::vector<ir::Loop> loops;
    ir::Substitution renamed;
    for (const ir::Loop* axis : axes_of(value, array)) {
      table.shape.push_back(ir::simplify(nest_.context(), ir::maximum(ir::trip_count(*axis), 0)));
      indices.push_back(
          ir::simplify(ir::floor_div(ir::symbol(axis->index) - axis->begin, axis->step)));
      loops.push_back({.index = new_name(fmt::format("{}_{}", table.name, loops.size())),
                       .begin = axis->begin,
                       .end = axis->end,
                       .step = axis->step,
                       .is_map = true,
                       .joined = !loops.empty()});
      renamed.emplace(axis->index, ir::symbol(loops.back().index));
    }
    const Expr element = ir::memlet(table.name, table.type, std::move(indices));
    const ir::Block store{{ir::Node(ir::Tasklet{{{element, value}}}, where())}};
    ir::Node fill =
        ir::nest(std::move(loops), ir::substitute(store, renamed), where()).nodes.front();

    // If the nest never runs, what it would have read may not exist.
    Expr runs = ir::boolean(true);
    for (const ir::Loop* loop : loops_) {
      runs = renamed.contains(loop->index) ? runs : ir::both(runs, ir::lt(loop->begin, loop->end));
    }
    runs = ir::simplify(nest_.context(), runs);
    ahead_.nodes.push_back(runs.as_integer() == 1 ? fill
                                                  : ir::Node(ir::If{runs, {{fill}}}, where()));
    ahead_.locals.push_back(std::move(table));
    return element;
  }

  ir::Cursor nest_;
  std::vector<const ir::Loop*> loops_;
  /// The loop's index, then all else that a value must not mention.
  std::vector<std::string> changing_;
  std::optional<std::string> name_;
  std::map<Expr, Expr> kept_;
  std::set<std::string> names_;
  ir::Block ahead_;
};

ir::Program run(const ir::Program& program, const Call& call) {
  const Arguments arguments(call, {"loop"}, {"name"});
  const std::string loop = arguments.name("loop");
  std::optional<std::string> name;
  if (arguments.has("name")) {
    name = require_free(program, arguments.name("name"));
  }
  return Hoister(nest_around(require_loop(program, loop)), loop, std::move(name)).run();
}

Schedule candidates(const ir::Program& program) {
  return calls_on_loops(program, "Precompute", [](const ir::Loop& loop) { return loop.is_map; });
}

} // namespace

const Step precompute{"Precompute", "Precompute(LOOP, name=)",
                      "Computes ahead the values of a nest that do not vary with this loop.", run,
                      candidates};

} // namespace weir::transforms
