"""Kernels with Weir's types, and in DaCe's style, in a module that Python runs."""

import numpy as np
import weir
import weir as dace
from weir import complex128, float64
from weir import map as parallel

N, M = dace.symbol("N"), dace.symbol("M", dtype=dace.int64, positive=True)
K = weir.symbol("K")
HALF = N // 2


@weir.program
def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
    tmp = np.empty((N, M, N), dtype=complex128)
    for i, j, k in parallel[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)


@weir.program
def first_half(x: float64[N]):
    return x[:HALF]


@weir.program
def differences(x: float64[N + 1], a: weir.float32 = 2):
    return a * (x[1:] - x[:N]), first_half(x)


@weir.program
def layouts(P: weir.planar(complex128[N]), S: weir.split(complex128[N]), w: "float64[N]"):
    S[:] = P * w


@weir.program
def update(x: weir.complex64[N, M, K], y: weir.complex64[N, M, K]):
    x[1:] += y[:-1] * y[1:]
    return x.sum(axis=1)


@dace.program
def ramp(x: dace.float64[N]):
    return np.ones(M) * N


@dace.program
def last(x: dace.float64[N], N: dace.int32):
    return x[N - 1]


@dace.program(dace.float64[M, N], dace.float64[M])
def row_sums(A, y):
    @dace.map
    def add(i: _[0:M], j: _[0:N]):
        a << A[i, j]
        b >> y(1, lambda x, y: x + y)[i]
        b = a  # noqa: F841
