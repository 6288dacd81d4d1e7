#include "transforms/fourier/formulas.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/loops/nest.hpp"
#include "transforms/motion/run.hpp"

#include <algorithm>
#include <ranges>

namespace weir::transforms::fourier {
namespace {

using ir::Expr;

// No name in a program has these forms.
const char* const result_name = "(result)";
const char* const loaded_name = "(loaded)";

dft::Kind kind_of(const Stage& stage) {
  switch (stage.kind) {
  case ir::Dft::Kind::Forward:
    return dft::Kind::Forward;
  case ir::Dft::Kind::Backward:
    return dft::Kind::Backward;
  case ir::Dft::Kind::RealForward:
    return dft::Kind::RealForward;
  case ir::Dft::Kind::RealBackward:
    break;
  }
  return dft::Kind::RealBackward;
}

ir::Context along_line(const Formulas& formulas, std::int64_t count, ir::Context context) {
  std::vector<ir::Dft::Axis> axes = formulas.batch;
  axes.push_back({formulas.position, count});
  for (const auto& [index, extent] : axes) {
    context = context.with(ir::fact_of({.index = index, .begin = 0, .end = extent}));
  }
  return context;
}

/// Where the lines come from or go to.
struct End {
  bool is_rows = true;
  bool is_interleaved = true;
};

/// Judged by the array of the highest rank that the position moves through.
End end_of(const Formulas& formulas, const Expr& formula, const ir::Context& context) {
  std::optional<Expr> largest;
  ir::for_each(formula, [&](const Expr& part) {
    if (part.op() == ir::Op::Memlet && ir::mentions(part, formulas.position) &&
        (!largest || part.operands().size() > largest->operands().size())) {
      largest = part;
    }
  });
  if (!largest) {
    return {};
  }
  const ir::Layout& layout = context.container(largest->name()).layout;
  End end{.is_interleaved = layout.complex == ir::ComplexLayout::Interleaved};
  for (std::size_t place = 0; place < largest->operands().size(); ++place) {
    const Expr& index = (*largest)[layout.order.empty() ? place : layout.order[place]];
    const auto moves = [&](const ir::Dft::Axis& axis) { return ir::mentions(index, axis.index); };
    end.is_rows = ir::mentions(index, formulas.position) ||
                  (end.is_rows && std::ranges::none_of(formulas.batch, moves));
  }
  return end;
}

/// A formula at one position, given the result that it may use.
Expr instance(const Formulas& formulas, const Expr& formula, const Expr& k, const Expr& result) {
  return replace(ir::substitute(formula, {{formulas.position, k}}),
                 ir::memlet(result_name, result.type(), {}), result);
}

dft::Put put_of(const Formulas& formulas) {
  return [formulas](const Expr& k, const Expr& result) {
    const auto at = [&](const Expr& formula) { return instance(formulas, formula, k, result); };
    dft::Store store{{}, at(formulas.outputs.front().guard)};
    for (const Output& output : formulas.outputs) {
      store.writes.push_back(map_write(output.write, at));
    }
    return store;
  };
}

} // namespace

Expr Formulas::result_of(const Stage& stage) const {
  return ir::memlet(result_name,
                    dft::writes_reals(kind_of(stage)) ? precision : complex_type(precision), {});
}

std::int64_t Formulas::inputs() const {
  return dft::input_length(kind_of(stages.front()), length);
}

std::int64_t Formulas::results() const {
  return dft::output_length(kind_of(stages.back()), length);
}

Formulas Formulas::map(const std::function<Expr(const Expr&)>& rule) const {
  Formulas mapped = *this;
  for (Stage& stage : mapped.stages) {
    stage.input = rule(stage.input);
  }
  for (Output& output : mapped.outputs) {
    output = {map_write(output.write, rule), rule(output.guard)};
  }
  return mapped;
}

std::size_t Formulas::size() const {
  std::size_t total = 0;
  map([&](const Expr& formula) {
    total += formula.size();
    return formula;
  });
  return total;
}

Formulas formulas_of(const ir::Dft& dft) {
  Formulas formulas{.length = dft.length.as_integer().value(),
                    .precision = real_type(dft.target.type()),
                    .position = dft.target_index,
                    .stages = {{dft.source_index, dft.kind, dft.source}}};
  formulas.outputs = {{{dft.target, formulas.result_of(formulas.stages.front())}}};
  ir::Substitution indices{{dft.source_index, ir::symbol(formulas.position)}};
  for (const ir::Dft::Axis& axis : dft.batch) {
    if (axis.extent == 1) {
      indices.emplace(axis.index, 0);
    } else {
      formulas.batch.push_back(axis);
    }
  }
  return formulas.map([&](const Expr& formula) { return ir::substitute(formula, indices); });
}

ir::Node stand_in(const Formulas& formulas, const ir::Location& where) {
  const auto tasklet = [&](const ir::Write& write) {
    return ir::Node(ir::Tasklet{{write}}, where);
  };
  ir::Block line{.locals = {{result_name}}};
  for (const Stage& stage : formulas.stages) {
    const ir::Container loaded{loaded_name, stage.input.type()};
    const ir::Block load{{tasklet({ir::memlet(loaded.name, loaded.type, {}), stage.input})},
                         {loaded}};
    const std::int64_t count = dft::input_length(kind_of(stage), formulas.length);
    ir::append(line, ir::nest({ir::Dft::Axis{formulas.position, count}}, load, where));
  }
  ir::Block stores;
  for (const auto& [write, guard] : formulas.outputs) {
    stores.nodes.emplace_back(ir::If{guard, {{tasklet(write)}}}, where);
  }
  ir::append(line, ir::nest({ir::Dft::Axis{formulas.position, formulas.results()}}, stores, where));
  std::vector<ir::Dft::Axis> axes = formulas.batch;
  axes.insert(axes.begin(), {formulas.stages.front().name, 1});
  return ir::nest(axes, line, where).nodes.front();
}

ir::Context output_context(const Formulas& formulas, const ir::Context& context) {
  return along_line(formulas, formulas.results(), context);
}

Formulas simplify(Formulas formulas, const ir::Context& context) {
  for (Stage& stage : formulas.stages) {
    const std::int64_t count = dft::input_length(kind_of(stage), formulas.length);
    stage.input = ir::simplify(along_line(formulas, count, context), stage.input);
  }
  const ir::Context inside = output_context(formulas, context);
  for (auto& [write, guard] : formulas.outputs) {
    guard = ir::simplify(inside, guard);
    write = map_write(write, [guarded = inside.assuming(guard)](const Expr& formula) {
      return ir::simplify(guarded, formula);
    });
  }
  return formulas;
}

bool has_independent_lines(const ir::Cursor& place) {
  for (const std::string& name : ir::written_containers({{place.node()}})) {
    const auto writes = without_kind(Run{place}.accesses(name), ir::Access::Kind::Read);
    if (!writes.empty() && !ir::touches_once(place.context(), writes)) {
      return false;
    }
  }
  // The batch's loops, and then the loop of the outputs, each come last in the one before.
  for (ir::Cursor loop = place; loop.node().as<ir::Loop>() != nullptr;
       loop = loop.child(loop_at(loop).body.nodes.size() - 1)) {
    if (ir::carried_dependence(loop.context(), loop.node()).possible()) {
      return false;
    }
  }
  return true;
}

dft::Lines lines_of(const Formulas& formulas, const ir::Cursor& place) {
  const ir::Context context = place.context();
  const End source = end_of(formulas, formulas.stages.front().input, context);
  const End target = end_of(formulas, formulas.outputs.front().write.target, context);
  const auto is_map = [](const ir::Cursor& loop) { return loop_at(loop).is_map; };
  const auto input_of = [formulas](const Stage& stage) {
    return [formulas, input = stage.input](const Expr& k, const Expr& result = {}) {
      return instance(formulas, input, k, result);
    };
  };
  dft::Lines lines{.precision = formulas.precision,
                   .transform = {kind_of(formulas.stages.front()), formulas.length},
                   .read = input_of(formulas.stages.front()),
                   .put = put_of(formulas),
                   .reads_rows = source.is_rows,
                   .writes_rows = target.is_rows,
                   .is_interleaved = source.is_interleaved && target.is_interleaved,
                   .may_thread = std::ranges::none_of(loops_around(place), is_map)};
  for (const Stage& stage : std::span(formulas.stages).subspan(1)) {
    lines.sequels.push_back({input_of(stage), kind_of(stage)});
  }
  for (const auto& [index, extent] : formulas.batch) {
    lines.batch.push_back({ir::symbol(index), ir::simplify(context, ir::maximum(extent, 0))});
  }
  return lines;
}

} // namespace weir::transforms::fourier
