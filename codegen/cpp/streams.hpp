// What generated C++ defines for streams.
#pragma once

#include "codegen/cpp/helpers.hpp"

namespace weir::codegen::cpp {

/// `Stream<T>`, with `open_stream`, `append` and `take`. They follow the workspace's `reserve`.
void include_streams(Helpers& helpers);

/// The function for a loop::Compress, which returns the number of lanes that it stored.
std::string compress(Helpers& helpers, loop::Type type);

} // namespace weir::codegen::cpp
