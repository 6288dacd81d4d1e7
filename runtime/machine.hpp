// The CPUs that Weir knows, and the one that it runs on.
#pragma once

#include "ir/machine.hpp"

#include <string_view>

namespace weir::runtime {

/// Takes "native", an instruction set ("x86-64", "x86-64-v2" to "-v4", "aarch64"), or a CPU's
/// name such as "znver3", which stands for its instruction set and its caches. Throws InputError
/// for anything else.
ir::Machine describe_machine(std::string_view arch = "native");

/// Throws InputError unless this host has the machine's instructions.
void require_runnable(const ir::Machine& machine);

} // namespace weir::runtime
