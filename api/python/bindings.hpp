// The parts of the extension module. weir/_core.pyi describes what each adds.
#pragma once

#include "api/python/python.hpp"

namespace weir::python {

void define_compiler(nb::module_& module);
void define_workload(nb::module_& module);
void define_dispatcher(nb::module_& module);
void define_device_array(nb::module_& module);
void define_fft(nb::module_& module);
void define_mpi(nb::module_& module);

} // namespace weir::python
