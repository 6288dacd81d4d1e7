#include "transforms/steps/double_buffer.hpp"

#include "ir/analysis/prefetchable.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

namespace weir::transforms {
namespace {

ir::Program run(const ir::Program& program, const Call& call) {
  Local local = require_local(program, Arguments(call, {"buffer"}).name("buffer"));
  const std::string& name = local.container.name;
  if (local.container.storage == ir::Storage::DoubleShared) {
    refuse("{} is double-buffered already", name);
  }
  if (local.container.storage != ir::Storage::Shared) {
    refuse("{} is not in shared memory; make it with LocalStorage(..., storage=shared)", name);
  }
  const std::optional<ir::Cursor> owner = local.scope.parent();
  if (!owner || owner->node().as<ir::Loop>() == nullptr) {
    refuse("{} is not declared in the body of a loop", name);
  }
  const auto fill = ir::prefetchable_fill(loop_at(*owner), name);
  if (const auto* obstacle = std::get_if<std::string>(&fill)) {
    refuse("{}", *obstacle);
  }
  local.container.storage = ir::Storage::DoubleShared;
  return redeclare(local);
}

Schedule candidates(const ir::Program& program) {
  Schedule calls;
  for (const ir::Container& local : all_locals(program)) {
    if (local.storage == ir::Storage::Shared) {
      calls.push_back({"DoubleBuffer", {local.name}});
    }
  }
  return calls;
}

} // namespace

const Step double_buffer{"DoubleBuffer", "DoubleBuffer(BUFFER)",
                         "Fills a shared buffer for the next iteration while this one reads it.",
                         run, candidates};

} // namespace weir::transforms
