"""A cube's transform in Weir and its peers. Each splits axis 0 of the input."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpi4py_fft
import numpy as np
import weir
from mpi4py import MPI
from numpy.typing import NDArray

COMM = MPI.COMM_WORLD
FFTW_MEASURE, FFTW_TRANSPOSED_IN, FFTW_TRANSPOSED_OUT = 0, 1 << 29, 1 << 30

# The layouts of the spectrum that the peers offer.
TRANSPOSED = weir.mpi.Layout(axes=(1,), order=(1, 0, 2))
SPLIT_ON_1 = weir.mpi.Layout(axes=(1,))
AS_THE_INPUT = weir.mpi.Layout(axes=(0,))


@dataclass
class Transformer:
    signal: NDArray[Any]
    spectrum: NDArray[Any]
    forward: Callable[[], object]
    backward: Callable[[], object]
    gain: float = 1  # of a round trip


def of_weir(n: int, dtype: Any, layout: weir.mpi.Layout, **options: Any) -> Transformer:
    plan = weir.mpi.Plan(COMM, (n,) * 3, dtype, input=AS_THE_INPUT, output=layout, **options)
    x, y = plan.empty_input(), plan.empty_output()
    return Transformer(x, y, lambda: plan.forward(x, y), lambda: plan.backward(y, x))


def of_mpi4py_fft(n: int, dtype: Any) -> Transformer:
    """It works in its own arrays, which spares it a copy at each end."""
    plan = mpi4py_fft.PFFT(
        COMM, (n,) * 3, dtype=dtype, grid=(-1,), collapse=True, planner_effort="FFTW_MEASURE"
    )
    forward, backward = plan.forward, plan.backward
    return Transformer(
        forward.input_array,
        forward.output_array,
        lambda: forward(normalize=False),
        lambda: backward(normalize=False),
        n**3,
    )


def of_fftw(n: int, dtype: Any, layout: weir.mpi.Layout, in_place: bool) -> Transformer:
    fftw = ctypes.CDLL("libfftw3_mpi.so.3")
    ctypes.CDLL("libfftw3_threads.so.3").fftw_init_threads()  # later, it would undo the next line
    fftw.fftw_mpi_init()
    fftw.fftw_forget_wisdom()  # that of serial plans differs between the ranks
    is_real = dtype == np.float64
    rows, last = n // COMM.size, n // 2 + 1 if is_real else n
    y = mpi4py_fft.fftw.aligned((rows, n, last), n=64, dtype=np.complex128)
    x = y if in_place else mpi4py_fft.fftw.aligned_like(y)

    def planned(source: NDArray[Any], target: NDArray[Any], sign: int) -> Callable[[], object]:
        suffix = ("_r2c" if sign < 0 else "_c2r") if is_real else ""
        planner = getattr(fftw, f"fftw_mpi_plan_dft{suffix}_3d")
        planner.restype = ctypes.c_void_p
        transposed = FFTW_TRANSPOSED_OUT if sign < 0 else FFTW_TRANSPOSED_IN
        plan = planner(
            *[ctypes.c_ssize_t(n)] * 3,
            *map(ctypes.c_void_p, (source.ctypes.data, target.ctypes.data, COMM.handle)),
            *([] if is_real else [sign]),
            FFTW_MEASURE | (transposed if layout is TRANSPOSED else 0),
        )
        return lambda: fftw.fftw_execute(ctypes.c_void_p(plan))

    return Transformer(
        x.view(np.float64)[..., :n] if is_real else x,
        y.transpose(1, 0, 2) if layout is TRANSPOSED else y,
        planned(x, y, -1),
        planned(y, x, +1),
        n**3,
    )
