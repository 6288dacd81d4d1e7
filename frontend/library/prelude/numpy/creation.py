"""Arrays made from a rule."""


def _sliced(start: float | None, stop: float, step: complex | None) -> Array:
    """What a slice stands for in `np.mgrid` and `np.r_`."""
    first = 0 if start is None else start
    return (
        np.linspace(first, stop, int(abs(step)))
        if isinstance(step, complex)
        else np.arange(first, stop, step)
    )


def _grids(shape: Shape, dtype: DType, sparse: bool = False) -> tuple[Array, ...]:
    return np.meshgrid(
        *[np.arange(extent, dtype=dtype) for extent in shape], sparse=sparse, indexing="ij"
    )


def indices(dimensions: Shape, dtype: DType = int, sparse: bool = False) -> Array:
    return _grids(dimensions, dtype, True) if sparse else np.array(_grids(dimensions, dtype))


def fromfunction(function: Callable, shape: Shape, *, dtype: DType = float) -> Array:
    return function(*_grids(shape, dtype))


def identity(n: int, dtype: DType | None = None) -> Array:
    return np.eye(n, dtype=dtype)


def logspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, base: float = 10.0
) -> Array:
    return base ** np.linspace(start, stop, num, endpoint)


def tril(m: Array, k: int = 0) -> Array:
    return np.where(np.tri(*m.shape[-2:], k=k, dtype=bool), m, m.dtype.type(0))


def triu(m: Array, k: int = 0) -> Array:
    return np.where(np.tri(*m.shape[-2:], k=k - 1, dtype=bool), m.dtype.type(0), m)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, Array]:
    return np.nonzero(np.tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, Array]:
    return np.nonzero(~np.tri(n, m, k - 1, bool))


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    return (np.arange(n),) * ndim


def diagflat(v: Array, k: int = 0) -> Array:
    result = np.zeros((v.size + abs(k), v.size + abs(k)), v.dtype)
    np.diagonal(result, k)[:] = v.flat
    return result


def diag(v: Array, k: int = 0) -> Array:
    assert v.ndim in (1, 2), "diag takes an array of rank 1 or 2"
    return np.diagflat(v, k) if v.ndim == 1 else np.diagonal(v, k)


def vander(x: Array, N: int | None = None, increasing: bool = False) -> Array:
    count = len(x) if N is None else N
    return x[:, None] ** (np.arange(count) if increasing else np.arange(count - 1, -1, -1))


def _raised_cosine(count: int, level: float) -> Array:
    phase = np.pi * np.arange(1 - count, count, 2) / max(count - 1, 1)
    return level + (1 - level) * np.cos(phase)


def hanning(M: int) -> Array:
    return _raised_cosine(M, 0.5)


def hamming(M: int) -> Array:
    return _raised_cosine(M, 0.54)
