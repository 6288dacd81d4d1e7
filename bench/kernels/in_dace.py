"""The DFT and the Laplace stencil of examples/, in DaCe. Runs the one that is named, once."""

import sys

import dace
import numpy as np

N = dace.symbol("N")
M = dace.symbol("M")


@dace.program
def dft(F: dace.complex128[N, N], X: dace.complex128[N, M], Y: dace.complex128[N, M]):
    tmp = np.empty((N, M, N), dtype=dace.complex128)
    for i, j, k in dace.map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)


@dace.program
def laplace(A: dace.float64[2, N], T: dace.int64):
    for t in range(T):
        for i in dace.map[1 : N - 1]:
            A[(t + 1) % 2, i] = A[t % 2, i - 1] - 2 * A[t % 2, i] + A[t % 2, i + 1]


if sys.argv[1] == "dft":
    F, X, Y = (np.ones((64, columns), complex) for columns in (64, 128, 128))
    dft(F, X, Y)
    assert np.all(Y == 64)
else:
    A = np.ones((2, 1000))
    laplace(A, 10)
    assert A[0, 500] == 0
