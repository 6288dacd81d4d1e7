"""The DFT written on real arrays, with the two parts of each number side by side."""


def dft(F: float64[N, N, 2], X: float64[N, M, 2], Y: float64[N, M, 2]):
    tmp = np.empty((N, M, N, 2))
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k, 0] = F[i, k, 0] * X[k, j, 0] - F[i, k, 1] * X[k, j, 1]
        tmp[i, j, k, 1] = F[i, k, 0] * X[k, j, 1] + F[i, k, 1] * X[k, j, 0]
    Y[:] = np.sum(tmp, axis=2)
