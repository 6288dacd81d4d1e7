"""Plans of Fourier transforms."""

import functools
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weir import _core


class Problem(NamedTuple):
    """The arguments of `_core.FftPlan`. Strides count elements, and none means dense."""

    shape: tuple[int, ...]
    type: str
    axes: tuple[int, ...]
    kind: str
    inverse: bool = False
    norm: str = "backward"
    real_length: int | None = None
    threads: int = 0
    input_strides: tuple[int, ...] = ()
    output_strides: tuple[int, ...] = ()
    in_place: bool = False
    effort: str = "estimate"
    target: str = "cpu"
    arch: str = "native"
    imported: str | None = None


@functools.lru_cache(maxsize=16)
def recent_plan(problem: Problem) -> _core.FftPlan:
    return _core.FftPlan(**problem._asdict())


def integers(values: SupportsIndex | Iterable[SupportsIndex], name: str) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, values if np.iterable(values) else [values]))
    except TypeError:
        raise _core.Error(f"error: {name} must hold integers, but is {values!r}") from None


def strides_of(array: object) -> tuple[int, ...]:
    if not isinstance(array, np.ndarray) or array.flags.c_contiguous:
        return ()
    return tuple(stride // array.itemsize for stride in array.strides)


class Plan:
    """A transform of arrays of one shape and type, with the results of `scipy.fft`.

    `kind` is "c2c", "r2c", "c2r", "dct1" to "dct4", or "dst1" to "dst4". With `effort="measure"`,
    it times candidates and remembers the winner on disk. Any number of threads may call it.
    """

    def __init__(
        self,
        shape: int | Iterable[int],
        dtype: DTypeLike,
        axes: int | Iterable[int] = (-1,),
        kind: str = "c2c",
        *,
        inverse: bool = False,
        norm: str | None = None,
        real_length: int | None = None,
        effort: str = "estimate",
        target: str = "cpu",
        arch: str = "native",
        threads: int = 0,
        imported: str | None = None,
    ) -> None:
        self.__setstate__(
            Problem(
                integers(shape, "shape"),
                np.dtype(dtype).name,
                integers(axes, "axes"),
                kind,
                inverse,
                norm or "backward",
                real_length,
                threads,
                effort=effort,
                target=target,
                arch=arch,
                imported=imported,
            )
        )

    def __getstate__(self) -> Problem:
        return self._problem

    def __setstate__(self, problem: Problem) -> None:
        self._problem = problem
        self._dense = _core.FftPlan(**problem._asdict())

    @property
    def output_shape(self) -> tuple[int, ...]:
        return self._dense.output_shape

    @property
    def output_dtype(self) -> np.dtype[Any]:
        return self._dense.output_dtype

    def __call__(self, x: NDArray[Any] | Any, out: NDArray[Any] | Any = None) -> Any:
        """Transforms `x` into `out`, or else into a new array. `out` may be `x` itself."""
        input_strides, output_strides = strides_of(x), strides_of(out)
        if not input_strides and not output_strides and out is not x:
            return self._dense.run(x, out)
        problem = self._problem._replace(
            input_strides=input_strides,
            output_strides=output_strides,
            in_place=out is x,
            effort="estimate",
            imported=None,
        )
        return recent_plan(problem).run(x, out)

    def explain(self) -> str:
        """Its schedule, with one step on each line."""
        return self._dense.explain()

    def exported(self) -> str:
        """The text of a plan file, for `imported`."""
        return self._dense.exported()
