// Python, nanobind and NumPy's C interface, for every file of the extension.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

// One table of NumPy's functions serves all files. module.cpp owns and fills it.
#define PY_ARRAY_UNIQUE_SYMBOL weir_numpy_table
#ifndef WEIR_OWNS_NUMPY_TABLE
#define NO_IMPORT_ARRAY
#endif
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <span>

namespace weir::python {

namespace nb = nanobind;

/// The arguments of a call as Python passes them: those with keywords come last.
struct Call {
  std::span<PyObject* const> arguments;
  /// A tuple of strings, or null.
  nb::handle keywords{};
};

/// Takes what a function of the C interface returned, and throws the error if that is null.
inline nb::object checked(PyObject* fresh) {
  if (fresh == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(fresh);
}

} // namespace weir::python
