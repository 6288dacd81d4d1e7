// A buffer that is the box around a footprint.
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/staging/staging.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::transforms {
namespace {

using ir::Expr;
using Box = std::vector<ir::Interval>;

/// Where the buffer lies in the container.
struct Window {
  Box box;
  std::vector<std::size_t> kept{}; // the container's dimensions that the buffer has
};

bool reads_data(std::span<const ir::Access> accesses, std::size_t dimension) {
  return std::ranges::any_of(
      accesses, [&](const ir::Access& access) { return !access.memlet[dimension].is_pure(); });
}

Box box_around(const Site& site, std::span<const ir::Access> accesses) {
  Box box = ir::footprint(site.context, accesses).box;
  for (std::size_t dimension = 0; dimension < box.size(); ++dimension) {
    // An index that fails its check runs on as 0, wherever the others lie.
    if (reads_data(accesses, dimension)) {
      box[dimension] = {0, site.original.shape[dimension]};
    }
  }
  return box;
}

/// The box around nothing may lie anywhere, so a part's box need not lie within the whole's.
Box within(const ir::Context& context, Box part, const Box& whole) {
  for (std::size_t dimension = 0; dimension < part.size(); ++dimension) {
    auto& [begin, end] = part[dimension];
    begin = ir::simplify(context, ir::maximum(begin, whole[dimension].begin));
    end = ir::simplify(context, ir::minimum(end, whole[dimension].end));
  }
  return part;
}

Expr buffered(const Site& site, const Window& window, const Expr& original) {
  std::vector<Expr> indices;
  indices.reserve(window.kept.size());
  for (const std::size_t dimension : window.kept) {
    indices.push_back(ir::simplify(original[dimension] - window.box[dimension].begin));
  }
  return ir::memlet(site.buffer, original.type(), std::move(indices), original.location());
}

Transfer transfer_of(const Site& site, const Window& window, const Box& box) {
  Transfer transfer;
  std::vector<Expr> indices;
  Expr guard = ir::boolean(true);
  for (const auto& [begin, end] : box) {
    if (std::ranges::count(window.kept, indices.size()) == 0) {
      guard = ir::both(guard, ir::simplify(ir::lt(begin, end)));
      indices.push_back(begin);
    } else {
      const std::string index = fmt::format("axis {}", indices.size()); // no program has this name
      transfer.axes.push_back({{index, begin, end}, transfer.axes.size()});
      indices.push_back(ir::symbol(index));
    }
  }
  const Expr original = ir::memlet(site.original.name, site.original.type, std::move(indices));
  transfer.elements = {
      {original, buffered(site, window, original), ir::simplify(site.context, guard)}};
  return transfer;
}

} // namespace

Staging stage_box(const Site& site) {
  Staging staging{.replaced = ir::accesses(site.context, site.nodes.nodes, site.original.name)};
  Window window{box_around(site, staging.replaced)};
  std::vector<Extent> extents;
  for (std::size_t dimension = 0; dimension < window.box.size(); ++dimension) {
    const Expr exact = ir::simplify(window.box[dimension].end - window.box[dimension].begin);
    const std::optional<std::int64_t> most = most_of(site.context, exact);
    if (most != 1 || reads_data(staging.replaced, dimension)) {
      window.kept.push_back(dimension);
      extents.push_back({exact, most});
    }
  }
  staging.shape = padded_shape(site.context, extents);
  staging.nodes = ir::rewrite_memlets(site.nodes, site.original.name, [&](const Expr& memlet) {
    return buffered(site, window, memlet);
  });
  staging.all = transfer_of(site, window, window.box);
  const std::vector<ir::Access> writes = writes_among(staging.replaced);
  if (writes.size() == staging.replaced.size()) {
    staging.written = staging.all;
  } else if (!writes.empty()) {
    staging.written =
        transfer_of(site, window, within(site.context, box_around(site, writes), window.box));
  }
  return staging;
}

} // namespace weir::transforms
