#include "codegen/passes/support.hpp"

#include "ir/analysis/prove.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::codegen {

using namespace ir;

Names::Names(const Program& program) {
  for (const Parameter& parameter : program.parameters) {
    take(parameter.container.name);
  }
  for (const auto* containers : {&program.results, &program.constants}) {
    for (const Container& container : *containers) {
      take(container.name);
    }
  }
  for (const std::string& size : program.sizes) {
    take(size);
  }
  take_all(program.setup);
  take_all(program.body);
}

void Names::take_all(const Block& block) {
  for (const std::string& name : declared_names(block)) {
    take(name);
  }
}

std::string Names::fresh(const std::string& base) {
  std::string name = base;
  while (!last_suffix_.try_emplace(name, 1).second) {
    name = fmt::format("{}_{}", base, ++last_suffix_[base]);
  }
  return name;
}

Expr Prologue::variable(Type type, const std::string& base) {
  block_.locals.push_back({.name = names_->fresh(base), .type = type, .location = where_});
  return memlet(block_.locals.back().name, type, {});
}

Expr Prologue::share(const Expr& value, const std::string& base) {
  if (value.operands().empty()) {
    return value;
  }
  const Expr kept = variable(value.type(), base);
  add(assignment(kept, value));
  return kept;
}

void Prologue::finish(const Node& node, Block& block) {
  const auto* loop = node.as<While>();
  if (loop == nullptr || block_.nodes.empty()) {
    append(block, block_);
    block.nodes.push_back(node);
    return;
  }
  const std::string done = names_->fresh("done");
  add(If{negation(loop->condition), block_of(Exit{done}, where_)});
  append(block_, loop->body);
  block.nodes.emplace_back(Region{done, block_of(While{boolean(true), block_}, where_)}, where_);
}

Expr real(double value) {
  return constant(value, Type::Float64);
}

Tasklet assignment(Expr target, Expr value) {
  return {{Write{std::move(target), std::move(value)}}};
}

Block block_of(Node::Kind node, const Location& where) {
  return {{Node(std::move(node), where)}};
}

Loop counted_loop(std::string index, Expr count, Block body) {
  return {.index = std::move(index),
          .begin = 0,
          .end = std::move(count),
          .schedule = {.placement = Placement::Sequential},
          .body = std::move(body)};
}

void for_each_write(const Block& block, const std::function<void(const Write&)>& visit) {
  for_each(block, [&](const Node& node) {
    if (const auto* tasklet = node.as<Tasklet>()) {
      std::ranges::for_each(tasklet->writes, visit);
    }
  });
}

void for_each_local(const Block& block, const std::function<void(const Container&)>& visit) {
  std::ranges::for_each(block.locals, visit);
  for_each(block, [&](const Node& node) {
    for (const Block* inner : blocks(node)) {
      std::ranges::for_each(inner->locals, visit);
    }
  });
}

namespace {

template <class Kind, class Edit>
Block rewrite_each(const Block& block, const Edit& edit) {
  return rewrite_nodes(block, [&](const Node& node) -> std::vector<Node> {
    if (node.as<Kind>() == nullptr) {
      return {node};
    }
    Kind edited = *node.as<Kind>();
    edit(edited);
    return {Node(std::move(edited), node.location())};
  });
}

} // namespace

Block rewrite_writes(const Block& block, const std::function<void(Write&)>& edit) {
  return rewrite_each<Tasklet>(
      block, [&](Tasklet& tasklet) { std::ranges::for_each(tasklet.writes, edit); });
}

bool any_loop(const Block& block, const std::function<bool(const Loop&)>& predicate) {
  return any_node(block, [&](const Node& node) {
    return node.as<Loop>() != nullptr && predicate(*node.as<Loop>());
  });
}

Block rewrite_loops(const Block& block, const std::function<void(Loop&)>& edit) {
  return rewrite_each<Loop>(block, edit);
}

Block with_fresh_names(const Block& block, Names& names) {
  std::map<std::string, std::string, std::less<>> fresh;
  for (const std::string& name : declared_names(block)) {
    fresh.emplace(name, names.fresh(name));
  }
  return rename(block, fresh);
}

bool is_scalar(const Container& container) {
  return container.shape.empty() && container.storage != Storage::Stream;
}

bool is_contended(const Write& write) {
  return write.wcr && write.wcr->contended;
}

std::optional<double> constant_bytes(const Container& container) {
  double total = bytes(container.type);
  for (const Expr& extent : container.shape) {
    if (extent.op() != Op::Constant) {
      return std::nullopt;
    }
    total *= extent.value().real();
  }
  return total;
}

bool fits_in(const Container& container, std::int64_t bytes) {
  const std::optional<double> size = constant_bytes(container);
  return size && *size <= static_cast<double>(bytes);
}

bool is_element(const Expr& expr) {
  return expr.op() == Op::Memlet && !expr.operands().empty();
}

Field field_of(const Expr& memlet) {
  Linear form = linear(memlet[0]);
  const std::int64_t offset = std::exchange(form.offset, 0);
  return {memlet.with_operands({to_expr(form)}), offset};
}

bool is_in_a_panel(const Expr& memlet) {
  return memlet.operands().size() > 2 && memlet[0].op() == Op::FloorDiv;
}

bool runs_along_row(const Expr& memlet, const Container& array, const Loop& loop) {
  const std::vector<Expr>& indices = memlet.operands();
  const auto is_fixed = [&](const Expr& index) { return !mentions(index, loop.index); };
  return is_element(memlet) && array.layout == Layout{} && array.storage == Storage::Automatic &&
         has_pure_indices(memlet) && std::all_of(indices.begin(), indices.end() - 1, is_fixed) &&
         stride_of(indices.back(), loop.index) == Expr(1);
}

Expr exists(const Expr& memlet, const Container& container) {
  Expr inside = boolean(true);
  for (std::size_t axis = 0; axis < container.shape.size(); ++axis) {
    inside = both(inside, in_range(memlet[axis], container.shape[axis]));
  }
  return inside;
}

bool is_in_range(const Context& context, const Expr& memlet) {
  const Expr inside = exists(memlet, context.container(memlet.name()));
  return inside.is_pure() && prove(context, inside);
}

} // namespace weir::codegen
