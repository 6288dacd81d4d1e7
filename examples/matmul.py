"""A naive matrix product. matmul.schedule takes it to library speed by hand."""


def matmul(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
    tmp = np.empty((N, M, K))
    for i, j, k in map[0:N, 0:M, 0:K]:
        tmp[i, j, k] = A[i, k] * B[k, j]
    C[:] = np.sum(tmp, axis=2)
