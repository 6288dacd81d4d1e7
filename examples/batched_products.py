"""A batch of small complex products, as in quantum transport, where N, M and K are 12."""


def products(A: complex128[L, N, K], B: complex128[L, K, M], C: complex128[L, N, M]):
    for b in map[0:L]:
        C[b] = A[b] @ B[b]
