BITS = 8
N = 2**BITS
ROOTS = np.exp(-2j * np.pi * np.arange(N // 2) / N)


def reverse_bits(i):
    reverse = 0
    for _ in range(BITS):
        reverse = reverse << 1 | i & 1
        i >>= 1
    return reverse


def fft_radix2(X: complex128[N], Y: complex128[N]):
    """Cooley and Tukey's FFT: a bit reversal, then rounds of butterflies in place."""
    for i in map[0:N]:
        Y[i] = X[reverse_bits(i)]
    # A loop over a tuple is unrolled, so the indices below are affine, and need no checks.
    for half in (1, 2, 4, 8, 16, 32, 64, 128):
        for start, j in map[0 : N : 2 * half, 0:half]:
            even = Y[start + j]
            odd = ROOTS[j * (N // (2 * half))] * Y[start + j + half]
            Y[start + j] = even + odd
            Y[start + j + half] = even - odd
