// Lets the streams of a GPU grow, although no kernel can allocate.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// A push past a stream's capacity is only counted. Nothing can tell until a Consume, so the host
/// looks there, grows the stream, and starts again from where no stream was in use. It saves only
/// what had a value by then, and may be written before such a Consume.
///
///     s = stream()                 saved = H
///     for i in map[0:N]:           while True:
///         H[i] += 1                    s = stream()
///         s.push(i)          ->        for i in map[0:N]: H[i] += 1; s.push(i)
///     s.drain(out)                     if not tally(): s.drain(out); break
///                                      H = saved
///
/// A fault found at a tally stands, since no value has yet been missed. Every Consume of the block
/// must run once.
ir::Block in_attempts(const ir::Block& block, const ir::Context& context, Names& names);

} // namespace weir::codegen::gpu
