"""Spectral transforms of arrays that are spread over MPI ranks.

    plan = weir.mpi.Plan(MPI.COMM_WORLD, (nx, ny, nz), np.float64)
    y = plan.forward(whole[plan.input_box])  # this rank's [plan.output_box] of the spectrum

Making a plan, and each call, is collective. A fault on any rank raises one `weir.Error` on all.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from weir import _core
from weir._core import Error
from weir._mpi_outline import Cost, Layout, Outline, describe, preview
from weir._program import Program, program

__all__ = ["Chain", "Cost", "Derivative", "Layout", "Outline", "Plan", "preview"]


def __dir__() -> list[str]:
    return __all__


class _Communicator(Protocol):
    def py2f(self) -> int: ...


class Derivative(NamedTuple):
    """A step of a chain."""

    axis: int
    order: int = 1


Step = str | Derivative | Callable[..., Any]


@contextlib.contextmanager
def _alone(ranks: _core.MpiRanks) -> Iterator[None]:
    """For one rank's own work. A failure raises here, and in the others' next collective step."""
    try:
        yield
    except Error as error:
        ranks.fail(str(error))
    except Exception as error:
        ranks.fail(f"error: {type(error).__name__}: {error}")


def _function_of(step: Step) -> FunctionType | None:
    origin = step._origin if isinstance(step, Program) else step
    return origin if isinstance(origin, FunctionType) else None


def _text_of(kernel: Program, leading: list[str]) -> tuple[bytes, bytes, bytes]:
    """The kernel's source or its graph, given the types of its first parameters."""
    if not isinstance(kernel._origin, FunctionType):
        return kernel._origin
    parameters = inspect.signature(kernel._origin).parameters
    names = list(parameters)
    for name in names[: len(leading)]:
        if parameters[name].default is not inspect.Parameter.empty:
            raise Error(
                f"error: {name} has a default, but the variables and wavenumbers of this call "
                f"take the first {len(leading)} parameters of {kernel._origin.__name__}"
            )
    samples = [np.dtype(name).type(0) for name in leading[: len(names)]]
    graph = kernel.to_json(*samples, **dict.fromkeys(names[len(samples) :], 0.0))
    return b"<kernel>", graph.encode(), b""


def _defaults_of(steps: Iterable[Step]) -> dict[str, Any]:
    """Equal names are one scalar, which has a default only if all its kernels give the same."""
    found: dict[str, list[Any]] = {}
    for function in filter(None, map(_function_of, steps)):
        for name, parameter in inspect.signature(function).parameters.items():
            found.setdefault(name, []).append(parameter.default)
    return {
        name: defaults[0]
        for name, defaults in found.items()
        if all(isinstance(each, numbers.Real) and each == defaults[0] for each in defaults)
    }


def _real(name: str, value: Any) -> float:
    if np.iscomplexobj(value):
        raise Error(f"error: the scalar {name} must be real, but is {value}")
    return float(value)


def _step_of(step: Step) -> _core.MpiStep:
    if isinstance(step, str):
        if step == "derivative":
            raise Error("error: a derivative needs its axis: give weir.mpi.Derivative(axis)")
        return step, 0, 1, None
    if isinstance(step, Derivative):
        axis, order = (int(np.int64(operator.index(value))) for value in step)
        return "derivative", axis, order, None
    if not isinstance(step, Program | FunctionType):
        raise Error(f"error: a step is a name, a Derivative or a function, not {step!r}")
    kernel = step if isinstance(step, Program) else program(step)
    return "kernel", 0, 1, functools.partial(_text_of, kernel)


class Chain:
    """Transforms and operators, with each operator fused into the passes around it.

    It is compiled at its first call with each number of variables.
    """

    def __init__(self, plan: Plan, steps: tuple[Step, ...]) -> None:
        self._ranks, self._plan, self._outline = plan._ranks, plan._plan, Outline(plan._outline)
        self._steps = steps
        self._defaults = _defaults_of(steps)
        self._compiled: dict[int, _core.MpiChain] = {}

    def __call__(self, x: Any, /, out: Any = None, **scalars: float) -> Any:
        """Takes an array, or a list of variables, and gives the same, in `out` if that is given.

        The keywords are the kernels' further parameters.
        """
        is_list = isinstance(x, list | tuple)
        inputs = list(x) if is_list else [x]
        chain = self._for(len(inputs))
        is_bare = chain.results == 1 and not (is_list and len(inputs) == 1)
        with _alone(self._ranks):
            given = self._defaults | scalars
            if not set(scalars) <= set(chain.scalars) <= set(given):
                raise Error(
                    f"error: the kernels take the scalars ({', '.join(chain.scalars)}), "
                    f"but the call gives ({', '.join(scalars)})"
                )
            values = [_real(name, given[name]) for name in chain.scalars]
            if out is None:
                outputs = [self._new_output(chain, inputs[0]) for _ in range(chain.results)]
            else:
                outputs = [out] if is_bare and not isinstance(out, list | tuple) else list(out)
        chain.call(inputs, outputs, values)
        return outputs[0] if is_bare else tuple(outputs)

    def cost(self, variables: int = 1) -> Cost:
        """Of a call out of place. Collective."""
        return Cost(*self._for(variables).cost())

    def explain(self, variables: int = 1) -> str:
        """Its phases and exchanges. Collective."""
        return self._for(variables).explain()

    def _for(self, variables: int) -> _core.MpiChain:
        if variables not in self._compiled:
            with _alone(self._ranks):
                steps = [_step_of(step) for step in self._steps]
            self._compiled[variables] = self._plan.chain(steps, variables)
        return self._compiled[variables]

    def _new_output(self, chain: _core.MpiChain, like: Any) -> Any:
        outline = self._outline._outline
        if outline.is_on_gpu and not isinstance(like, np.ndarray):
            return outline.new_device_array(chain.gives_spectra)
        return self._outline._empty(chain.gives_spectra)


class Plan(Outline):
    """A transform of a global array of 2 to 4 axes, with the results of `scipy.fft`.

    `kinds` has one for each axis, or one for all: "c2c", "r2c", "dct1" to "dct4", "dst1" to "dst4"
    or "none". By default all are "c2c", but that the innermost axis of real data is "r2c". With
    "none" alone, the plan only moves data from one layout to another.

    The options are `input` and `output` (layouts), `prune` ("2/3", or the modes to keep on each
    axis), `norm`, `domain`, `effort`, `target`, `threads`, `exchange`, `chunks` and `gpu_aware`.
    """

    def __init__(
        self,
        comm: _Communicator,
        shape: Iterable[int],
        dtype: DTypeLike = np.complex128,
        kinds: str | Iterable[str | None] = (),
        **options: Any,
    ) -> None:
        if not hasattr(comm, "py2f"):
            raise Error(f"error: a plan needs a communicator of mpi4py, not {comm!r}")
        self._ranks = _core.MpiRanks(comm.py2f())
        with _alone(self._ranks):
            description = describe(shape, dtype, kinds, **options)
        self._plan = _core.MpiPlan(self._ranks, description)
        super().__init__(self._plan.outline)
        self._chains: dict[tuple[Step, ...], Chain] = {}

    def forward(self, x: Any, out: Any = None) -> Any:
        """Transforms this rank's `input_box` of an array, or of each in a list."""
        return self._kept("forward")(x, out)

    def backward(self, y: Any, out: Any = None) -> Any:
        """The inverse of `forward`. It pads what pruning has dropped with zeros."""
        return self._kept("backward")(y, out)

    def derivative(self, x: Any, axis: int, order: int = 1, out: Any = None) -> Any:
        """Of a field in the input's layout."""
        return self._kept("forward", Derivative(axis, order), "backward")(x, out)

    def laplacian(self, x: Any, out: Any = None) -> Any:
        """Of a field in the input's layout."""
        return self._kept("forward", "laplacian", "backward")(x, out)

    def inverse_laplacian(self, x: Any, out: Any = None) -> Any:
        """Of a field in the input's layout. The result's mean is 0."""
        return self._kept("forward", "inverse_laplacian", "backward")(x, out)

    def convolve(self, a: Any, b: Any, out: Any = None) -> Any:
        """From the spectra of two fields, that of their product. The plan must be pruned."""
        return self._kept("convolution")([a, b], out)

    def chain(self, *steps: Step) -> Chain:
        """Joins transforms and operators, such as `"forward", kernel, "backward"`.

        A step is "forward", "backward", "laplacian", "inverse_laplacian", "product", "convolution",
        a `Derivative`, or a kernel. A kernel takes one number of each variable, then on a spectrum
        a wavenumber for each axis, and then any scalars. It returns the new variables.
        """
        return Chain(self, steps)

    def _kept(self, *steps: Step) -> Chain:
        with _alone(self._ranks):
            return self._chains.get(steps) or self._chains.setdefault(steps, self.chain(*steps))
