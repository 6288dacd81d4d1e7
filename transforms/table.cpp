// The one table of steps. Each is defined in steps/, as `extern const Step its_name;`.
#include "transforms/step.hpp"
#include "transforms/steps/complex_layout.hpp"
#include "transforms/steps/compute_at.hpp"
#include "transforms/steps/dft.hpp"
#include "transforms/steps/double_buffer.hpp"
#include "transforms/steps/expand.hpp"
#include "transforms/steps/fold_accumulator.hpp"
#include "transforms/steps/fold_fill.hpp"
#include "transforms/steps/hoist_sum.hpp"
#include "transforms/steps/inline.hpp"
#include "transforms/steps/layout.hpp"
#include "transforms/steps/local_storage.hpp"
#include "transforms/steps/loop_to_map.hpp"
#include "transforms/steps/map_collapse.hpp"
#include "transforms/steps/map_fission.hpp"
#include "transforms/steps/map_fusion.hpp"
#include "transforms/steps/map_interchange.hpp"
#include "transforms/steps/map_reduce_fusion.hpp"
#include "transforms/steps/map_tiling.hpp"
#include "transforms/steps/mirror.hpp"
#include "transforms/steps/parallelize.hpp"
#include "transforms/steps/precompute.hpp"
#include "transforms/steps/promote_transient.hpp"
#include "transforms/steps/remove_copy.hpp"
#include "transforms/steps/remove_dead_stores.hpp"
#include "transforms/steps/shrink.hpp"
#include "transforms/steps/specialize.hpp"
#include "transforms/steps/time_tiling.hpp"
#include "transforms/steps/unroll.hpp"
#include "transforms/steps/vectorize.hpp"

namespace weir::transforms {

std::span<const Step> steps() {
  static const std::vector<Step> table{
      // Fusion and clean-ups.
      map_reduce_fusion,
      map_fusion,
      map_fission,
      inline_temporary,
      compute_at,
      precompute,
      hoist_sum,
      mirror,
      expand,
      derive_dft,
      shrink,
      remove_copy,
      remove_dead_stores,
      fold_accumulator,
      fold_fill,

      // Loops.
      map_tiling,
      time_tiling,
      map_interchange,
      vectorize,
      unroll,
      parallelize,
      map_collapse,
      loop_to_map,
      specialize,

      // Storage.
      local_storage,
      double_buffer,
      complex_layout,
      layout,
      promote_transient,
  };
  return table;
}

} // namespace weir::transforms
