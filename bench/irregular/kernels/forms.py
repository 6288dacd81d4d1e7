"""Other ways to write the examples, with the same parameters."""

import numpy as np


def query_mask(A, threshold, out):
    B = A[threshold < A]
    out[: len(B)] = B
    return len(B)


def histogram_loops(image, counts):
    counts[:] = 0
    for row in image:
        for level in row:
            counts[level] += 1


def histogram_bincount(image, counts):
    counts[:] = np.bincount(image.ravel(), minlength=256)


def histogram_edges(image, counts):
    counts[:] = np.histogram(image, bins=256, range=(0, 256))[0]


def spmv_loops(starts, cols, data, x, y):
    for i in range(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += data[k] * x[cols[k]]
        y[i] = total


def spmv_sum(starts, cols, data, x, y):
    for i in range(len(y)):
        a, b = starts[i], starts[i + 1]
        y[i] = np.sum(data[a:b] * x[cols[a:b]])


def spmv_dot(starts, cols, data, x, y):
    for i in range(len(y)):
        a, b = starts[i], starts[i + 1]
        y[i] = data[a:b] @ x[cols[a:b]]
