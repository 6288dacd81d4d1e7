"""Selections that keep about `share` of the elements. `x` holds those of `a`, and `p` repeats."""

import numpy as np


def padded(values, length):
    result = np.full((length, *values.shape[1:]), -1, values.dtype)
    result[: len(values)] = values
    return result


def reading(a, x, p, share):
    rows, columns = np.where(a < share)
    return (
        padded(x[x < share], len(x)),
        padded(np.extract(a < share, a), a.size),
        padded(rows * 10000 + columns, a.size),
        padded(a[a[:, 0] < share], len(a)),
        padded(np.compress(np.sin(x) < share, p), len(x)),
        len(x[x > share]),
        np.unique(p[:99], return_counts=True)[1].max(initial=0),
    )


def writing(a, x, p, share):
    last, total = np.zeros(9, np.float32), np.zeros(9, int)
    chosen = x < share
    last[p[chosen]] = x[chosen]
    np.add.at(total, p[chosen], 1)
    a[a < share] = np.arange(np.count_nonzero(chosen))
    kept = x[x < share]
    x[: len(kept)] = kept
    return last, total
