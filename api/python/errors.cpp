#include "api/python/errors.hpp"

#include "driver/failure.hpp"

#include <memory>

namespace weir::python {
namespace {

PyObject* error_type() {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "weir.Error", "A fault in a kernel, in its arguments or in a step, or a missing resource.",
      nullptr, nullptr);
  return type;
}

void set_error(const driver::Failure& failure) noexcept {
  // A file's name need not be UTF-8.
  const nb::object error = nb::steal(
      PyObject_CallFunction(error_type(), "N", PyUnicode_FromFormat("%s", failure.text.c_str())));
  if (error && (!failure.is_bug || PyObject_SetAttrString(error.ptr(), "is_bug", Py_True) == 0)) {
    PyErr_SetObject(error_type(), error.ptr());
  }
}

} // namespace

void define_errors(nb::module_& module) {
  module.attr("Error") = nb::handle(error_type());
  module.attr("Error").attr("is_bug") = false;
  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*payload*/) {
    try {
      std::rethrow_exception(exception);
    } catch (...) {
      raise_current();
    }
  });
}

void raise_current() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    set_error(driver::current_failure());
  }
}

void check(weir_status* status) {
  if (status != nullptr) {
    const std::unique_ptr<weir_status, decltype(&weir_status_free)> owner(status, weir_status_free);
    driver::raise({weir_status_is_bug(status) != 0, weir_status_message(status)});
  }
}

} // namespace weir::python
