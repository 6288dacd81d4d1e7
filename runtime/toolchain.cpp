#include "runtime/toolchain.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"
#include "runtime/jit.hpp"
#include "runtime/network.hpp"
#include "runtime/openmp.hpp"
#include "runtime/system_compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::runtime {
namespace {

Tool look_for(std::string (*describe)()) {
  try {
    return {true, describe()};
  } catch (const ir::InputError& error) {
    return {false, error.message()};
  }
}

} // namespace

Toolchain describe_toolchain() {
  Toolchain tools;
  const std::optional<std::string> no_jit = jit::why_unusable();
  tools.jit = {!no_jit, no_jit.value_or(jit::name())};
  tools.system_compiler =
      look_for([] { return fmt::to_string(fmt::join(system_compiler::command(), " ")); });
  tools.openmp = look_for(
      [] { return openmp().library.empty() ? "the program's own" : openmp().library.string(); });
  tools.mpi = look_for(describe_mpi);
  tools.threads = tools.openmp.found ? thread_count() : 1;
  return tools;
}

} // namespace weir::runtime
