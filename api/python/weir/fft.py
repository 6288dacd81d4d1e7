"""The functions of `scipy.fft`, and plans. `scipy.fft.set_backend(weir.fft)` makes SciPy use them.

`overwrite_x` is accepted, but the input never changes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq
from numpy.typing import ArrayLike

from weir._core import Error
from weir._plan import Plan
from weir._transforms import Array, Integers, hermitian, transform, trigonometric

__all__ = [
    "Plan",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]


def __dir__() -> list[str]:
    return __all__


_Engine = Callable[[ArrayLike, Integers, Integers, str | None, int | None], Array]


class _OfOneAxis(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


class _OfAxes(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = ...,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


def _named(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `scipy.fft.{name}`."
    return function


def _refuse(plan: object) -> None:
    if plan is not None:
        raise Error("error: these functions take no plan; call the plan itself")


def _length(n: int | None) -> tuple[int] | None:
    if n == -1:  # which among several lengths would mean the whole axis
        raise Error("error: a transform needs at least 1 point, not -1")
    return None if n is None else (n,)


def _family(name: str, engine: _Engine) -> tuple[_OfOneAxis, _OfAxes, _OfAxes]:
    """The transform of one axis, of two and of all."""

    def of_one_axis(
        x: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        _refuse(plan)
        return engine(x, _length(n), (axis,), norm, workers)

    def of_axes(suffix: str, usual_axes: Integers) -> _OfAxes:
        def function(
            x: ArrayLike,
            s: Integers = None,
            axes: Integers = usual_axes,
            norm: str | None = None,
            overwrite_x: bool = False,
            workers: int | None = None,
            *,
            plan: None = None,
        ) -> Array:
            _refuse(plan)
            return engine(x, s, axes, norm, workers)

        return _named(function, name + suffix)

    return _named(of_one_axis, name), of_axes("2", (-2, -1)), of_axes("n", None)


def _trigonometric_family(name: str) -> tuple[Callable[..., Array], Callable[..., Array]]:
    """The transform of one axis, and of all."""
    engine = partial(trigonometric, name.removeprefix("i"), name.startswith("i"))

    def of_one_axis(
        x: ArrayLike,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        return engine(x, type, _length(n), (axis,), norm, workers, orthogonalize)

    def of_axes(
        x: ArrayLike,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        return engine(x, type, s, axes, norm, workers, orthogonalize)

    return _named(of_one_axis, name), _named(of_axes, name + "n")


fft, fft2, fftn = _family("fft", partial(transform, "c2c", False))
ifft, ifft2, ifftn = _family("ifft", partial(transform, "c2c", True))
rfft, rfft2, rfftn = _family("rfft", partial(transform, "r2c", False))
irfft, irfft2, irfftn = _family("irfft", partial(transform, "c2r", False))
hfft, hfft2, hfftn = _family("hfft", partial(hermitian, False))
ihfft, ihfft2, ihfftn = _family("ihfft", partial(hermitian, True))
dct, dctn = _trigonometric_family("dct")
idct, idctn = _trigonometric_family("idct")
dst, dstn = _trigonometric_family("dst")
idst, idstn = _trigonometric_family("idst")


def _fast_lengths(limit: int, real: bool) -> list[int]:
    """Those up to the limit whose factors SciPy counts as small."""
    lengths = [1]
    for prime in (2, 3, 5) if real else (2, 3, 5, 7, 11):
        for length in lengths:
            if length * prime <= limit:
                lengths.append(length * prime)
    return [0, *lengths]


def next_fast_len(target: int, real: bool = False) -> int:
    """As `scipy.fft.next_fast_len`."""
    if target < 0:
        raise Error(f"error: a length cannot be negative, but is {target}")
    return min(length for length in _fast_lengths(2 * target, real) if length >= target)


def prev_fast_len(target: int, real: bool = False) -> int:
    """As `scipy.fft.prev_fast_len`."""
    if target < 0:
        raise Error(f"error: a length cannot be negative, but is {target}")
    return max(length for length in _fast_lengths(target, real) if length <= target)


__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """What Weir refuses is left to SciPy, which does it or raises the error that its users know."""
    function = globals().get(method.__name__)
    try:
        return NotImplemented if function is None else function(*args, **kwargs)
    except Error:
        return NotImplemented
