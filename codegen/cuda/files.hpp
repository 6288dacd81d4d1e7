// A module for a GPU as whole files, but for the entry points, which follow the host's code.
//
// The host's code defines what `cpp::functions_text` does. Its workspace has a `device`, whose
// `calls` or `stream` an entry point sets.
#pragma once

#include "codegen/cpp/listing.hpp"
#include "codegen/loop/loop_ir.hpp"
#include "ir/machine.hpp"

namespace weir::codegen::cuda {

/// Kernels and host code together, on the platform's runtime.
cpp::Listing standalone_text(const loop::Module& module, const ir::Gpu& gpu);

std::string hosted_device_text(const loop::Module& module, const ir::Gpu& gpu);
std::string hosted_host_text(const loop::Module& module);

} // namespace weir::codegen::cuda
