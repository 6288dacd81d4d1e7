"""Polybench's stencils."""

import numpy as np


def adi(steps, u):
    """Diffusion by alternating directions, with the boundary held at 1."""
    n = u.shape[0]
    rx = 2.0 * n * n / steps
    ry = 1.0 * n * n / steps
    a = -rx / 2.0
    b = 1.0 + rx
    d = -ry / 2.0
    e = 1.0 + ry
    v = np.ones_like(u)
    p = np.zeros_like(u)
    q = np.ones_like(u)
    for _step in range(steps):
        # Thomas's algorithm down every column at once.
        for j in range(1, n - 1):
            pivot = a * p[1:-1, j - 1] + b
            source = (1.0 + 2.0 * d) * u[j, 1:-1] - d * (u[j, :-2] + u[j, 2:])
            p[1:-1, j] = -a / pivot
            q[1:-1, j] = (source - a * q[1:-1, j - 1]) / pivot
        for j in range(n - 2, 0, -1):
            v[j, 1:-1] = p[1:-1, j] * v[j + 1, 1:-1] + q[1:-1, j]

        # And along every row.
        u[1:-1, 0] = 1.0
        u[1:-1, -1] = 1.0
        for j in range(1, n - 1):
            pivot = d * p[1:-1, j - 1] + e
            source = (1.0 + 2.0 * a) * v[1:-1, j] - a * (v[:-2, j] + v[2:, j])
            p[1:-1, j] = -d / pivot
            q[1:-1, j] = (source - d * q[1:-1, j - 1]) / pivot
        for j in range(n - 2, 0, -1):
            u[1:-1, j] = p[1:-1, j] * u[1:-1, j + 1] + q[1:-1, j]


def fdtd_2d(ex, ey, hz, source):
    """Maxwell's equations on Yee's grid, one step for each value of the source."""
    for t in range(source.shape[0]):
        ey[0, :] = source[t]
        ey[1:, :] -= 0.5 * (hz[1:, :] - hz[:-1, :])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])


def diffuse(old, new):
    centre = old[1:-1, 1:-1, 1:-1]
    new[1:-1, 1:-1, 1:-1] = centre + 0.125 * (
        (old[2:, 1:-1, 1:-1] - 2.0 * centre + old[:-2, 1:-1, 1:-1])
        + (old[1:-1, 2:, 1:-1] - 2.0 * centre + old[1:-1, :-2, 1:-1])
        + (old[1:-1, 1:-1, 2:] - 2.0 * centre + old[1:-1, 1:-1, :-2])
    )


def heat_3d(steps, A, B):
    for _step in range(steps):
        diffuse(A, B)
        diffuse(B, A)


def jacobi_1d(steps, A, B):
    for _step in range(steps):
        B[1:-1] = 0.33333 * (A[:-2] + A[1:-1] + A[2:])
        A[1:-1] = 0.33333 * (B[:-2] + B[1:-1] + B[2:])


def jacobi_2d(steps, A, B):
    for _step in range(steps):
        B[1:-1, 1:-1] = 0.2 * (
            A[:-2, 1:-1] + A[1:-1, :-2] + A[1:-1, 1:-1] + A[1:-1, 2:] + A[2:, 1:-1]
        )
        A[1:-1, 1:-1] = 0.2 * (
            B[:-2, 1:-1] + B[1:-1, :-2] + B[1:-1, 1:-1] + B[1:-1, 2:] + B[2:, 1:-1]
        )


def seidel_2d(steps, A):
    """Each point becomes the mean of nine, in place, so it waits for the one on its left."""
    rows, columns = A.shape
    for _step in range(steps):
        for i in range(1, rows - 1):
            outer = A[i - 1, :] + A[i + 1, :]
            known = outer[:-2] + outer[1:-1] + outer[2:] + A[i, 1:-1] + A[i, 2:]
            for j in range(1, columns - 1):
                A[i, j] = (A[i, j - 1] + known[j - 1]) / 9.0
