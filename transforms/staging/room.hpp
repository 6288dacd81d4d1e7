// Whether a buffer fits the storage that was chosen for it. Every failure is a Refusal.
#pragma once

#include "ir/cursor.hpp"

namespace weir::transforms {

/// For a buffer that the body of the loop `at` is to declare.
void require_room(const ir::Container& buffer, const ir::Cursor& at);

} // namespace weir::transforms
