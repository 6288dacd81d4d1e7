"""Polybench's factorisations and linear solvers."""

import numpy as np


def cholesky(A):
    """Overwrites the lower triangle of A with L, where A = L L'."""
    A[0, 0] = np.sqrt(A[0, 0])
    A[1:, 0] /= A[0, 0]
    for j in range(1, A.shape[0]):
        A[j:, j] -= A[j:, :j] @ A[j, :j]
        A[j, j] = np.sqrt(A[j, j])
        A[j + 1 :, j] /= A[j, j]


def durbin(r):
    """Solves the Yule-Walker equations for the autocorrelations r."""
    y = np.zeros_like(r)
    y[0] = -r[0]
    reflection = -r[0]
    error = 1.0
    for k in range(1, r.shape[0]):
        error *= 1.0 - reflection * reflection
        reflection = -(r[k] + np.dot(np.flip(r[:k]), y[:k])) / error
        y[:k] += reflection * np.flip(y[:k])
        y[k] = reflection
    return y


def gramschmidt(A):
    """A = Q R by modified Gram-Schmidt. It overwrites A."""
    n = A.shape[1]
    Q = np.zeros_like(A)
    R = np.zeros((A.shape[1], A.shape[1]))
    for k in range(n):
        R[k, k] = np.sqrt(np.dot(A[:, k], A[:, k]))
        Q[:, k] = A[:, k] / R[k, k]
        for j in range(k + 1, n):
            R[k, j] = np.dot(Q[:, k], A[:, j])
            A[:, j] -= R[k, j] * Q[:, k]
    return Q, R


def lu(A):
    """Overwrites A with L, less its unit diagonal, and U. It does not pivot."""
    for k in range(A.shape[0] - 1):
        A[k + 1 :, k] /= A[k, k]
        A[k + 1 :, k + 1 :] -= A[k + 1 :, k][:, np.newaxis] * A[k, k + 1 :]


def ludcmp(A, b):
    """Solves A x = b, leaving the factors in A."""
    n = A.shape[0]
    lu(A)
    y = np.zeros_like(b)
    for i in range(n):
        y[i] = b[i] - A[i, :i] @ y[:i]
    x = np.zeros_like(b)
    for i in range(n - 1, -1, -1):
        x[i] = (y[i] - A[i, i + 1 :] @ x[i + 1 :]) / A[i, i]
    return x


def trisolv(L, b):
    x = np.zeros_like(b)
    for i in range(b.shape[0]):
        x[i] = (b[i] - L[i, :i] @ x[:i]) / L[i, i]
    return x
