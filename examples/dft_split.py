"""The DFT on split arrays: X is passed as X_re and X_im. The body is that of dft.py."""


def dft(
    F: weir.split(complex128[N, N]),
    X: weir.split(complex128[N, M]),
    Y: weir.split(complex128[N, M]),
):
    tmp = np.empty((N, M, N), dtype=complex128)
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)
