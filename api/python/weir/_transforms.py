"""What scipy.fft's functions have in common: converting, padding and trimming, then one plan."""

import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weir._core import Error
from weir._plan import Problem, integers, recent_plan, strides_of

Array = NDArray[Any]
Integers = int | Iterable[int] | None

_OPPOSITE_NORMS = {None: "forward", "backward": "forward", "forward": "backward"}
# The points that an orthogonal transform scales by the root of 2: of its input, and of its output.
_SCALED_ENDS = {
    "dct1": ([0, -1], [0, -1]),
    "dct2": ([], [0]),
    "dct3": ([0], []),
    "dst2": ([], [-1]),
    "dst3": ([-1], []),
}


def transform(
    kind: str,
    inverse: bool,
    x: ArrayLike,
    lengths: Integers,
    axes: Integers,
    norm: str | None,
    workers: int | None,
) -> Array:
    array = _converted(x, kind)
    lengths, axes = _lengths_and_axes(array, kind, lengths, axes)
    if not axes and kind not in ("r2c", "c2r"):
        return np.array(x)
    real_length = lengths[-1] if kind == "c2r" and axes else None
    if real_length:
        lengths = (*lengths[:-1], real_length // 2 + 1)
    array = _resized(array, lengths, axes)
    problem = Problem(
        array.shape,
        array.dtype.type.__name__,
        axes,
        kind,
        inverse,
        "backward" if norm is None else norm,
        real_length,
        _threads(workers),
        strides_of(array),
    )
    return recent_plan(problem).run(array, None)


def hermitian(
    inverse: bool,
    x: ArrayLike,
    lengths: Integers,
    axes: Integers,
    norm: str | None,
    workers: int | None,
) -> Array:
    """These are the real transforms in the other direction."""
    norm = _OPPOSITE_NORMS.get(norm, norm)
    if not inverse:
        return transform("c2r", False, np.conj(_converted(x, "c2r")), lengths, axes, norm, workers)
    spectrum = transform("r2c", False, x, lengths, axes, norm, workers)
    return np.conj(spectrum, out=spectrum)


def trigonometric(
    family: str,
    inverse: bool,
    x: ArrayLike,
    type: int,
    lengths: Integers,
    axes: Integers,
    norm: str | None,
    workers: int | None,
    orthogonalize: bool | None,
) -> Array:
    kind = f"{family}{type}"
    array = _converted(x, kind)
    # SciPy ignores `orthogonalize` for complex numbers.
    is_usual = orthogonalize in (None, norm == "ortho") or np.iscomplexobj(array)
    if is_usual or kind not in _SCALED_ENDS:
        return transform(kind, inverse, array, lengths, axes, norm, workers)
    # A plan is orthogonal just if its norm is "ortho", so that scaling is added here, or undone.
    lengths, axes = _lengths_and_axes(array, kind, lengths, axes)
    before, after = _SCALED_ENDS[kind][:: -1 if inverse else 1]
    factor = math.sqrt(2 if orthogonalize else 0.5)
    array = _scale_ends(_resized(array, lengths, axes).copy(), axes, before, factor)
    result = transform(kind, inverse, array, None, axes, norm, workers)
    return _scale_ends(result, axes, after, 1 / factor)


def _scale_ends(array: Array, axes: tuple[int, ...], ends: list[int], factor: float) -> Array:
    for axis in axes:
        np.moveaxis(array, axis, 0)[ends] *= factor
    return array


def _converted(x: Any, kind: str) -> Array:
    """Half and single precision become single, and other real types double."""
    only_lends = hasattr(x, "__dlpack__") and not hasattr(x, "__array__")
    array = np.from_dlpack(x) if only_lends else np.asarray(x)
    code = array.dtype.char
    if code not in "?bBhHiIlLqQefdFD":
        raise Error(f"error: a transform cannot take {array.dtype}")
    wanted = "f" if code in "efF" else "d"
    if kind in ("c2c", "c2r") or code in "FD":
        wanted = wanted.upper()
    array = np.asarray(array, wanted)
    is_usable = array.flags.aligned and not any(step % array.itemsize for step in array.strides)
    return array if is_usable else array.copy()


def _lengths_and_axes(
    array: Array, kind: str, lengths: Integers, axes: Integers
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    given = None if lengths is None else integers(lengths, "the shape")
    if axes is None:
        axes = range(-(array.ndim if given is None else len(given)), 0)
    axes = integers(axes, "axes")
    if outside := [axis for axis in axes if not -array.ndim <= axis < array.ndim]:
        raise Error(f"error: axis {outside[0]} is out of range for an array of rank {array.ndim}")
    whole = [array.shape[axis] for axis in axes]
    if given is None:
        if kind == "c2r" and whole:
            whole[-1] = 2 * (whole[-1] - 1)
    elif len(given) == len(axes):
        whole = [all_ if n == -1 else n for n, all_ in zip(given, whole, strict=True)]
    else:
        raise Error(f"error: the shape {given} and the axes {axes} differ in length")
    if min(whole, default=1) < 1:
        raise Error(f"error: a transform needs at least 1 point, not {min(whole)}")
    return tuple(whole), axes


def _resized(array: Array, lengths: tuple[int, ...], axes: tuple[int, ...]) -> Array:
    shape = list(array.shape)
    for length, axis in zip(lengths, axes, strict=True):
        shape[axis] = length
    if tuple(shape) == array.shape:
        return array
    kept = array[tuple(map(slice, shape))]
    if kept.shape == tuple(shape):
        return kept
    padded = np.zeros(shape, array.dtype)
    padded[tuple(map(slice, kept.shape))] = kept
    return padded


def _threads(workers: int | None) -> int:
    """As in SciPy, -1 means every CPU. With None it is OpenMP's choice."""
    if workers is None:
        return 0
    threads = workers + 1 + (os.cpu_count() or 1) if workers < 0 else workers
    if threads < 1:
        raise Error(f"error: workers={workers} leaves no thread to do the work")
    return threads
