#define WEIR_OWNS_NUMPY_TABLE
#include "api/python/bindings.hpp"
#include "api/python/errors.hpp"

NB_MODULE(_core, module) {
  using namespace weir::python;
  if (PyArray_ImportNumPyAPI() < 0) {
    throw nb::python_error();
  }
  nb::set_leak_warnings(false); // Python need not free a module's programs when it ends
  module.attr("version") = WEIR_VERSION;
  define_errors(module);
  define_compiler(module);
  define_workload(module);
  define_dispatcher(module);
  define_device_array(module);
  define_fft(module);
  define_mpi(module);
}
