#include "transforms/steps/shrink.hpp"

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/prove.hpp"
#include "ir/simplify.hpp"
#include "ir/traverse.hpp"
#include "transforms/arguments.hpp"
#include "transforms/motion/lifetime.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

/// What is kept of one dimension.
struct Window {
  std::size_t dimension;
  ir::Expr offset;
  ir::Expr extent;
};

/// Whether all accesses have one index in this dimension, which none of `inner_names` changes.
bool is_fixed(const std::vector<ir::Access>& accesses, std::size_t dimension,
              const std::vector<std::string>& inner_names) {
  const ir::Expr& index = accesses[0].memlet[dimension];
  return index.is_pure() &&
         std::ranges::all_of(
             accesses,
             [&](const ir::Access& access) { return access.memlet[dimension] == index; }) &&
         !ir::mentions_any(index, inner_names);
}

/// The dimensions that stay, each cut down where a constant bounds the part in use.
std::vector<Window> windows_of(const Lifetime& lifetime, const ir::Block& block) {
  const std::vector<ir::Access> accesses = lifetime.run.accesses(lifetime.name());
  const std::vector<std::string> inner_names = ir::declared_names(block);
  const ir::Context context = lifetime.run.first.context();
  std::optional<ir::Footprint> footprint;
  std::vector<Window> windows;
  for (std::size_t dimension = 0; dimension < lifetime.container.shape.size(); ++dimension) {
    if (is_fixed(accesses, dimension, inner_names)) {
      continue;
    }
    if (!footprint) {
      footprint = ir::footprint(context, accesses);
    }
    const ir::Interval& used = footprint->box[dimension];
    const ir::Expr& whole = lifetime.container.shape[dimension];
    const std::optional<std::int64_t> most = ir::constant_maximum(context, used.end - used.begin);
    const bool is_affine = std::ranges::all_of(
        accesses, [&](const ir::Access& access) { return access.memlet[dimension].is_pure(); });
    if (is_affine && most && *most > 0 && !ir::prove(context, ir::le(whole, *most))) {
      windows.push_back({dimension, used.begin, *most});
    } else {
      windows.push_back({dimension, 0, whole});
    }
  }
  return windows;
}

ir::Container shrunk(ir::Container container, const std::vector<Window>& windows) {
  if (windows.size() != container.shape.size()) {
    container.layout = windows.empty() ? ir::Layout{} : ir::Layout{container.layout.complex};
  }
  container.shape.clear();
  std::ranges::transform(windows, std::back_inserter(container.shape), &Window::extent);
  if (windows.empty()) {
    container.storage = ir::Storage::Automatic;
  }
  return container;
}

ir::Program run(const ir::Program& program, const Call& call) {
  const Lifetime lifetime = lifetime_of(program, Arguments(call, {"temporary"}).name("temporary"));
  ir::Block block{{lifetime.run.nodes().begin(), lifetime.run.nodes().end()}};
  const std::vector<Window> windows = windows_of(lifetime, block);
  const ir::Container container = shrunk(lifetime.container, windows);
  if (lifetime.is_declared_there && container.shape == lifetime.container.shape) {
    refuse("{} is already as small and as local as its uses allow", lifetime.name());
  }
  block = ir::rewrite_memlets(block, lifetime.name(), [&](const ir::Expr& memlet) {
    std::vector<ir::Expr> indices;
    indices.reserve(windows.size());
    for (const Window& window : windows) {
      indices.push_back(ir::simplify(memlet[window.dimension] - window.offset));
    }
    return ir::memlet(memlet.name(), memlet.type(), std::move(indices), memlet.location());
  });
  block.locals = {container};
  return splice(lifetime.run, std::move(block), lifetime.name());
}

Schedule candidates(const ir::Program& program) {
  return for_each_temporary(program, "Shrink");
}

} // namespace

const Step shrink{
    "Shrink", "Shrink(TEMPORARY)",
    "Declares a temporary in the innermost scope that uses it, at the size needed there.", run,
    candidates};

} // namespace weir::transforms
