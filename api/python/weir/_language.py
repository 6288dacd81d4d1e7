"""The words of the kernel language that Python evaluates itself, as in annotations.

Each only remembers how a kernel would spell it. Its meaning is the front end's to give.
"""

from __future__ import annotations

import itertools
import keyword
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from weir._core import Error


class Spelled:
    """A constant of the language. Two are equal if they are spelled the same."""

    __slots__ = ("_spelling",)

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __repr__(self) -> str:
        return self._spelling

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def __hash__(self) -> int:
        return hash(self._spelling)


def _extent(value: Size | SupportsIndex) -> str:
    return repr(value if isinstance(value, Size) else operator.index(value))


def _operator(pattern: str) -> Callable[[Size, Size | SupportsIndex], Size]:
    def apply(size: Size, other: Size | SupportsIndex) -> Size:
        if not isinstance(other, Size | SupportsIndex):
            return NotImplemented
        return Size(pattern.format(size, f"({_extent(other)})"))

    return apply


class Size(Spelled):
    """A size that `symbol` has declared, or a formula of such sizes."""

    __slots__ = ()

    __add__, __radd__ = _operator("({0} + {1})"), _operator("({1} + {0})")
    __sub__, __rsub__ = _operator("({0} - {1})"), _operator("({1} - {0})")
    __mul__, __rmul__ = _operator("({0} * {1})"), _operator("({1} * {0})")
    __floordiv__, __rfloordiv__ = _operator("({0} // {1})"), _operator("({1} // {0})")
    __mod__, __rmod__ = _operator("({0} % {1})"), _operator("({1} % {0})")
    __pow__, __rpow__ = _operator("({0} ** {1})"), _operator("({1} ** {0})")

    def __neg__(self) -> Size:
        return Size(f"(-{self})")


class ArrayType(Spelled):
    """The type of an array, such as `weir.float64[N, M]`."""

    __slots__ = ()


class ElementType(Spelled):
    """A type such as `weir.float64`. It converts numbers, and NumPy takes it for a dtype."""

    __slots__ = ("dtype",)

    def __init__(self, name: str) -> None:
        super().__init__(f"weir.{name}")
        self.dtype = np.dtype(name)

    def __call__(self, value: Any) -> Any:
        return self.dtype.type(value)

    def __getitem__(
        self, shape: Size | SupportsIndex | tuple[Size | SupportsIndex, ...]
    ) -> ArrayType:
        try:
            extents = [_extent(each) for each in (shape if isinstance(shape, tuple) else [shape])]
        except TypeError:
            raise Error(f"error: a shape holds integers and symbols, but is {shape!r}") from None
        return ArrayType(f"{self}[{', '.join(extents) or '()'}]")


def symbol(name: str, dtype: Any = np.int64, **assumptions: bool) -> Size:
    """Declares a size. DaCe's assumptions, such as `positive`, are accepted and ignored."""
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise Error(f"error: a symbol needs a name such as 'N', but got {name!r}")
    if np.dtype(dtype).kind not in "iu":
        raise Error(
            "error: a symbol is a size, so it is an integer; pass other numbers as parameters"
        )
    return Size(name)


def _with_layout(layout: str, array: ArrayType) -> ArrayType:
    if not isinstance(array, ArrayType):
        raise Error("error: a layout applies to an array type, such as `complex128[N, M]`")
    return ArrayType(f"weir.{layout}({array})")


def planar(array: ArrayType) -> ArrayType:
    """A complex array that is passed as one real array, with a leading axis of 2."""
    return _with_layout("planar", array)


def split(array: ArrayType) -> ArrayType:
    """A complex array `X` that is passed as two real arrays, `X_re` and `X_im`."""
    return _with_layout("split", array)


def strided(array: ArrayType) -> ArrayType:
    """An array for which one kernel serves all strides."""
    return _with_layout("strided", array)


class _Map:
    """`for i, j in weir.map[0:N, 0:M]` says that the iterations are independent."""

    def __getitem__(self, bounds: slice | tuple[slice, ...]) -> Iterable[Any]:
        """Where Python runs the loop itself, it is an ordinary one."""
        if isinstance(bounds, tuple):
            return itertools.product(*(self[each] for each in bounds))
        return range(bounds.start or 0, bounds.stop, 1 if bounds.step is None else bounds.step)


map = _Map()


def reduce(
    function: Callable[[Any, Any], Any],
    src: NDArray[Any],
    dst: NDArray[Any] | None = None,
    axis: int | Sequence[int] | None = None,
    identity: Any = None,
) -> Any:
    """Reduces with an associative, commutative function, into `dst` if there is one."""
    if not isinstance(dst, np.ndarray | None):
        raise Error("outside a kernel, weir.reduce needs a slice such as `B[0:1]` for an element")
    number = np.result_type(src, src if dst is None else dst).type
    # Only a ufunc that is told of an identity, even None, takes several axes.
    combine = np.frompyfunc(
        lambda a, b: number(function(number(a), number(b))), 2, 1, identity=None
    )
    start = {} if identity is None else {"initial": identity}
    result = combine.reduce(src, tuple(axis) if isinstance(axis, Sequence) else axis, **start)
    if dst is None:
        return np.asarray(result, number)[()]
    dst[...] = result
    return dst
