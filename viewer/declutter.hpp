// Makes the dataflow of one scope readable, and quick to lay out.
#pragma once

#include "viewer/diagram.hpp"

namespace weir::viewer {

/// - A long run of tasklets, such as a butterfly, becomes one tasklet.
/// - Memlets with the same ends become one arrow.
/// - Work that must follow other work, though no data flows between them, gets an Order arrow.
/// - In a tangle, a reader that is far from its data gets an access node of its own.
void declutter(Diagram& diagram);

} // namespace weir::viewer
