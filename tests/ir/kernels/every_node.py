def every_node(
    A: weir.planar(complex64[N, M]), P: weir.strided(int32[N]), B: float64[N], x: float64
):
    T = np.empty((N, M), dtype=complex64)
    for i, j in map[0:N, 0:M]:
        if j <= i:
            T[i, j] = A[P[i], j]
        else:
            T[i, j] = 0
    for t in range(1, N, 2):
        for k in range(P[t]):
            B[t] += k
        if B[t] > x:
            break
    while B[0] < x:
        B[0] += 1
    B[1:] = B[:-1]
    B[:] = np.fft.fft(B).real
    work = weir.stream(int32)
    work.push(P[0])
    for v in weir.consume(work):
        if weir.atomic_cas(B[v], 0, x) == 0 and weir.atomic_add(B[0], 1) < 3:
            work.push(v + 1)
    work.drain(B)
    return np.sum(T, axis=1), np.max(B[: P[0]])
