// Settles which loops of a graph become kernels, and how many threads each nest has.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen::gpu {

/// The threads of a block, where nothing says otherwise.
inline constexpr int usual_threads = 256;

/// An array this small is a thread's own unasked.
inline constexpr std::int64_t private_bytes_unasked = 512;

/// Afterwards no width is left to the target, no placement is Default, and a kernel is one of
/// - a nest of Parallel loops, with only Sequential ones inside;
/// - a nest of Block loops. Nests of Thread loops may stand anywhere inside it, but not inside each
///   other, and each of those loops has its number of threads.
///
/// The shapes of a kernel's arrays are known outside it, and so are the `most_trips` of its nest. A
/// map for which the shapes cannot be stays on the host.
ir::Block place_kernels(const ir::Block& block, const ir::Context& context, Names& names);

bool is_kernel(const ir::Node& node);
bool is_thread_nest(const ir::Node& node);

/// The body as a nest of one thread, and as a kernel of one block.
ir::Node in_one_thread(ir::Block body, Names& names);
ir::Node in_one_block(ir::Block body, Names& names);

/// Those of the largest nest.
int threads_in(const ir::Block& block);

} // namespace weir::codegen::gpu
