#include "api/python/elements.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weir::python {
namespace {

using ir::Type;
using Code = nb::dlpack::dtype_code;

static_assert(std::is_same_v<npy_intp, std::int64_t>);

struct Row {
  Type type;
  int numpy;
  Code dlpack;
};

/// In the order of ir::Type, and then NumPy's twins of the 64-bit integers.
constexpr auto rows = std::to_array<Row>({
    {Type::Bool, NPY_BOOL, Code::Bool},
    {Type::Int8, NPY_INT8, Code::Int},
    {Type::Int16, NPY_INT16, Code::Int},
    {Type::Int32, NPY_INT32, Code::Int},
    {Type::Int64, NPY_INT64, Code::Int},
    {Type::UInt8, NPY_UINT8, Code::UInt},
    {Type::UInt16, NPY_UINT16, Code::UInt},
    {Type::UInt32, NPY_UINT32, Code::UInt},
    {Type::UInt64, NPY_UINT64, Code::UInt},
    {Type::Float32, NPY_FLOAT32, Code::Float},
    {Type::Float64, NPY_FLOAT64, Code::Float},
    {Type::Complex64, NPY_COMPLEX64, Code::Complex},
    {Type::Complex128, NPY_COMPLEX128, Code::Complex},
    {Type::Int64, NPY_LONGLONG, Code::Int},
    {Type::UInt64, NPY_ULONGLONG, Code::UInt},
});

constexpr auto by_numpy_number = [] {
  std::array<std::optional<Type>, NPY_NTYPES_LEGACY> types{};
  for (const Row& row : rows) {
    types.at(row.numpy) = row.type;
  }
  return types;
}();

const Row& row_of(Type type) {
  return rows[static_cast<std::size_t>(type)];
}

} // namespace

std::optional<Type> type_of(const PyArray_Descr& dtype) {
  const auto number = static_cast<std::size_t>(dtype.type_num);
  return number < by_numpy_number.size() ? by_numpy_number[number] : std::nullopt;
}

std::optional<Type> type_of(nb::dlpack::dtype dtype) {
  const auto* found =
      std::ranges::find_if(rows, [&](const Row& row) { return dlpack_type(row.type) == dtype; });
  return found != rows.end() ? std::optional(found->type) : std::nullopt;
}

nb::object dtype_of(Type type) {
  return nb::steal(reinterpret_cast<PyObject*>(PyArray_DescrFromType(row_of(type).numpy)));
}

nb::dlpack::dtype dlpack_type(Type type) {
  return {static_cast<std::uint8_t>(row_of(type).dlpack),
          static_cast<std::uint8_t>(8 * ir::bytes(type)), 1};
}

nb::object new_array(Type type, driver::Extents shape, std::string_view name) {
  PyObject* array =
      PyArray_SimpleNew(static_cast<int>(shape.size()), shape.data(), row_of(type).numpy);
  if (array == nullptr) {
    PyErr_Clear();
    throw ir::InputError(fmt::format("not enough memory for the result {}: {}", name,
                                     driver::describe(type, shape)));
  }
  return nb::steal(array);
}

nb::object numpy_scalar(Type type, void* element) {
  const nb::object dtype = dtype_of(type);
  return checked(PyArray_Scalar(element, reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr));
}

nb::object python_scalar(const ir::Scalar& value) {
  if (value.type() == Type::Bool) {
    return nb::bool_(value.truth());
  }
  if (ir::is_integer(value.type())) {
    return ir::is_signed(value.type()) ? nb::int_(value.integer())
                                       : nb::int_(static_cast<std::uint64_t>(value.integer()));
  }
  if (ir::is_float(value.type())) {
    return nb::float_(value.real());
  }
  return checked(PyComplex_FromDoubles(value.complex().real(), value.complex().imag()));
}

nb::tuple tuple_of(driver::Extents extents) {
  return nb::borrow<nb::tuple>(
      checked(PyArray_IntTupleFromIntp(static_cast<int>(extents.size()), extents.data())));
}

} // namespace weir::python
