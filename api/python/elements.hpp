// Element types, arrays and numbers, between Weir, NumPy and DLPack.
#pragma once

#include "api/python/python.hpp"
#include "driver/view.hpp"

#include <optional>

namespace weir::python {

/// None for a type that Weir lacks.
std::optional<ir::Type> type_of(const PyArray_Descr& dtype);
std::optional<ir::Type> type_of(nb::dlpack::dtype dtype);

nb::object dtype_of(ir::Type type);
nb::dlpack::dtype dlpack_type(ir::Type type);

/// As `np.empty`, but a lack of memory is an InputError that calls the array `name`.
nb::object new_array(ir::Type type, driver::Extents shape, std::string_view name);
inline void* data_of(nb::handle array) {
  return PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.ptr()));
}

nb::object numpy_scalar(ir::Type type, void* element);
nb::object python_scalar(const ir::Scalar& value);
nb::tuple tuple_of(driver::Extents extents);

} // namespace weir::python
