"""Streams and atomic operations, of which Python itself can run only the streams."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weir._core import Error


class Stream:
    """A bag of numbers of one type, in no order."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        self._values: list[Any] = []

    def push(self, value: Any) -> None:
        """Adds a number, or every element of an array."""
        self._values.extend(np.ravel(value).astype(self.dtype))

    def drain(self, out: NDArray[Any]) -> int:
        """Moves all values to the start of `out`, and returns their number."""
        count = len(self._values)
        if count > len(out):
            raise Error(
                f"error: too many values to drain (got {count}, but the size is {len(out)})"
            )
        out[:count], self._values = self._values, []
        return count


def stream(dtype: DTypeLike) -> Stream:
    """An empty stream, which grows as needed."""
    return Stream(dtype)


def consume(stream: Stream) -> Iterator[Any]:
    """Takes values, at once in a kernel, until the stream is empty. The loop's body may push."""
    while stream._values:
        taken, stream._values = stream._values, []
        yield from taken


def _needs_kernel() -> NoReturn:
    raise Error("error: an atomic operation runs only in a kernel, since Python passes no places")


def atomic_add(place: Any, value: Any) -> Any:
    """Adds to an element, and returns what it held."""
    _needs_kernel()


def atomic_min(place: Any, value: Any) -> Any:
    """Lowers an element to `value` if it is greater, and returns what it held."""
    _needs_kernel()


def atomic_cas(place: Any, expected: Any, new: Any) -> Any:
    """Sets an element to `new` if it equals `expected`, and returns what it held."""
    _needs_kernel()
