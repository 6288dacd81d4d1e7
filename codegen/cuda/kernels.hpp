// The kernels of a module as CUDA or HIP.
#pragma once

#include "codegen/cpp/listing.hpp"
#include "codegen/loop/loop_ir.hpp"
#include "ir/machine.hpp"

namespace weir::codegen::cuda {

/// The kernels, each declared after `linkage`, and their helpers. The text needs the types and
/// `Status`.
cpp::Listing kernels_text(const loop::Module& module, const ir::Gpu& gpu, std::string_view linkage);

} // namespace weir::codegen::cuda
