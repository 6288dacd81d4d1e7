// Users' names as identifiers of C and C++.
#pragma once

#include "codegen/passes/support.hpp"
#include "ir/machine.hpp"

namespace weir::codegen {

/// Hands out distinct identifiers that are as near as they can be to the names asked for.
class Identifiers {
public:
  std::string fresh(std::string_view name);

private:
  Names taken_;
};

/// The name itself, or with the prefix `weir_` if C, C++ or their libraries reserve it, or CUDA or
/// HIP do and the machine has a GPU. That goes for the names made from it too, and is the same on
/// every host. Throws InputError if it is no identifier at all.
std::string exported_name(const std::string& name, const ir::Machine& machine);

} // namespace weir::codegen
