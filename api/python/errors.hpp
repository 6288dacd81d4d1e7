// Weir's faults as Python's exceptions.
#pragma once

#include "api/python/python.hpp"
#include "weir/weir.h"

namespace weir::python {

/// Adds `Error`, and has nanobind raise it.
void define_errors(nb::module_& module);

/// Makes the exception that is being handled Python's current one.
void raise_current() noexcept;

/// Throws, and frees, what a function of the C interface returned.
void check(weir_status* status);

} // namespace weir::python
