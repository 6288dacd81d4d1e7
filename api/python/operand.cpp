#include "api/python/operand.hpp"

#include "api/python/elements.hpp"
#include "driver/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace weir::python {
namespace {

constexpr std::string_view unknown_type =
    "has an element type that is not supported; convert it with `.astype(...)`";
constexpr std::string_view too_many_axes = "exceeds the limit of 32 on rank";
static_assert(ir::limits::rank == 32);

/// The other subclasses, such as matrices and masked arrays, give the operators their own meanings.
bool is_plain_array(nb::handle array) {
  return PyArray_CheckExact(array.ptr()) ||
         array.type().is(nb::module_::import_("numpy").attr("memmap"));
}

bool is_on_host(int device) {
  return device == nb::device::cpu::value || device == nb::device::cuda_host::value ||
         device == nb::device::rocm_host::value;
}

bool is_on_gpu(int device) {
  return device == nb::device::cuda::value || device == nb::device::cuda_managed::value ||
         device == nb::device::rocm::value;
}

} // namespace

Operand::Kind Operand::read(nb::handle object) {
  return kind_ = classify(object);
}

const driver::View& Operand::read_array(nb::handle object, std::string_view name) {
  if (read(object) != Kind::Array) {
    throw ir::InputError(
        fmt::format("{} {}", name, kind_ == Kind::Refused ? complaint_ : "must be an array"));
  }
  return view_;
}

Operand::Kind Operand::classify(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyArray_CheckExact(raw)) {
    return read_numpy_array(object);
  }
  if (PyFloat_CheckExact(raw)) {
    return hold(PyFloat_AS_DOUBLE(raw), ir::Type::Float64);
  }
  if (PyLong_CheckExact(raw)) {
    return read_integer(object);
  }
  if (PyBool_Check(raw)) {
    return hold(raw == Py_True, ir::Type::Bool);
  }
  if (PyComplex_CheckExact(raw)) {
    return hold(PyComplex_AsCComplex(raw), ir::Type::Complex128);
  }
  if (PyArray_IsScalar(raw, Number) || PyArray_IsScalar(raw, Bool)) {
    return read_numpy_scalar(object);
  }
  if (PyArray_Check(raw)) {
    return is_plain_array(object)
               ? read_numpy_array(object)
               : refuse(
                     "is of a subclass of ndarray; for its bare elements, use `np.asarray(...)`");
  }
  return nb::hasattr(object.type(), "__dlpack__") ? read_dlpack(object) : Kind::Other;
}

Operand::Kind Operand::refuse(std::string_view complaint) {
  complaint_ = complaint;
  return Kind::Refused;
}

template <class Number>
Operand::Kind Operand::hold(Number value, ir::Type type) {
  view_ = {.data = &number_, .type = type, .writable = false, .weak = true};
  std::memcpy(view_.data, &value, sizeof value);
  return Kind::Number;
}

Operand::Kind Operand::read_integer(nb::handle object) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) {
    return hold(value, ir::Type::Int64);
  }
  std::uint64_t large = 0;
  return nb::try_cast(object, large) ? hold(large, ir::Type::UInt64)
                                     : refuse("does not fit in 64 bits; use `float(...)`");
}

Operand::Kind Operand::read_numpy_scalar(nb::handle object) {
  PyArray_Descr* const dtype = PyArray_DescrFromScalar(object.ptr());
  const nb::object owner = checked(reinterpret_cast<PyObject*>(dtype));
  const std::optional<ir::Type> type = type_of(*dtype);
  if (!type) {
    return refuse(unknown_type);
  }
  view_ = {.data = &number_, .type = *type, .writable = false};
  PyArray_ScalarAsCtype(object.ptr(), view_.data);
  return Kind::Number;
}

Operand::Kind Operand::read_numpy_array(nb::handle object) {
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const auto rank = static_cast<std::size_t>(PyArray_NDIM(array));
  const std::optional<ir::Type> type = type_of(*PyArray_DESCR(array));
  if (!type || rank > ir::limits::rank) {
    return refuse(type ? too_many_axes : unknown_type);
  }
  if (PyArray_ISBYTESWAPPED(array)) {
    return refuse("has another machine's byte order; convert it with `.astype(...)`");
  }
  // Another thread may reshape the array during the call, so its shape is copied.
  for (std::size_t axis = 0; axis < rank; ++axis) {
    shape_[axis] = PyArray_DIMS(array)[axis];
  }
  view_ = {.data = PyArray_DATA(array),
           .type = *type,
           .shape = {shape_.data(), rank},
           .writable = PyArray_ISWRITEABLE(array) != 0};
  if (PyArray_IS_C_CONTIGUOUS(array)) {
    return Kind::Array;
  }
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto [stride, rest] = std::div(PyArray_STRIDES(array)[axis], PyArray_ITEMSIZE(array));
    if (rest != 0 && shape_[axis] > 1) {
      return refuse("has strides that are not whole elements; use a `.copy()`");
    }
    strides_[axis] = stride;
  }
  view_.strides = {strides_.data(), rank};
  return Kind::Array;
}

Operand::Kind Operand::read_dlpack(nb::handle object) {
  nb::ndarray<> writable;
  nb::ndarray<nb::ro>& array = lent_.emplace();
  if (nb::try_cast(object, writable, false)) {
    array = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(object, array, false)) {
    return refuse("cannot be exported through DLPack");
  }
  const std::size_t rank = array.ndim();
  const std::optional<ir::Type> type = type_of(array.dtype());
  if (!type || rank > ir::limits::rank) {
    return refuse(type ? too_many_axes : unknown_type);
  }
  if (!is_on_host(array.device_type()) && !is_on_gpu(array.device_type())) {
    return refuse("is on a device that is neither CUDA's nor HIP's");
  }
  std::copy_n(array.shape_ptr(), rank, shape_.begin());
  std::copy_n(array.stride_ptr(), rank, strides_.begin());
  view_ = {.data = const_cast<void*>(array.data()),
           .type = *type,
           .shape = {shape_.data(), rank},
           .strides = {strides_.data(), rank},
           .writable = writable.is_valid(),
           .on_device = is_on_gpu(array.device_type())};
  drop_dense_strides();
  return Kind::Array;
}

void Operand::drop_dense_strides() {
  if (driver::is_dense(view_)) {
    view_.strides = {};
  }
}

std::span<const std::size_t> Operand::sort_axes(Order& order) {
  const std::span axes(order.data(), view_.strides.size());
  // An axis along which the address stays the same belongs outside.
  const auto step = [&](std::size_t axis) {
    return shape_[axis] == 1 || strides_[axis] == 0 ? std::numeric_limits<std::int64_t>::max()
                                                    : std::abs(strides_[axis]);
  };
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](std::size_t axis) { return std::pair(-step(axis), axis); });
  if (std::ranges::is_sorted(axes)) {
    return {};
  }
  const Extents shape = shape_;
  const Extents strides = strides_;
  for (std::size_t position = 0; position < axes.size(); ++position) {
    shape_[position] = shape[axes[position]];
    strides_[position] = strides[axes[position]];
  }
  drop_dense_strides();
  return axes;
}

frontend::ArgumentType Operand::arrange() {
  frontend::ArgumentType type = driver::type_of(view_);
  Order room;
  const std::span order = sort_axes(room);
  type.is_array = kind_ == Kind::Array;
  type.order.assign(order.begin(), order.end());
  type.strided = !view_.strides.empty();
  return type;
}

bool Operand::arrange_as(const frontend::ArgumentType& type) {
  if (kind_ != (type.is_array ? Kind::Array : Kind::Number) || !driver::has_type(view_, type)) {
    return false;
  }
  if (view_.strides.empty()) {
    return type.order.empty() && !type.strided;
  }
  Order room;
  return std::ranges::equal(sort_axes(room), type.order) && view_.strides.empty() != type.strided;
}

} // namespace weir::python
