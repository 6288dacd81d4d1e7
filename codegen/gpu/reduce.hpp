// Keeps contended updates out of memory for as long as their target stays the same.
#pragma once

#include "codegen/gpu/storage.hpp"

namespace weir::codegen::gpu {

/// Around a loop in which a target does not vary, each thread accumulates its updates privately.
/// Then neighbours that share the target combine theirs: by shuffles within a warp, through shared
/// memory between warps, and at last with one atomic.
class Reducer {
public:
  /// The updates of the containers in `prompt` stay where they are.
  Reducer(Launch launch, int warp, std::set<std::string> prompt, Names& names)
      : launch_(std::move(launch)), warp_(warp), prompt_(std::move(prompt)), names_(&names) {}

  /// A run of code, and what must come before and after it.
  struct Hoisted {
    ir::Block before;
    ir::Block body;
    ir::Block after;
  };

  /// For the targets that vary nowhere in a block's code, nor with the symbols in `varying`.
  Hoisted hoist(const ir::Block& block, std::vector<std::string> varying) const;
  /// For all others, each around the outermost loop that allows it.
  ir::Block reduce(const ir::Block& block) const { return reduce(block, false); }

private:
  enum class Place : std::uint8_t { InPhase, AroundPhase, AroundPhases };

  ir::Block reduce(const ir::Block& block, bool is_in_phase) const;
  Hoisted hoist(const ir::Block& block, const std::vector<std::string>& varying, Place place) const;

  Launch launch_;
  int warp_;
  std::set<std::string> prompt_;
  Names* names_;
};

} // namespace weir::codegen::gpu
