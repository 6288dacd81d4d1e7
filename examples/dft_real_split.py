"""The DFT written on real arrays, one for each part."""


def dft(
    F_re: float64[N, N],
    F_im: float64[N, N],
    X_re: float64[N, M],
    X_im: float64[N, M],
    Y_re: float64[N, M],
    Y_im: float64[N, M],
):
    tmp_re = np.empty((N, M, N))
    tmp_im = np.empty((N, M, N))
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp_re[i, j, k] = F_re[i, k] * X_re[k, j] - F_im[i, k] * X_im[k, j]
        tmp_im[i, j, k] = F_re[i, k] * X_im[k, j] + F_im[i, k] * X_re[k, j]
    Y_re[:] = np.sum(tmp_re, axis=2)
    Y_im[:] = np.sum(tmp_im, axis=2)
