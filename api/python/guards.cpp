#include "api/python/guards.hpp"

#include <algorithm>

namespace weir::python {
namespace {

PyObject* global(nb::handle function, nb::handle name) {
  return PyDict_GetItemWithError(PyFunction_GET_GLOBALS(function.ptr()), name.ptr());
}

bool is_sequence(nb::handle object) {
  return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr());
}

/// Numbers are compared by their bits, which tells 0.0 from -0.0 and finds NaN equal to itself.
bool equals(nb::handle a, nb::handle b) {
  if (a.is(b) || !a.type().is(b.type())) {
    return a.is(b);
  }
  Operand first;
  Operand second;
  if (first.read(a) == Operand::Kind::Number && second.read(b) == Operand::Kind::Number) {
    return first.number() == second.number();
  }
  return a.equal(b);
}

bool holds(const Read& step, nb::handle object, Operand& operand) {
  const Operand::Kind kind = operand.read(object);
  if (step.type) {
    return operand.arrange_as(*step.type);
  }
  return (kind == Operand::Kind::Array || kind == Operand::Kind::Number) &&
         operand.view().strides.empty() == step.is_dense;
}

template <class Step>
std::size_t count(std::span<const Guard> guards) {
  return std::ranges::count_if(
      guards, [](const Guard& guard) { return std::holds_alternative<Step>(guard); });
}

} // namespace

nb::object fetch(const Fetch& step, std::span<const nb::object> objects, const Call& call) {
  const auto owner = [&] { return objects[step.owner].ptr(); };
  const auto index = static_cast<Py_ssize_t>(step.index);
  switch (step.from) {
  case Fetch::From::Argument:
    return nb::borrow(call.arguments[step.index]);
  case Fetch::From::Constant:
    return step.key;
  case Fetch::From::Item:
    return nb::borrow(index < Py_SIZE(owner()) ? PySequence_Fast_ITEMS(owner())[index] : nullptr);
  case Fetch::From::Entry:
    return nb::borrow(PyDict_GetItem(owner(), step.key.ptr()));
  case Fetch::From::Attribute:
    return nb::getattr(owner(), step.key, nb::handle());
  case Fetch::From::Global:
    return nb::borrow(global(owner(), step.key));
  case Fetch::From::Cell:
    return nb::borrow(PyCell_GET(PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(owner()), index)));
  }
  return {};
}

Findings::Findings(std::span<const Guard> guards)
    : objects_(count<Fetch>(guards)), operands_(count<Read>(guards)) {}

bool Findings::gather(std::span<const Guard> guards, const Call& call) {
  auto next_object = objects_.begin();
  auto next_operand = operands_.begin();
  return std::ranges::all_of(guards, [&](const Guard& guard) {
    if (const auto* step = std::get_if<Fetch>(&guard)) {
      return (*next_object++ = fetch(*step, objects_, call)).is_valid();
    }
    if (const auto* step = std::get_if<Read>(&guard)) {
      return python::holds(*step, objects_[step->subject], *next_operand++);
    }
    return holds(std::get<Test>(guard));
  });
}

void Findings::clear() {
  std::ranges::for_each(operands_, &Operand::release);
  std::ranges::for_each(objects_, &nb::object::reset);
}

bool Findings::holds(const Test& test) const {
  const nb::handle subject = objects_[test.subject];
  switch (test.that) {
  case Test::That::Equals:
    return subject.is(test.key) || equals(subject, test.key);
  case Test::That::HasType:
    return subject.type().is(test.key);
  case Test::That::HasLength:
    return is_sequence(subject) && static_cast<std::size_t>(Py_SIZE(subject.ptr())) == test.index;
  case Test::That::HasCode:
    return PyFunction_Check(subject.ptr()) && PyFunction_GET_CODE(subject.ptr()) == test.key.ptr();
  case Test::That::LacksGlobal:
    return global(subject, test.key) == nullptr;
  case Test::That::Is:
    return subject.is(objects_[test.index]);
  case Test::That::IsNot:
    return !subject.is(objects_[test.index]);
  }
  return false;
}

} // namespace weir::python
