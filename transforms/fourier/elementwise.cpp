#include "transforms/fourier/elementwise.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/dft.hpp"
#include "ir/traverse.hpp"
#include "transforms/motion/faults.hpp"

#include <algorithm>

namespace weir::transforms::fourier {
namespace {

using ir::Expr;

constexpr std::size_t most_tasklets = 8;

/// The output that certainly stores this very element.
Output* store_of(Outputs& outputs, const Expr& memlet, const ir::Context& context) {
  const auto found = std::ranges::find_if(outputs, [&](const Output& output) {
    return output.write.target == memlet && !output.write.wcr &&
           (output.guard == ir::boolean(true) || ir::prove(context, output.guard));
  });
  return found == outputs.end() ? nullptr : &*found;
}

bool writes_container(const Outputs& outputs, const std::string& name) {
  return std::ranges::any_of(
      outputs, [&](const Output& output) { return output.write.target.name() == name; });
}

/// The expression as it is after the outputs, in terms of what was there before them.
std::optional<Expr> after(Outputs& outputs, const Expr& expr, const ir::Context& context) {
  bool is_known = true;
  Expr result = ir::rewrite(expr, [&](const Expr& part) {
    if (part.op() != ir::Op::Memlet || !writes_container(outputs, part.name())) {
      return part;
    }
    const Output* store = store_of(outputs, part, context);
    is_known = is_known && store != nullptr;
    return store != nullptr ? store->write.value : part;
  });
  return is_known && result.size() <= largest_formula ? std::optional(result) : std::nullopt;
}

/// The first tasklet of a perfect nest of maps and of branches that have no `else`.
std::optional<ir::Cursor> first_tasklet(const ir::Cursor& cursor) {
  const ir::Node& node = cursor.node();
  if (node.as<ir::Tasklet>() != nullptr) {
    return cursor;
  }
  const auto* loop = node.as<ir::Loop>();
  const auto* branch = node.as<ir::If>();
  const bool is_wrapper = (loop != nullptr && loop->is_map) ||
                          (branch != nullptr && branch->otherwise.nodes.empty()) ||
                          (node.as<ir::Library>() != nullptr && !ir::is_dft(node));
  if (!is_wrapper) {
    return std::nullopt;
  }
  const auto& [nodes, locals] = *ir::blocks(node).front();
  const auto is_tasklet = [](const ir::Node& inner) { return inner.as<ir::Tasklet>() != nullptr; };
  const auto is_scalar = [](const ir::Container& local) { return local.shape.empty(); };
  const bool is_body = !nodes.empty() && nodes.size() <= most_tasklets &&
                       std::ranges::all_of(nodes, is_tasklet) &&
                       std::ranges::all_of(locals, is_scalar);
  return is_body || (nodes.size() == 1 && locals.empty()) ? first_tasklet(cursor.child())
                                                          : std::nullopt;
}

std::optional<std::vector<ir::Write>> writes_of(const ir::Block& body, const ir::Context& context) {
  std::optional<Outputs> outputs = Outputs{};
  for (const ir::Node& node : body.nodes) {
    outputs = followed_by(*outputs, node.as<ir::Tasklet>()->writes, ir::boolean(true), context);
    if (!outputs) {
      return std::nullopt;
    }
  }
  std::vector<std::string> scalars;
  std::ranges::transform(body.locals, std::back_inserter(scalars), &ir::Container::name);
  std::vector<ir::Write> writes;
  for (const auto& [write, guard] : *outputs) {
    if (ir::mentions_any(write.value, scalars)) {
      return std::nullopt;
    }
    if (!ir::mentions_any(write.target, scalars)) {
      writes.push_back(write);
    }
  }
  return writes;
}

} // namespace

std::optional<Outputs> followed_by(Outputs earlier, std::vector<ir::Write> later, const Expr& guard,
                                   const ir::Context& context) {
  const ir::Context guarded = context.assuming(guard);
  for (ir::Write& write : later) {
    const std::optional<Expr> value = after(earlier, write.value, guarded);
    if (!value || !ir::has_pure_indices(write.target)) {
      return std::nullopt;
    }
    write.value = *value;
  }
  for (const ir::Write& write : later) {
    Output* store = store_of(earlier, write.target, guarded);
    if (store == nullptr) {
      earlier.push_back({write, guard});
      continue;
    }
    Expr& value = store->write.value;
    value =
        ir::select(guard, write.wcr ? write.wcr->combine(value, write.value) : write.value, value);
  }
  return earlier;
}

std::optional<Elementwise> as_elementwise(const ir::Cursor& nest) {
  const std::optional<ir::Cursor> tasklet = first_tasklet(nest);
  if (!tasklet || may_fault(nest.node())) {
    return std::nullopt;
  }
  const bool is_bare = tasklet->depth() == nest.depth();
  auto writes =
      writes_of(is_bare ? ir::Block{{nest.node()}} : tasklet->block(), tasklet->context());
  return writes ? std::optional(Elementwise{nest, *tasklet, *std::move(writes)}) : std::nullopt;
}

ir::Write map_write(const ir::Write& write, const std::function<Expr(const Expr&)>& rule) {
  return {rule(write.target), rule(write.value), write.wcr};
}

Expr replace(const Expr& expr, const Expr& part, const Expr& image) {
  return ir::rewrite(expr, [&](const Expr& each) { return each == part ? image : each; });
}

} // namespace weir::transforms::fourier
