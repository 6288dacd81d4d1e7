#include "api/python/tracer.hpp"

#include <fmt/format.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace weir::python {
namespace {

using From = Fetch::From;
using That = Test::That;

/// A number that is not an argument gets this many kernels of its own, and is then an input.
constexpr std::size_t most_values = 2;
/// Each number in an argument is a parameter of the kernel.
constexpr std::size_t longest_argument = 256;

nb::object interned(const std::string& name) {
  return checked(PyUnicode_InternFromString(name.c_str()));
}

std::optional<std::size_t> position_in(const nb::object& names, const std::string& name) {
  const auto all = nb::cast<std::vector<std::string>>(names);
  const auto found = std::ranges::find(all, name);
  return found != all.end() ? std::optional<std::size_t>(found - all.begin()) : std::nullopt;
}

} // namespace

Tracer::Tracer(const Call& call, History& history, std::optional<std::set<std::string>> open)
    : call_(call), history_(&history), open_(std::move(open)) {}

Handle Tracer::add(Fetch step, Known known) {
  nb::object object = fetch(step, objects_, call_);
  if (!object) {
    throw ir::InputError(fmt::format("'{}' is not defined", known.said));
  }
  guards_.emplace_back(std::move(step));
  objects_.push_back(std::move(object));
  known_.push_back(std::move(known));
  return objects_.size() - 1;
}

Handle Tracer::constant(nb::handle object, const std::string& name) {
  return add({.from = From::Constant, .key = nb::borrow(object)}, {name, name});
}

Handle Tracer::argument(std::size_t position, const std::string& name) {
  return add({.from = From::Argument, .index = position}, {name, name, true});
}

Handle Tracer::part(Handle owner, Fetch step, const std::string& suffix, const std::string& said) {
  const Known& whole = known_[owner];
  step.owner = owner;
  return add(std::move(step), {unique(fmt::format("{}_{}", whole.name, suffix)), whole.said + said,
                               whole.is_argument, whole.depth + 1});
}

Handle Tracer::item(Handle owner, std::size_t index) {
  return part(owner, {.from = From::Item, .index = index}, std::to_string(index),
              fmt::format("[{}]", index));
}

Handle Tracer::member(Handle owner, const char* name) {
  return part(owner, {.from = From::Attribute, .key = interned(name)}, name,
              fmt::format(".{}", name));
}

std::string Tracer::unique(const std::string& name) {
  std::string candidate = name;
  for (int suffix = 2; !taken_.insert(candidate).second; ++suffix) {
    candidate = fmt::format("{}_{}", name, suffix);
  }
  return candidate;
}

void Tracer::require(That that, Handle subject, nb::handle key, std::size_t index) {
  guards_.emplace_back(Test{that, subject, index, nb::borrow(key)});
}

bool Tracer::pass(Handle object, const std::string& name) {
  Operand operand;
  const Operand::Kind kind = operand.read(objects_[object]);
  if (kind == Operand::Kind::Refused) {
    throw ir::InputError(fmt::format("argument {} {}", name, operand.complaint()));
  }
  if (kind == Operand::Kind::Other) {
    throw ir::InputError(fmt::format("argument {} must be an array or a number, but is of type {}",
                                     name, nb::inst_name(objects_[object]).c_str()));
  }
  const bool is_dense = operand.view().strides.empty();
  guards_.emplace_back(Read{.subject = object, .is_dense = is_dense});
  inputs_.push_back(name);
  return is_dense;
}

std::optional<Handle> Tracer::free_name(Handle function, const std::string& name) {
  const Handle owner = known_[function].inner.value_or(function);
  const auto [entry, is_new] = known_[owner].reached.try_emplace(name);
  if (!is_new) {
    return entry->second;
  }
  const auto cell = position_in(objects_[owner].attr("__code__").attr("co_freevars"), name);
  const Fetch step{cell ? From::Cell : From::Global, owner, cell.value_or(0), interned(name)};
  if (!cell && !fetch(step, objects_, call_)) {
    require(That::LacksGlobal, owner, step.key);
    return std::nullopt;
  }
  return entry->second = add(step, {unique(name), name});
}

Handle Tracer::default_of(Handle function, const std::string& parameter) {
  const Handle owner = known_[function].inner.value_or(function);
  std::optional<Handle>& value = known_[owner].reached["default of " + parameter];
  if (value) {
    return *value;
  }
  const nb::object positional = reflection_.attr("parameters_with_defaults")(objects_[owner]);
  const Known known{unique(parameter + "_default"), "the default of " + parameter};
  if (const auto index = position_in(positional, parameter)) {
    const Handle defaults = member(owner, "__defaults__");
    require(That::HasLength, defaults, {}, nb::len(objects_[defaults]));
    value = add({From::Item, defaults, *index}, known);
  } else {
    value = add({From::Entry, member(owner, "__kwdefaults__"), 0, interned(parameter)}, known);
  }
  return *value;
}

Handle Tracer::attribute(Handle owner, const std::string& name) {
  std::optional<Handle>& value = known_[owner].reached[name];
  if (value) {
    return *value;
  }
  if (nb::cast<bool>(reflection_.attr("is_computed")(objects_[owner], name))) {
    throw ir::InputError(fmt::format("'{}.{}' is a property, or is computed like one, which a "
                                     "kernel cannot do; pass its value as an argument",
                                     known_[owner].said, name));
  }
  return *(value = member(owner, name.c_str()));
}

const host::Object& Tracer::describe(Handle object) {
  std::optional<host::Object>& description = known_[object].description;
  if (!description) {
    description = examine(object);
  }
  return *description;
}

host::Object Tracer::examine(Handle handle) {
  const nb::object object = objects_[handle];
  Operand operand;
  switch (operand.read(object)) {
  case Operand::Kind::Array:
    return input(handle, operand);
  case Operand::Kind::Number:
    return number(handle, operand);
  case Operand::Kind::Refused:
    return unusable(handle, operand.complaint());
  case Operand::Kind::Other:
    break;
  }
  if (known_[handle].depth > ir::limits::nesting) {
    throw ir::InputError(fmt::format("nesting exceeds the limit of {}", ir::limits::nesting));
  }
  if (PyUnicode_CheckExact(object.ptr())) {
    return string(handle);
  }
  if (const nb::object text = reflection_.attr("spelling")(object); !text.is_none()) {
    require(That::Equals, handle, object);
    return host::Spelled{nb::cast<std::string>(text)};
  }
  if (const nb::object path = reflection_.attr("library_path")(object); !path.is_none()) {
    require(That::Equals, handle, object);
    return host::Known{nb::cast<std::string>(path)};
  }
  if (PyTuple_CheckExact(object.ptr()) || PyList_CheckExact(object.ptr())) {
    return tuple(handle);
  }
  if (PyFunction_Check(object.ptr())) {
    return function(handle);
  }
  require(That::HasType, handle, object.type());
  if (PySlice_Check(object.ptr())) {
    return host::Slice{member(handle, "start"), member(handle, "stop"), member(handle, "step")};
  }
  if (PyMethod_Check(object.ptr())) {
    return method(handle);
  }
  if (nb::cast<bool>(reflection_.attr("wraps_function")(object))) {
    return host::Same{member(handle, "__wrapped__")};
  }
  return space(handle);
}

template <class Description>
std::optional<Handle> Tracer::twin_of(Handle handle) {
  for (Handle other = 0; other < known_.size(); ++other) {
    const std::optional<host::Object>& description = known_[other].description;
    if (objects_[other].is(objects_[handle]) && description &&
        std::holds_alternative<Description>(*description)) {
      return other;
    }
  }
  return std::nullopt;
}

host::Object Tracer::input(Handle handle, Operand& operand) {
  // Two functions may well use one global array. Arguments are the caller's to keep apart.
  const auto twin = operand.kind() == Operand::Kind::Array && !known_[handle].is_argument
                        ? twin_of<host::Input>(handle)
                        : std::nullopt;
  if (twin) {
    require(That::Is, handle, {}, *twin);
    return host::Same{*twin};
  }
  const frontend::ArgumentType type = operand.arrange();
  guards_.emplace_back(Read{handle, type});
  inputs_.push_back(known_[handle].name);
  return host::Input{known_[handle].name, type};
}

host::Object Tracer::number(Handle handle, Operand& operand) {
  const Known& known = known_[handle];
  // A bool chooses between two kernels, so that each needs only its own branches to compile.
  if (!PyBool_Check(objects_[handle].ptr()) &&
      (known.is_argument || keeps_changing(known.name, operand.number()))) {
    variables_.push_back(known.name);
    if (!open_ || open_->contains(known.name)) {
      return input(handle, operand);
    }
  }
  require(That::Equals, handle, objects_[handle]);
  return host::Number{operand.number(), operand.view().weak};
}

bool Tracer::keeps_changing(const std::string& name, const ir::Scalar& value) {
  std::vector<ir::Scalar>& values = history_->values[name];
  if (values.size() <= most_values && std::ranges::count(values, value) == 0) {
    values.push_back(value);
  }
  return values.size() > most_values;
}

/// A kernel's own strings keep their escapes, so one that might be written with any cannot be
/// compared with them.
host::Object Tracer::string(Handle handle) {
  const auto is_plain = [](unsigned char byte) {
    return byte >= ' ' && byte <= '~' && byte != '\\' && byte != '"' && byte != '\'';
  };
  std::string text;
  if (!nb::try_cast(objects_[handle], text) || !std::ranges::all_of(text, is_plain)) {
    return unusable(handle, "must be plain ASCII, with no quote or backslash");
  }
  require(That::Equals, handle, objects_[handle]);
  return host::String{text};
}

host::Object Tracer::tuple(Handle handle) {
  const std::size_t length = nb::len(objects_[handle]);
  if (length > (known_[handle].is_argument ? longest_argument : ir::limits::operations)) {
    return unusable(handle, "has too many items; make it an array with `np.array(...)`");
  }
  require(That::HasType, handle, objects_[handle].type());
  require(That::HasLength, handle, {}, length);
  host::Tuple described{{}, nb::isinstance<nb::list>(objects_[handle])};
  for (std::size_t index = 0; index < length; ++index) {
    described.items.push_back(item(handle, index));
  }
  return described;
}

/// Only its code is pinned. A closure that is made afresh for each call needs no new kernel.
host::Object Tracer::function(Handle handle) {
  if (const auto twin = twin_of<host::Function>(handle)) {
    require(That::Is, handle, {}, *twin);
    return host::Same{*twin};
  }
  const nb::object object = objects_[handle];
  const nb::object found = reflection_.attr("definition")(object);
  if (nb::isinstance<nb::str>(found)) {
    throw ir::InputError(nb::cast<std::string>(found));
  }
  host::Function described{
      {nb::cast<std::string>(found.attr("file")), nb::cast<std::string>(found.attr("text"))},
      nb::cast<std::map<std::string, std::string>>(reflection_.attr("annotations")(object))};
  require(That::HasCode, handle, PyFunction_GET_CODE(object.ptr()));
  if (!described.annotations.empty()) {
    require(That::Equals, handle, object);
  }
  sources_.push_back(described.source);
  return described;
}

host::Object Tracer::method(Handle handle) {
  Handle inner = member(handle, "__func__");
  while (const auto* same = std::get_if<host::Same>(&describe(inner))) {
    inner = same->first;
  }
  const auto* unbound = std::get_if<host::Function>(&describe(inner));
  if (unbound == nullptr || unbound->self) {
    return unusable(handle, "is not written in Python");
  }
  host::Function bound = *unbound;
  bound.self = member(handle, "__self__");
  known_[handle].inner = inner;
  return bound;
}

host::Object Tracer::space(Handle handle) {
  const nb::object object = objects_[handle];
  if (!nb::cast<bool>(reflection_.attr("is_namespace")(object))) {
    return unusable(handle, fmt::format("is of type {}, which is not supported in a kernel",
                                        nb::inst_name(object).c_str()));
  }
  if (const auto twin = twin_of<host::Namespace>(handle)) {
    require(That::Is, handle, {}, *twin);
    return host::Same{*twin};
  }
  // A kernel compares them by identity, which is right for the members of an enumeration.
  for (Handle other = 0; other < known_.size(); ++other) {
    if (!known_[other].description || !objects_[other].type().is(object.type()) ||
        !std::holds_alternative<host::Namespace>(*known_[other].description)) {
      continue;
    }
    if (Py_TYPE(object.ptr())->tp_richcompare != PyBaseObject_Type.tp_richcompare) {
      return unusable(handle, "is the second object of a class that defines `==`, which is not "
                              "supported; pass its attributes, or write `@dataclass(eq=False)`");
    }
    require(That::IsNot, handle, {}, other);
  }
  return host::Namespace{
      fmt::format("the {} '{}'", Py_TYPE(object.ptr())->tp_name, known_[handle].name)};
}

/// A kernel that compiles never read it, and so needs no guard.
host::Object Tracer::unusable(Handle handle, std::string_view complaint) const {
  return host::Unusable{fmt::format("'{}' {}", known_[handle].said, complaint)};
}

} // namespace weir::python
