#include "runtime/module.hpp"

#include "ir/diagnostic.hpp"

namespace weir::runtime {

void* Module::symbol(const std::string& name) const {
  void* address = lookup_(name);
  ir::ensure(address != nullptr, "the compiled code has no symbol '" + name + "'");
  return address;
}

} // namespace weir::runtime
