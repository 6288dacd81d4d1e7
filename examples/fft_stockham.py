N = 256
ROOTS = np.exp(-2j * np.pi * np.arange(N // 2) / N)


def double_length(source, target, length):
    """From interleaved transforms of this length to half as many of twice the length."""
    count = N // (2 * length)
    for k, j in map[0:length, 0:count]:
        even = source[2 * k * count + j]
        odd = ROOTS[k * count] * source[(2 * k + 1) * count + j]
        target[k * count + j] = even + odd
        target[(k + length) * count + j] = even - odd


def fft_stockham(X: complex128[N], Y: complex128[N]):
    """Stockham's FFT: the rounds go to and fro between two arrays, and sort on the way."""
    spare = np.empty_like(X)
    for length in (1, 4, 16, 64):
        double_length(X if length == 1 else Y, spare, length)
        double_length(spare, Y, 2 * length)
