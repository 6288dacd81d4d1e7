#include "transforms/dft/builder.hpp"

#include "ir/range.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::transforms::dft {

using namespace ir;

Builder::Builder(Program& program, std::string stem, Location where)
    : program_(&program), stem_(std::move(stem)), where_(std::move(where)) {
  for (const Parameter& parameter : program.parameters) {
    reserve(parameter.container.name);
  }
  for (const auto* containers : {&program.results, &program.constants}) {
    for (const Container& container : *containers) {
      reserve(container.name);
    }
  }
  for (const auto& names :
       {program.sizes, declared_names(program.setup), declared_names(program.body)}) {
    for (const std::string& name : names) {
      reserve(name);
    }
  }
}

std::string Builder::fresh(std::string_view hint) {
  const std::string base = stem_.empty() ? std::string(hint) : fmt::format("{}_{}", stem_, hint);
  std::string name = base;
  while (!last_suffix_.emplace(name, 1).second) {
    name = fmt::format("{}{}", base, ++last_suffix_[base]);
  }
  return name;
}

Span Builder::span(std::string_view hint, const Expr& extent) {
  const Span made{symbol(fresh(hint)), simplify(extent)};
  if (const auto most = evident_maximum(made.extent)) {
    extents_.emplace(made.index.name(), *most);
  }
  return made;
}

Container Builder::container(std::string_view hint, Type type, Indices shape) {
  return {.name = fresh(hint), .type = type, .shape = std::move(shape), .location = where_};
}

Block Builder::map(const Span& span, Block body, LoopSchedule schedule) const {
  return {{node(Loop{.index = span.index.name(),
                     .begin = 0,
                     .end = span.extent,
                     .is_map = true,
                     .schedule = schedule,
                     .body = std::move(body)})}};
}

Block Builder::loop(const Span& span, Block body) const {
  return {{node(Loop{.index = span.index.name(),
                     .begin = 0,
                     .end = span.extent,
                     .schedule = {Placement::Sequential},
                     .body = std::move(body)})}};
}

Block Builder::fill(const Container& array, const Formula& formula, Placement outermost) {
  std::vector<Span> spans;
  Indices indices;
  for (const Expr& extent : array.shape) {
    indices.push_back(spans.emplace_back(span("i", extent)).index);
  }
  const Write write{element(array, indices), cast(array.type, simplify(formula(indices)))};
  Block nest{{node(Tasklet{{write}})}};
  for (std::size_t axis = spans.size(); axis-- > 0;) {
    nest = map(spans[axis], std::move(nest), {axis == 0 ? outermost : Placement::Sequential});
  }
  return nest;
}

Container Builder::table(const std::string& key, Container model,
                         const std::function<Block(const Container&)>& compute) {
  const std::string whole_key = fmt::format("{} {} {}", model.name, name(model.type), key);
  if (const auto known = tables_.find(whole_key); known != tables_.end()) {
    return known->second;
  }
  model.name = fresh(model.name);
  model.location = where_;
  const Block setup = compute(model); // which may add tables of its own
  append(program_->setup, setup);
  program_->constants.push_back(model);
  return tables_[whole_key] = model;
}

Container Builder::table(const std::string& key, Container model, const Formula& formula) {
  return table(key, std::move(model),
               [&](const Container& array) { return fill(array, formula, Placement::Parallel); });
}

Expr Builder::settle(const Expr& expr) const {
  const auto range = [&](const Expr& index) {
    std::vector<Loop> loops;
    for_each(index, [&](const Expr& part) {
      if (const auto extent = extents_.find(part.name()); extent != extents_.end()) {
        loops.push_back({.index = part.name(), .begin = 0, .end = extent->second});
      }
    });
    const auto [least, most] = range_of(simplify(index), loops);
    return std::pair{least.value_or(index).as_integer().value_or(INT64_MIN),
                     most.value_or(index).as_integer().value_or(INT64_MAX)};
  };
  return rewrite(simplify(expr), [&](const Expr& part) {
    if (!is_comparison(part.op()) || !part.is_pure() || part[0].type() != Type::Int64) {
      return part;
    }
    const auto [least, most] = range(part[0] - part[1]);
    const bool has_one_sign = least > 0 || most < 0 || (least == 0 && part.op() == Op::Lt) ||
                              (most == 0 && part.op() == Op::Le);
    return has_one_sign ? apply(part.op(), {least, 0}) : part;
  });
}

} // namespace weir::transforms::dft
