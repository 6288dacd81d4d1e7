def convolution(X: complex128[B, N], H: complex128[N], Y: complex128[B, N]):
    """Convolves each row, cyclically, with the filter whose spectrum is H.

    Both transforms and the product become one pass over memory, with no temporary array.
    """
    Y[:] = np.fft.ifft(np.fft.fft(X) * H)
