"""The DFT with its matrix as a constant, which the setup computes once for each N."""

N = weir.symbol("N")
n = np.arange(N)
F = np.exp(-2j * np.pi * (n[:, None] * n[None, :] % N) / N)


def dft(X: complex128[N, M]):
    return np.sum(F[:, None, :] * X.T[None, :, :], axis=2)
