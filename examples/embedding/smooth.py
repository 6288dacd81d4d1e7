def smooth(A: float64[N + 2], B: float64[N]):
    for i in map[0:N]:
        B[i] = (A[i] + 2 * A[i + 1] + A[i + 2]) / 4
