#include "api/python/errors.hpp"

#include "driver/failure.hpp"
#include "ir/diagnostic.hpp"

namespace weir::python {
namespace {

PyObject* error_type() {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "weir.Error", "A fault in a kernel, in its arguments or in a step, or a missing resource.",
      nullptr, nullptr);
  return type;
}

} // namespace

void define_errors(nb::module_& module) {
  module.attr("Error") = nb::handle(error_type());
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
    // A file's name need not be UTF-8.
    PyErr_Format(error_type(), "%s", driver::current_failure().text.c_str());
  }
}

void check(weir_status* status) {
  if (status != nullptr) {
    const std::unique_ptr<weir_status, decltype(&weir_status_free)> owner(status, weir_status_free);
    throw ir::InputError::rendered(weir_status_message(status));
  }
}

} // namespace weir::python
