"""What a distributed plan is asked for, and what one rank then knows of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weir import _core
from weir._core import Error
from weir._plan import integers

Box = tuple[slice, ...]


@dataclass(frozen=True)
class Layout:
    """How an array is spread over the ranks. What is left out is the plan's to choose.

    Ranks fill `grid` in C order, and its dimensions split `axes`, by default the outermost. Or each
    rank gives its own `box`. `order` has the axes as they lie in memory, outermost first.
    """

    grid: Sequence[int] = ()
    axes: Sequence[int] = ()
    order: Sequence[int] = ()
    box: Sequence[slice] | None = None


@dataclass(frozen=True)
class Cost:
    """Of one call, for one rank."""

    messages: int
    bytes_sent: int
    workspace_bytes: int


def _flat(layout: Layout | None, side: str) -> SimpleNamespace:
    layout = Layout() if layout is None else layout
    if not isinstance(layout, Layout):
        raise Error(f"error: the {side} must be a weir.mpi.Layout, but is {layout!r}")
    box = () if layout.box is None else tuple(layout.box)
    if layout.box is not None and not (box and all(map(_is_range, box))):
        raise Error(f"error: the {side}'s box needs a slice(begin, end) for each axis: {box!r}")
    return SimpleNamespace(
        grid=integers(layout.grid, "grid"),
        axes=integers(layout.axes, "axes"),
        order=integers(layout.order, "order"),
        begin=integers([part.start or 0 for part in box], "a box"),
        end=integers([part.stop for part in box], "a box"),
    )


def _is_range(part: object) -> bool:
    return isinstance(part, slice) and part.step in (None, 1) and part.stop is not None


def describe(
    shape: Iterable[int],
    dtype: DTypeLike = np.complex128,
    kinds: str | Iterable[str | None] = (),
    *,
    input: Layout | None = None,
    output: Layout | None = None,
    prune: str | Iterable[int | None] | None = None,
    norm: str | None = None,
    domain: Iterable[float] = (),
    effort: str = "estimate",
    target: str = "cpu",
    threads: int = 0,
    exchange: str = "auto",
    chunks: int = 0,
    gpu_aware: bool = False,
    **unknown: object,
) -> _core.MpiDescription:
    if unknown:
        known = ", ".join(["kinds", *(describe.__kwdefaults__ or ())])
        raise Error(f"error: a plan has no option {next(iter(unknown))}; it takes {known}")
    kinds = kinds.replace(",", " ").split() if isinstance(kinds, str) else kinds
    modes = () if prune is None or isinstance(prune, str) else [count or 0 for count in prune]
    return _core.MpiDescription(
        SimpleNamespace(
            shape=integers(shape, "shape"),
            type=np.dtype(dtype).name,
            kinds=[kind or "none" for kind in kinds],
            input=_flat(input, "input"),
            output=_flat(output, "output"),
            prune=prune if isinstance(prune, str) else "",
            modes=integers(modes, "prune"),
            norm=norm or "backward",
            domain=[float(length) for length in domain],
            effort=effort,
            target=target,
            threads=threads,
            exchange=exchange,
            chunks=chunks,
            gpu_aware=bool(gpu_aware),
        )
    )


class _Share:
    """One rank's part of the input, or of the output."""

    def __init__(self, outline: _core.MpiOutline, of_spectrum: bool) -> None:
        self.dtype, self.shape, begin, end, order, grid, axes, is_box = outline.share(of_spectrum)
        self.box: Box = tuple(map(slice, begin, end))
        self.layout = Layout(tuple(grid), tuple(axes), tuple(order), self.box if is_box else None)
        self._extents = [end[axis] - begin[axis] for axis in order]
        self.bytes = int(np.prod(self._extents)) * self.dtype.itemsize

    def array_in(self, memory: NDArray[np.uint8]) -> NDArray[Any]:
        stored = memory[: self.bytes].view(self.dtype).reshape(self._extents)
        return stored.transpose(np.argsort(self.layout.order))


def _aligned_memory(size: int) -> NDArray[np.uint8]:
    cache_line = 64
    memory = np.empty(size + cache_line, np.uint8)
    return memory[-memory.ctypes.data % cache_line :]


class Outline:
    """One rank's part in a distributed transform. Nothing here is collective.

    Its shapes are those of the global arrays, and its boxes are tuples of slices of them.
    """

    def __init__(self, outline: _core.MpiOutline) -> None:
        self._outline = outline
        self._shares = source, result = _Share(outline, False), _Share(outline, True)
        self.input_shape, self.output_shape = source.shape, result.shape
        self.input_dtype, self.output_dtype = source.dtype, result.dtype
        self.input_box, self.output_box = source.box, result.box
        self.input_layout, self.output_layout = source.layout, result.layout

    def empty_input(self) -> NDArray[Any]:
        """An array for the input's box, in its layout's order."""
        return self._empty(of_spectrum=False)

    def empty_output(self) -> NDArray[Any]:
        """An array for the output's box, in its layout's order."""
        return self._empty(of_spectrum=True)

    def empty_in_place(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """An input and an output in the same memory."""
        source, result = self._shares
        memory = _aligned_memory(max(source.bytes, result.bytes))
        return source.array_in(memory), result.array_in(memory)

    def wavenumbers(self) -> tuple[NDArray[np.float64], ...]:
        """Those of the output's box along each axis, shaped to broadcast."""
        axes = range(len(self.output_shape))
        return np.ix_(*(np.array(self._outline.wavenumbers(axis), np.float64) for axis in axes))

    def cost(self, variables: int = 1, *, backward: bool = False) -> Cost:
        """Of a transform out of place."""
        return Cost(*self._outline.cost(backward, variables))

    def explain(self) -> str:
        """The phases and the exchanges of a forward transform."""
        return self._outline.explain()

    def _empty(self, of_spectrum: bool) -> NDArray[Any]:
        share = self._shares[of_spectrum]
        return share.array_in(_aligned_memory(share.bytes))


def preview(ranks: int, shape: Iterable[int], *args: Any, rank: int = 0, **options: Any) -> Outline:
    """What `Plan` would estimate for one of so many ranks. It needs no MPI, and no data."""
    return Outline(_core.MpiOutline.preview(describe(shape, *args, **options), rank, ranks))
