"""Each `case_` function writes through views, masks or indices, or rebinds an array."""

import itertools


def case_views_reach_their_base(A, T, S):
    A.reshape(2, -1)[1, 3] = 10
    A.ravel()[::5] += 1
    A.reshape(7, 4).ravel()[1] = 2
    np.flip(A, 1)[0] = np.arange(7)
    A[1:].reshape(-1)[2] = -3
    A.T.flat[5] = 4
    T.T[1] *= 2
    np.moveaxis(T, 0, 2)[1, 1] = 7, 8
    np.expand_dims(T, 0).squeeze(0)[0, 0] = 0
    np.einsum("ii->i", S)[:] += 1
    np.fill_diagonal(S[1:], S[0, :3])
    np.split(A, 2)[1][:, -1] = 0.5
    made = np.zeros((3, 4)) + T[1]
    made.ravel()[5] = 9
    return made


def case_copies_leave_their_base(A, x):
    for copy in A.flatten(), A[[0, 1]], np.roll(A, 1), A.flat[2:5], np.take(A, [1]), np.sort(A):
        copy[0] = 100
    A[[0, 1]][0] = 100
    scaled = x.astype(np.float64)
    scaled *= 2
    return A.sum(), x.sum(), scaled


def case_reshape_that_may_copy(A):
    flat = A.T.reshape(-1)
    total = flat[3] + flat[-1]
    A[:] = 0
    A[0, :3] = total
    for t in range(3):
        A[:] = np.reshape(A.T.ravel() + t, A.shape)


def case_reshape_overlaps(A, B):
    A[:] = A.reshape(7, 4).T
    B.ravel()[1:] = B.ravel()[:-1]
    A[0] = A[::4, ::-1]


def case_masks(x, y, A, B, K):
    x[x < 0] = 0
    y[y[::-1] > 0] += y[y[::-1] > 0] ** 2
    positive = A > 0
    A[positive] = np.sqrt(A[positive]) + B[positive]
    B[:, x > 0] *= 2
    B[B[:, 0] > 0] = x
    K[~positive] = K[~positive][::-1]
    K[K > 1] = np.arange(np.count_nonzero(K > 1))
    chosen = B[positive]
    positive[:] = False
    A[positive] = 5
    np.putmask(y, y < 0, x)
    np.add(x, 1, out=x, where=y > 0.1)
    return chosen.sum(), chosen[0]


def case_mask_changes_between_uses(x, y):
    mask = x > 0
    before = y[mask].sum()
    where = np.nonzero(mask)[0]
    for i in range(3):
        y[mask] += 1
        mask[i] = not mask[i]
    y[where] *= 2
    return before, y[mask].sum()


def case_scatter(x, y, p, A, K):
    x[p] = x
    y[p % 3] += x
    A[p[:4] % 4, p[3:]] = 1, 2, 3, 4
    A[[0, 1]] = A[[1, 0]]
    A[:, p[:2]] -= A[:, p[1:3]]
    p[p] = np.arange(7)
    np.add.at(K, (p % 2, p % 3), 1)
    np.maximum.at(x, p // 2, x)
    np.put(K, [3, -1], 9)
    np.put_along_axis(A, np.argmin(A, 1, keepdims=True), 0, 1)


def case_out(x, y, A, S):
    np.multiply(x, x, x)
    np.add(x[:-1], x[1:], x[1:])
    np.dot(S, A.copy(), A)
    np.cumsum(y, out=y)
    np.clip(y, -1, 1, y)
    np.copyto(S, S.T)
    A.sort(0)


def case_rebinding(x, A, n):
    x = x[:, None] * x
    x = x.sum(0).astype(np.float32)
    total, previous = 0, None
    for row in A:
        total += row
        if previous is not None:
            total -= previous * row
        previous = row
    grid = np.arange(2 * n)
    grid.shape = 2, n
    return x, total, grid


def case_first_iteration_writes_the_argument(x, y, n):
    u, v = x, y
    for t in range(n):
        u[0] = t
        u = np.roll(u, 1) + 1
    for _ in range(n - 5):
        v[0] = 1
        v = v + 1
    v[1] = 2
    return u


def case_result_is_copied_back(x, n):
    u = x
    for _ in range(n):
        u = 0.5 * (u + u[::-1] ** 2)
    x[:] = u


def case_arrays_shrink(x, A):
    rest, total = x, 0.0
    while len(rest) > 0:
        total += rest.mean()
        rest = rest[1:]
    alive = A.flatten()
    for _ in range(4):
        if alive.size > 3:
            alive = alive[alive > alive.mean()] * 2
    return total, alive.sum()


def case_short_loops_unroll(A, B, T):
    total = np.zeros_like(T)
    for axis in range(T.ndim):
        total += np.roll(T, 1, axis)
    parts = []
    for i in range(2):
        parts += [(A, B)[i] * i]
    return total, np.stack(parts)


def case_iterators(A, T, n):
    for i, j in np.ndindex(A.shape):
        if A[i, j] > 0.8:
            break
        A[i, j] += i - j
    total = 0.0
    for (i, j, k), value in np.ndenumerate(T):
        total += value * (i + j * k)
    for i, j in itertools.product(range(1, n), range(2)):
        total += i * j
    return total


def case_list_of_unknown_length(x, y):
    doubled = [2 * value for value in x]
    x[:] = 0
    if y[0] > 0:
        y[:] = 1
    return np.array(doubled)


def total_of(first, *others):
    return first + sum(others)


def case_stars_and_empty_shapes(T, x, n):
    first, *middle, last = T.shape
    stretched, cell = np.zeros(1), np.zeros(())
    for _ in range(n):
        stretched = stretched + x
    cell[...] = first * last
    del last
    return total_of(stretched, *middle, cell), total_of(x)


def case_guards(x, n):
    if n < 0:
        raise ValueError("n is negative")
    with np.errstate(divide="ignore"):
        if x[:1] > -2:
            return 1 / x
    raise RuntimeError
