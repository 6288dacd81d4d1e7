// The callable base of weir.Program. It is written against Python's own interface, since nanobind's
// calls to instances cost more than a small kernel does.
#include "api/python/bindings.hpp"
#include "api/python/errors.hpp"
#include "api/python/specialisation.hpp"

#include <structmember.h>

#include <array>

namespace weir::python {
namespace {

struct Dispatcher {
  PyObject base;
  vectorcallfunc vectorcall;
  /// A list of Specialisations, which the subclass's `_specialise` adds to.
  PyObject* known;
};

Dispatcher& dispatcher_of(PyObject* self) {
  return *reinterpret_cast<Dispatcher*>(self);
}

nb::object call_known(PyObject* known, const Call& call) {
  // Any step may let another thread change the list.
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(known); ++i) {
    const nb::object candidate = nb::borrow(PyList_GET_ITEM(known, i));
    if (nb::object result = nb::inst_ptr<Specialisation>(candidate)->try_call(call)) {
      return result;
    }
  }
  return {};
}

/// Null if another thread has added a kernel first, which may serve.
nb::object call_new(nb::handle self, const Call& call) {
  nb::list arguments;
  for (const nb::handle argument : call.arguments) {
    arguments.append(argument);
  }
  const nb::object keywords = call.keywords ? nb::borrow(call.keywords) : nb::tuple();
  const nb::object made = self.attr("_specialise")(nb::tuple(arguments), keywords);
  if (made.is_none()) {
    return {};
  }
  nb::object result = nb::cast<Specialisation&>(made).try_call(call);
  if (!result) {
    throw ir::InputError("an object that the kernel uses changed while it was being compiled");
  }
  return result;
}

PyObject* call(PyObject* self, PyObject* const* arguments, std::size_t flagged_count,
               PyObject* keywords) {
  const Py_ssize_t keyword_count = keywords != nullptr ? PyTuple_GET_SIZE(keywords) : 0;
  const auto count = static_cast<std::size_t>(PyVectorcall_NARGS(flagged_count) + keyword_count);
  const Call given{{arguments, count}, keyword_count > 0 ? keywords : nullptr};
  try {
    nb::object result;
    while (!result) {
      result = call_known(dispatcher_of(self).known, given);
      if (!result) {
        result = call_new(self, given);
      }
    }
    return result.release().ptr();
  } catch (const std::exception&) {
    raise_current();
    return nullptr;
  }
}

PyObject* create(PyTypeObject* type, PyObject* /*arguments*/, PyObject* /*keywords*/) {
  // Before 3.12, a class that is written in Python does not inherit the quick way to be called.
  if (type->tp_call == PyVectorcall_Call) {
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  }
  nb::object self = nb::steal(type->tp_alloc(type, 0));
  if (!self) {
    return nullptr;
  }
  Dispatcher& dispatcher = dispatcher_of(self.ptr());
  dispatcher.vectorcall = call;
  dispatcher.known = PyList_New(0);
  return dispatcher.known != nullptr ? self.release().ptr() : nullptr;
}

int traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(dispatcher_of(self).known);
  return 0;
}

void destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  Py_CLEAR(dispatcher_of(self).known);
  type->tp_free(self);
  Py_DECREF(type);
}

} // namespace

void define_dispatcher(nb::module_& module) {
  static std::array<PyMemberDef, 3> members{{
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Dispatcher, vectorcall), READONLY, nullptr},
      {"_known", T_OBJECT_EX, offsetof(Dispatcher, known), READONLY, nullptr},
  }};
  std::array<PyType_Slot, 6> slots{{
      {Py_tp_new, reinterpret_cast<void*>(create)},
      {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
      {Py_tp_traverse, reinterpret_cast<void*>(traverse)},
      {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
      {Py_tp_members, members.data()},
  }};
  PyType_Spec spec{"weir._core.Dispatcher", sizeof(Dispatcher), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots.data()};
  module.attr("Dispatcher") = checked(PyType_FromSpec(&spec));
}

} // namespace weir::python
