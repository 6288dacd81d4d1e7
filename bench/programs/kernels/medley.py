"""Polybench's statistics, image filter and dynamic programs."""

import numpy as np


def correlation(data):
    """Pearson's coefficients between the columns."""
    n = data.shape[0]
    centred = data - np.sum(data, axis=0) / n
    deviation = np.sqrt(np.sum(centred * centred, axis=0) / n)
    deviation[deviation <= 0.1] = 1.0
    scaled = centred / (np.sqrt(n) * deviation)
    corr = scaled.T @ scaled
    for i in range(data.shape[1]):
        corr[i, i] = 1.0
    return corr


def covariance(data):
    n = data.shape[0]
    centred = data - np.sum(data, axis=0) / n
    return centred.T @ centred / (n - 1)


def deriche(alpha, image):
    """Deriche's recursive smoothing filter: a pass each way along the rows, then the columns."""
    rows, columns = image.shape
    decay = np.exp(-alpha)
    k = (1.0 - decay) ** 2 / (1.0 + 2.0 * alpha * decay - decay * decay)
    a1 = k
    a2 = k * decay * (alpha - 1.0)
    a3 = k * decay * (alpha + 1.0)
    a4 = -k * decay * decay
    b1 = 2.0 * decay
    b2 = -decay * decay

    # Two cells of zeros on each side start the recurrences.
    x = np.zeros((image.shape[0] + 4, image.shape[1] + 4))
    causal = np.zeros_like(x)
    anti = np.zeros_like(x)
    x[2:-2, 2:-2] = image
    for j in range(2, columns + 2):
        causal[:, j] = (
            a1 * x[:, j] + a2 * x[:, j - 1] + b1 * causal[:, j - 1] + b2 * causal[:, j - 2]
        )
    for j in range(columns + 1, 1, -1):
        anti[:, j] = a3 * x[:, j + 1] + a4 * x[:, j + 2] + b1 * anti[:, j + 1] + b2 * anti[:, j + 2]
    x[:] = causal + anti
    for i in range(2, rows + 2):
        causal[i] = a1 * x[i] + a2 * x[i - 1] + b1 * causal[i - 1] + b2 * causal[i - 2]
    for i in range(rows + 1, 1, -1):
        anti[i] = a3 * x[i + 1] + a4 * x[i + 2] + b1 * anti[i + 1] + b2 * anti[i + 2]
    return causal[2:-2, 2:-2] + anti[2:-2, 2:-2]


def floyd_warshall(path):
    for k in range(path.shape[0]):
        path[:] = np.minimum(path, path[:, k][:, np.newaxis] + path[k, :])


def nussinov(bases):
    """The most pairs in each stretch of an RNA strand. Bases pair if their codes add up to 3."""
    n = bases.shape[0]
    table = np.zeros((bases.size, bases.size), dtype=np.int32)
    for i in range(n - 2, -1, -1):
        for j in range(i + 1, n):
            best = table[i + 1, j - 1]
            if j - i > 1 and bases[i] + bases[j] == 3:
                best += 1
            table[i, j] = max(best, np.max(table[i, i:j] + table[i + 1 : j + 1, j]))
    return table
