"""Kernels that are also plain Python. A parameter's name says which argument it gets."""

WEIGHTS = np.array([0.25, 0.5, 0.25])
PRIMES = [2, 3, 5, 7, 11, 13, 17]
ROWS, COLUMNS = 2, 3
GRID = np.arange(ROWS)[:, None] * 10 + np.arange(COLUMNS)
MASK = (1 << 64) - 1


def double(v):
    v *= 2
    return v


def find(v, limit=0.5, *, missing=-1):
    for i in range(len(v)):
        if v[i] > limit:
            return i
    return missing


def classify(v):
    if v < -0.5:
        return -1
    elif v < 0.5:
        return 0.5
    return v


def case_branches(x, n):
    out = np.zeros(len(x))
    for i in range(len(x)):
        if x[i] < -0.5:
            t = 1
        elif -0.5 <= x[i] < 0 or i == n:
            t = x[i]
        else:
            t = 2.5
        k = i - 1 if i > 0 else 0
        out[i] = t + classify(x[k]) + (x[i] > 0 and not i % 2) + (i % 3 or 7)
    return out


def case_jumps(x, n):
    total = 0
    for i in range(len(x)):
        if i == 1:
            continue
        for j in range(i, -1, -2):
            if x[j] > 0.7:
                break
            total += x[j]
        else:
            total -= 1
            if i > n:
                break
    return total, i, j, find(x), find(x, missing=-9, limit=5)


def case_while(n, x):
    steps, value = 0, n + 22
    while value != 1:
        value = value // 2 if value % 2 == 0 else 3 * value + 1
        steps += 1
    k = 0
    while k < len(x) and classify(x[k]) > -1:
        k += 1
    else:
        k += 100
    while True:
        last = k * x[0]
        k -= 7
        if k < 0:
            break
    return steps, k, last


def case_carried(x, n):
    a, b = 0, 1
    for _ in range(n * 2):
        a, b = b, a + b
    out = np.zeros_like(x)
    for i in range(len(x)):
        if i > 0:
            out[i] = previous
        previous = x[i] * 2  # noqa: F841
    c = d = x[0]
    c += 1
    return a, b, out, c, d


def case_weak_numbers(f, n, s):
    total = 0.0
    for i in range(len(f)):
        total += f[i] * i
    scale = math.sqrt(n) / len(f)
    return (
        total,
        f * s / n,
        f * scale,
        f * np.sqrt(n),
        f * float(f[0]),
        f[0] + 1j,
        2**-2,
        True + True,
    )


def case_swaps(x, y, n):
    x[0], x[1] = x[1], x[0]
    u, v = x, y
    for _ in range(n):
        v[1:-1] = 0.5 * (u[:-2] + u[2:])
        u, v = v, u
    u[0] = 42
    w = x if y[3] > 0 else y[1:]
    w[2] = -1
    return u, len(w)


def case_rebinding(x, y, n):
    u = x
    for _ in range(n):
        u = u * 0.5 + y
    older, newer = np.zeros_like(y), np.ones_like(y)
    for _ in range(n):
        older, newer = newer, older + newer
        newer[0] = 0
    if x[0] > 0:
        t = x + 1
    elif n > 2:
        t = np.ones(3)
    else:
        t = y
    t[0] = 9
    return u, older, newer, np.sum(t)


def case_overlap(x, y, A):
    x[1:] = x[:-1]
    y[:] += y[::-1]
    y[:] = y / y[0]
    A[1:, ::2] -= A[0, ::2]
    A[:, :4] = A[:, :4].T
    A[0] = np.sum(A, axis=0)


def case_order_of_evaluation(x, y):
    first = x[0] + double(x)[0]
    second = (x + 1) + double(x)
    third = x + double(x)
    y[0] += double(y)[1]
    y[2:4] = double(y[1:3])
    return first, second, third


def case_broadcasting(A, x, T):
    return (
        A + x,
        A[:, None, :] * A[None, :, :],
        A - A[:, 2:3],
        A[:, -1:] * x[:1],
        T[..., 1] + T[:, :, -1],
        T[1, ..., None],
        np.exp(x[:4])[:, None] * A,
        (A + 1)[1:, 2][::-1],
        A[::-1, 1::3][1:][0, 1],
    )


def case_axes(T, A, x):
    out = np.empty((2, 4))
    np.sum(T * T, axis=1, out=out)
    return (
        out,
        T.sum(),
        np.prod(T, axis=-1),
        T.max(axis=(0, 2)),
        T - T.min(axis=1, keepdims=True),
        np.max(x, initial=5),
        np.mean(A, axis=1),
        np.all(A > -2),
        A @ x,
        x @ A.T,
        np.dot(x, x),
        T @ A,
        T.transpose(2, 0, 1),
        np.swapaxes(T, 0, 2),
        np.outer(x, A[0]),
    )


def case_creation(x, n):
    filled = np.empty_like(x, dtype=np.int16)
    filled.fill(3)
    copy = x.copy()
    copy[0] = 5
    return (
        filled,
        copy,
        np.ones((n, 2), np.float32),
        np.full(n, 7),
        np.full_like(x, 2),
        np.arange(n, -4, -3),
        np.linspace(0, 1, n),
        np.linspace(-1, x[0], n, endpoint=False),
        np.eye(3),
        np.array([[1, x[0]], [n, 4]]),
        np.zeros(x.shape + (2,), dtype="int8"),
    )


def case_maps(A, p, n):
    counts = np.zeros(3, int64)
    out = np.zeros_like(A)
    low, count = np.inf, 0
    for i, j in map[0 : A.shape[0], 6:0:-2]:
        t = A[i, j]
        low = min(low, t)
        if t < 0:
            continue
        count = count + 1
        out[i, p[j]] = t
    for i in map[0 : len(p)]:
        counts[p[i] % 3] += i
    for i in map[0:4]:
        for j in map[i : p[i] : n - 3]:
            out[i, j] -= 1
    return counts, out, low, count


def case_data_dependent_shapes(p, x):
    total = 0.0
    for i in range(len(p)):
        k = p[i]
        window = np.ones(k) * x[:k]
        total += np.sum(window) + np.sum(x[k::-2]) + x[-k]
    return total


def case_constants(x, p):
    out = np.zeros(5)
    for i in map[0:5]:
        out[i] = np.sum(WEIGHTS * x[i : i + 3]) + PRIMES[p[i]]
    for k, prime in enumerate(PRIMES[:3]):
        out[k] *= prime
    return out, GRID + 1, uint64(MASK) >> uint64(p[0]), 1 / 2**70


def case_iteration(x, y, A):
    total = 0.0
    for i, (a, b) in enumerate(zip(x, reversed(y))):  # noqa: B905
        total += i * a - b
    for row in A:
        row[0] = total
    for part in (x, y[2:]):
        part += 1
    rows, columns = A.shape
    return total, rows * columns == A.size, A.ndim, 4 in A.shape, sum(x), max(y), min(3, rows, 9)


def case_complex(z, x):
    w = z.copy()
    w.real = x
    w.imag[1:] *= 2
    phase = cmath.exp(1j * math.pi / 7) * complex(x[0], -1)
    return w, abs(z[0]), z[1].conjugate() * phase, np.sum(z * z.conj()).real, cmath.phase(z[2])


def case_python_numbers(x, n, s):
    def scaled(v):
        return v * s

    return (
        int(x[0] * 10),
        round(2.5) + round(x[1] * 10),
        round(x[2], 2),
        math.floor(-s) + math.ceil(s),
        math.log(n, 2) + math.hypot(3, n) + math.erf(s) + math.pow(n, 2) + math.atan2(s, -1),
        -n // 2,
        -n % 3,
        divmod(n, -3)[1],
        pow(n, 3),
        bool(n),
        scaled(n),
        np.iinfo(np.int8).min + n,
        np.finfo(np.float32).eps,
    )
