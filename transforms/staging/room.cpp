#include "transforms/staging/room.hpp"

#include "ir/shared_memory.hpp"
#include "transforms/arguments.hpp"
#include "transforms/loops/nest.hpp"

#include <algorithm>

namespace weir::transforms {
namespace {

constexpr std::int64_t most_register_elements = 4096;
/// The registers of all the threads of a GPU's block.
constexpr std::int64_t block_register_bytes = std::int64_t{256} << 10;
constexpr std::int64_t most_stack_bytes = std::int64_t{1} << 20;

void require_at_most(const ir::Container& buffer, std::int64_t most, std::string_view place) {
  std::int64_t elements = 1;
  for (const ir::Expr& extent : buffer.shape) {
    const std::optional<std::int64_t> fixed = extent.as_integer();
    if (!fixed) {
      refuse("{} has an extent of {}, and {} can hold only a constant shape; tile its loops first",
             buffer.name, ir::to_string(extent), place);
    }
    elements *= std::min(*fixed, most + 1);
    if (elements > most) {
      refuse("{} passes the limit of {} elements for {}", buffer.name, most, place);
    }
  }
}

} // namespace

void require_room(const ir::Container& buffer, const ir::Cursor& at) {
  const std::int64_t element = ir::bytes(buffer.type);
  if (buffer.storage == ir::Storage::Stack) {
    require_at_most(buffer, most_stack_bytes / element, "the stack");
  } else if (ir::is_shared(buffer.storage)) {
    require_at_most(buffer, ir::Gpu::shared_bytes / element, "shared memory");
  } else if (buffer.storage == ir::Storage::Register) {
    if (!is_placed_within(at, ir::Placement::Thread) &&
        is_placed_within(at, ir::Placement::Block)) {
      require_at_most(buffer, block_register_bytes / element, "a block's registers");
    } else {
      require_at_most(buffer, most_register_elements, "registers");
    }
  }
}

} // namespace weir::transforms
