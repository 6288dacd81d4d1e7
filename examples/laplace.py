"""T steps of a three-point Laplace stencil, between the two rows of A."""


def laplace(A: float64[2, N], T: int64):
    for t in range(T):
        for i in map[1 : N - 1]:
            A[(t + 1) % 2, i] = A[t % 2, i - 1] - 2 * A[t % 2, i] + A[t % 2, i + 1]
