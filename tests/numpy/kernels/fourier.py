"""Kernels with FFTs that are also plain Python. A parameter's name says which argument it gets."""

from numpy import fft
from numpy.fft import irfft, rfft

RESPONSE = np.fft.fft(np.array([0.25, 0.5, 0.25]), 12)


def case_full_convolution(A, x):
    n = A.shape[1] + len(x) - 1
    return irfft(rfft(A, n) * rfft(x, n), n)


def case_padding_by_hand(Z):
    padded = np.zeros((len(Z), 12), dtype=complex128)
    padded[:, 2:8] = Z
    spectrum = fft.fft(padded)
    spectrum *= RESPONSE
    spectrum[:, 9:] = 0
    return fft.ifft(spectrum)[:, 1:7].real


def case_in_place(Z, A):
    Z[:] = np.fft.ifft2(np.fft.fft2(Z) * A)
    A[::-1] = np.fft.fft(A).imag


def case_rows_in_loops(Z, A, n):
    for b in map[1 : len(Z) : 2]:
        Z[b, :n] = np.fft.fft(A[b], n)
    for b in range(1, len(Z)):
        Z[b] += np.fft.ifft(Z[b - 1])
    for b in map[0 : len(Z)]:
        power = abs(np.fft.rfft(A[b])) ** 2
        A[b, 0] = np.max(power)


def case_special_rows(Z):
    T = Z * 2
    T[0] *= 0.5
    Z[:] = np.fft.fft(T)


def case_read_only_by_its_writer(A):
    for i, j in map[0 : len(A), 0 : A.shape[1]]:
        A[i, j] = A[0, j] * 2 if i == 0 else A[i, j] + 1
