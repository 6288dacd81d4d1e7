#include "runtime/network.hpp"

#include "ir/diagnostic.hpp"
#include "runtime/host.hpp"

namespace weir::runtime {
namespace {

#ifdef WEIR_HAS_MPI
constexpr bool has_mpi = true;
#else
constexpr bool has_mpi = false;
#endif

template <class Function>
Function* entry(const char* symbol) {
  if (!has_mpi) {
    throw ir::InputError("Weir was built without MPI");
  }
  return reinterpret_cast<Function*>(plugin_symbol("libweir_mpi.so", symbol));
}

void refuse(const std::string& text) {
  throw ir::InputError(text);
}

} // namespace

std::unique_ptr<Network> open_network(int communicator) {
  std::unique_ptr<Network> network;
  entry<decltype(plugins::weir_plugin_open_network)>("weir_plugin_open_network")(communicator,
                                                                                 refuse, network);
  return network;
}

std::string describe_mpi() {
  std::string text;
  entry<decltype(plugins::weir_plugin_describe_mpi)>("weir_plugin_describe_mpi")(text);
  return text;
}

} // namespace weir::runtime
