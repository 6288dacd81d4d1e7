#include "transforms/staging/staging.hpp"

#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;

/// One tasklet for each run of elements that have the same guard.
ir::Block tasklets(std::span<const Element> elements, const ir::Location& where,
                   const std::function<ir::Write(const Element&)>& write) {
  ir::Block block;
  for (auto next = elements.begin(); next != elements.end();) {
    const Expr guard = next->guard;
    ir::Tasklet tasklet;
    for (; next != elements.end() && next->guard == guard; ++next) {
      tasklet.writes.push_back(write(*next));
    }
    const ir::Node node(std::move(tasklet), where);
    block.nodes.push_back(
        guard == ir::boolean(true) ? node : ir::Node(ir::If{guard, {.nodes = {node}}}, where));
  }
  return block;
}

ir::Block map_nest(const Site& site, const Transfer& transfer, std::string_view prefix,
                   const std::function<ir::Write(const Element&)>& write) {
  std::vector<ir::Loop> loops;
  std::map<std::string, std::string, std::less<>> names;
  for (const auto& [loop, dimension] : transfer.axes) {
    names[loop.index] =
        ir::fresh_name(site.context.program(), fmt::format("{}_{}", prefix, dimension));
    loops.push_back({.index = loop.index,
                     .begin = loop.begin,
                     .end = loop.end,
                     .step = loop.step,
                     .is_map = true,
                     .joined = !loops.empty()});
  }
  const ir::Location& where = site.nodes.nodes.front().location();
  return ir::rename(ir::nest(std::move(loops), tasklets(transfer.elements, where, write), where),
                    names);
}

} // namespace

std::optional<std::int64_t> most_of(const ir::Context& context, const Expr& extent) {
  const std::optional<std::int64_t> evident = ir::evident_maximum(extent);
  return evident ? evident : ir::constant_maximum(context, extent);
}

std::vector<Expr> padded_shape(const ir::Context& context, const std::vector<Extent>& extents) {
  constexpr double most_padded_elements = 1 << 24;
  double elements = 1;
  for (const Extent& extent : extents) {
    elements *= static_cast<double>(extent.most.value_or(1));
  }
  std::vector<Expr> shape;
  for (const auto& [exact, most] : extents) {
    const bool padded = most && elements <= most_padded_elements;
    shape.push_back(padded ? std::max<std::int64_t>(*most, 1)
                           : ir::simplify(context, ir::maximum(exact, 0)));
  }
  return shape;
}

std::vector<ir::Access> writes_among(std::vector<ir::Access> accesses) {
  std::erase_if(accesses, [](const ir::Access& access) { return access.write == nullptr; });
  return accesses;
}

ir::Block copy_in(const Site& site, const Transfer& transfer, std::string_view prefix) {
  return map_nest(site, transfer, prefix, [](const Element& element) {
    return ir::Write{element.buffered, element.original};
  });
}

ir::Block copy_out(const Site& site, const Transfer& transfer, const std::optional<ir::Wcr>& wcr,
                   std::string_view prefix) {
  return map_nest(site, transfer, prefix, [&](const Element& element) {
    return ir::Write{element.original, element.buffered, wcr};
  });
}

ir::Block fill(const Site& site, const Staging& staging, const Expr& value,
               std::string_view prefix) {
  Transfer whole = staging.all;
  std::ranges::sort(whole.axes, {}, &Axis::dimension);
  for (auto& [loop, dimension] : whole.axes) {
    loop = {.index = loop.index, .begin = 0, .end = staging.shape[dimension]};
  }
  for (Element& element : whole.elements) {
    std::vector<Expr> indices = element.buffered.operands();
    for (const auto& [loop, dimension] : whole.axes) {
      indices[dimension] = ir::symbol(loop.index);
    }
    element.buffered = element.buffered.with_operands(std::move(indices));
    element.guard = ir::boolean(true);
  }
  return map_nest(site, whole, prefix,
                  [&](const Element& element) { return ir::Write{element.buffered, value}; });
}

} // namespace weir::transforms
