"""Polybench's BLAS routines and its other products of matrices and vectors."""

import numpy as np


def gemm(alpha, beta, C, A, B):
    C[:] = alpha * (A @ B) + beta * C


def gemver(alpha, beta, A, u1, v1, u2, v2, w, x, y, z):
    A += u1[:, np.newaxis] * v1 + u2[:, np.newaxis] * v2
    x += beta * (y @ A) + z
    w += alpha * (A @ x)


def gesummv(alpha, beta, A, B, x):
    return alpha * (A @ x) + beta * (B @ x)


def symm(alpha, beta, C, A, B):
    """C = alpha A B + beta C, where only the lower triangle of the symmetric A is stored."""
    row = np.zeros(A.shape[0])
    for i in range(C.shape[0]):
        row[i:] = A[i:, i]
        row[: i + 1] = A[i, : i + 1]
        C[i] = alpha * (row @ B) + beta * C[i]


def syr2k(alpha, beta, C, A, B):
    """The lower triangle of C = alpha (A B' + B A') + beta C."""
    for i in range(C.shape[0]):
        C[i, : i + 1] *= beta
        C[i, : i + 1] += alpha * (A[: i + 1] @ B[i] + B[: i + 1] @ A[i])


def syrk(alpha, beta, C, A):
    """The lower triangle of C = alpha A A' + beta C."""
    for i in range(C.shape[0]):
        C[i, : i + 1] *= beta
        C[i, : i + 1] += alpha * (A[: i + 1] @ A[i])


def trmm(alpha, A, B):
    """B = alpha A' B, where A is lower triangular with a unit diagonal."""
    for i in range(B.shape[0] - 1):
        B[i] += A[i + 1 :, i] @ B[i + 1 :]
    B *= alpha


def two_mm(alpha, beta, A, B, C, D):
    D[:] = alpha * (A @ B @ C) + beta * D


def three_mm(A, B, C, D):
    return (A @ B) @ (C @ D)


def atax(A, x):
    return A.T @ (A @ x)


def bicg(A, p, r):
    s = r @ A
    q = A @ p
    return s, q


def doitgen(A, C4):
    for r in range(A.shape[0]):
        A[r] = A[r] @ C4


def mvt(x1, x2, y1, y2, A):
    x1 += A @ y1
    x2 += A.T @ y2
