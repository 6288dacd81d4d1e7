def dft(F: complex128[N, N], X: complex128[N, M], Y: complex128[N, M]):
    tmp = np.empty((N, M, N), dtype=complex128)
    for i, j, k in map[0:N, 0:M, 0:N]:
        tmp[i, j, k] = F[i, k] * X[k, j]
    Y[:] = np.sum(tmp, axis=2)


def product(alpha: float64, A: float64[N, M], B: float64[M, N], C: float64[N, N]):
    for i, j in map[0:N, 0:N]:
        s = 0.0
        for k in range(M):
            s += alpha * A[i, k] * B[k, j]
        C[i, j] += s


def gram(X: float64[N, M]):
    return X.T @ X


def triangle(A: float64[N, M], C: float64[N, N]):
    for i in range(N):
        for j in range(i + 1):
            for k in range(M):
                C[i, j] += A[i, k] * A[j, k]


def relax(u: float64[N, M], v: float64[N, M]):
    for _ in range(5):
        v[1:-1] = (u[:-2] + u[2:]) / 2
        u[1:-1] = (v[:-2] + v[2:]) / 2


def chain(x: float64[N, M], y: float64[N, M], z: float64[N, M]):
    T = np.empty((N, M))
    unused = np.empty((N, M))
    for i, j in map[0:N, 0:M]:
        T[i, j] = 2 * x[i, j]
        unused[i, j] = 1
    for i, j in map[0:N, 0:M]:
        y[i, j] = T[i, j] + 1
        z[i, j] = T[i, j] - 1


def spectrum(x: complex128[N, 64]):
    return np.fft.fft(x)


def signature(
    a: float32,
    z: weir.split(complex64[N]),
    p: weir.planar(complex64[N]),
    s: weir.strided(int32[M, N]),
):
    p[:] = a * z
    return np.sum(s), s[0] + 1


def every_node(A: complex128[N, 8], P: int32[N], B: float64[N], x: float64):
    assert N > 2, "too short"
    for t in range(1, N, 2):
        for k in range(P[t]):
            B[t] += k
        if B[t] > 10 * x:
            break
    while B[0] < x:
        B[0] += 1
    B[1:] = B[:-1]
    seen = np.zeros(N, int32)
    work = weir.stream(int32)
    found = weir.stream(int32)
    work.push(P[0])
    for v in weir.consume(work):
        if weir.atomic_cas(seen[v], 0, 1) == 0:
            work.push(P[v])
            found.push(v)
    order = np.zeros(N, int32)
    count = found.drain(order)
    return np.sum(np.fft.fft(A), axis=0), np.max(B[P]), count, np.sum(order)
