"""The DFT written on real arrays, with all the real parts before all the imaginary ones."""


def dft(F: float64[2, N, N], X: float64[2, N, M], Y: float64[2, N, M]):
    tmp = np.empty((2, N, M, N))
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[0, i, j, k] = F[0, i, k] * X[0, k, j] - F[1, i, k] * X[1, k, j]
        tmp[1, i, j, k] = F[0, i, k] * X[1, k, j] + F[1, i, k] * X[0, k, j]
    Y[:] = np.sum(tmp, axis=3)
