"""The DFT on planar arrays: each is passed as one float64[2, ...]. The body is that of dft.py."""


def dft(
    F: weir.planar(complex128[N, N]),
    X: weir.planar(complex128[N, M]),
    Y: weir.planar(complex128[N, M]),
):
    tmp = np.empty((N, M, N), dtype=complex128)
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)
