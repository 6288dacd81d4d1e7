"""What the tracer asks about the objects that a kernel reaches."""

import contextlib
import inspect
import sys
from collections.abc import Collection
from numbers import Number
from types import FunctionType, MemberDescriptorType, ModuleType

import numpy as np

from weir import _core
from weir._language import ArrayType, ElementType, Size, Spelled
from weir._source import definition as definition

# Their functions are the front end's to supply or to refuse, and are never compiled from source.
_PACKAGES = ("builtins", "cmath", "itertools", "math", "numba", "numpy", "scipy", "weir")
_MODULES = ("numpy", "numpy.fft", "numpy.linalg", "math", "cmath", "weir", "numba", "builtins")


def spelling(value: object) -> str | None:
    """The constant as a kernel would write it."""
    if value is ...:
        return "..."
    return repr(value) if value is None or isinstance(value, Spelled) else None


def library_path(value: object) -> str | None:
    """The name of a module, function or type of the library, such as "numpy.fft.fft"."""
    if isinstance(value, ModuleType):
        return value.__name__ if _is_library(value.__name__) else None
    if isinstance(value, np.dtype):
        return f"numpy.{value.name}" if value.isnative else None
    if isinstance(value, type) and issubclass(value, np.number | np.bool):
        return f"numpy.{value.__name__}"
    if isinstance(value, Collection | _core.Dispatcher):
        return None
    name = getattr(value, "__name__", None)
    for module in filter(sys.modules.__contains__, _MODULES):
        members = vars(sys.modules[module])
        names = [key for key, member in members.items() if member is value and key[0] != "_"]
        if names:
            return f"{module}.{name if name in names else names[0]}"
    home = getattr(value, "__module__", None)
    if not isinstance(name, str) or not isinstance(home, str) or not _is_library(home):
        return None
    # A user's wrapper may have copied the names of what it wraps.
    return f"{home}.{name}" if getattr(sys.modules.get(home), name, None) is value else None


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES


def wraps_function(value: object) -> bool:
    """Whether it is a program that was made of a function."""
    return isinstance(value, _core.Dispatcher) and hasattr(value, "__wrapped__")


def is_namespace(value: object) -> bool:
    """Whether a kernel can want nothing of it but its attributes."""
    is_named_tuple = isinstance(value, tuple) and hasattr(value, "_fields")
    return is_named_tuple or isinstance(value, type) or not isinstance(value, Collection | Number)


def is_computed(owner: object, name: str) -> bool:
    """Whether reading the attribute runs code, which could see what the kernel is changing."""
    if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        return False
    if isinstance(type(owner).__getattribute__, FunctionType):
        return True
    try:
        found = inspect.getattr_static(owner, name)
    except AttributeError:
        return hasattr(type(owner), "__getattr__")
    only_binds = callable(found) or isinstance(found, classmethod | MemberDescriptorType)
    return hasattr(type(found), "__get__") and not only_binds


def parameters_with_defaults(function: FunctionType) -> tuple[str, ...]:
    """The names that go with `__defaults__`."""
    code = function.__code__
    first = code.co_argcount - len(function.__defaults__ or ())
    return code.co_varnames[first : code.co_argcount]


def annotations(function: FunctionType) -> dict[str, str]:
    """Weir's types, spelled. Other hints, such as `int` and `NDArray`, bind Python to nothing."""
    types = {name: _evaluated(hint, function) for name, hint in _hints(function).items()}
    return {
        name: repr(type_)
        for name, type_ in types.items()
        if isinstance(type_, ArrayType | ElementType)
    }


def _hints(function: FunctionType) -> dict[str, object]:
    try:
        return function.__annotations__
    except NameError:  # from Python 3.14 on, they are evaluated only now
        return {}


def _evaluated(hint: object, function: FunctionType) -> object:
    if not isinstance(hint, str):
        return hint
    try:
        return eval(hint, function.__globals__, _Names(function))
    except (AttributeError, NameError, SyntaxError, TypeError):
        return None


class _Names(dict[str, object]):
    """For an annotation in a string. As in a kernel file, types and sizes need no declaration."""

    def __init__(self, function: FunctionType) -> None:
        super().__init__()
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with contextlib.suppress(ValueError):  # the cell is still empty
                self[name] = cell.cell_contents
        self._globals = function.__globals__

    def __missing__(self, name: str) -> object:
        if name in self._globals or name in vars(sys.modules["builtins"]):
            raise KeyError(name)
        package = sys.modules["weir"]
        found = package if name in ("weir", "dace") else getattr(package, name, None)
        return found if found is package or isinstance(found, ElementType) else Size(name)
