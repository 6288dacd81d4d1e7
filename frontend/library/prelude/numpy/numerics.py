"""Differences, integrals, interpolation, and small products."""


def diff(a: Array, n: int = 1, axis: int = -1) -> Array:
    assert n >= 0, "the order of a difference cannot be negative"
    later = _along(_axis(axis, a.ndim), slice(1, None))
    earlier = _along(_axis(axis, a.ndim), slice(None, -1))
    result = a
    for _ in tuple(range(n)):  # a tuple unrolls, which lets the shape change
        result = (np.not_equal if a.dtype == bool else np.subtract)(result[later], result[earlier])
    return result


def _slope(f: Array, step: float, axis: int) -> Array:
    assert np.ndim(step) == 0, "gradient takes an even spacing"
    assert f.shape[axis] >= 2, "a gradient needs at least two points"
    result = np.empty(f.shape, _inexact(f))
    values, slopes = (
        np.moveaxis(f.astype(result.dtype, copy=False), axis, 0),
        np.moveaxis(result, axis, 0),
    )
    slopes[1:-1] = (values[2:] - values[:-2]) / (2.0 * step)
    slopes[0] = (values[1] - values[0]) / step
    slopes[-1] = (values[-1] - values[-2]) / step
    return result


def gradient(
    f: Array,
    first: float = 1.0,
    second: float | None = None,
    third: float | None = None,
    *,
    axis: int | Shape | None = None,
) -> Array | tuple[Array, ...]:
    axes = tuple(range(f.ndim)) if axis is None else _as_tuple(axis)
    steps = (first,) * len(axes) if second is None else (first, second, third)[: len(axes)]
    slopes = tuple(_slope(f, step, along) for along, step in zip(axes, steps))
    return slopes if len(slopes) > 1 else slopes[0]


def trapezoid(y: Array, x: Array | None = None, dx: float = 1.0, axis: int = -1) -> Array:
    values = np.moveaxis(y, axis, -1)
    steps = dx if x is None else np.diff(np.moveaxis(x, axis if x.ndim > 1 else 0, -1))
    return np.sum(steps * (values[..., 1:] + values[..., :-1]) / 2.0, -1)


def _interpolated(x: float, xp: Array, fp: Array, left: float, right: float) -> float:
    above = _place(xp, x, "right")
    low, high = max(above - 1, 0), min(above, len(xp) - 1)
    if x < xp[0] or x > xp[-1] or x == xp[low]:
        return left if x < xp[0] else right if x > xp[-1] else fp[low]
    return (fp[high] - fp[low]) / (xp[high] - xp[low]) * (x - xp[low]) + fp[low]


def interp(
    x: Array, xp: Array, fp: Array, left: float | None = None, right: float | None = None
) -> Array:
    assert xp.ndim == 1 and xp.shape == fp.shape, "interp needs one value for each point"
    points, values = xp.astype(float), fp.astype(np.result_type(fp, np.float64))
    ends = (values[0] if left is None else left), (values[-1] if right is None else right)
    return _each(lambda at: _interpolated(float(at), points, values, *ends), x, values.dtype)


def _horner(p: Array, x: float) -> float:
    total = x.dtype.type(0)
    for coefficient in p:
        total = total * x + coefficient
    return total


def polyval(p: Array, x: Array) -> Array:
    dtype = np.result_type(p, x.dtype)
    return _each(lambda at: _horner(p, dtype.type(at)), x, dtype)


def _convolved(a: Array, v: Array, first: int, count: int) -> Array:
    """Part of the full convolution."""
    assert a.ndim == 1 and v.ndim == 1, "a convolution takes arrays of rank 1"
    assert len(a) > 0 and len(v) > 0, "a convolution takes no empty array"
    result = np.zeros(count, np.result_type(a, v))
    for i in map[0:count]:
        for j in map[max(first + i - len(a) + 1, 0) : min(first + i + 1, len(v))]:
            result[i] += a[first + i - j] * v[j]
    return result


def _extent_of(a: Array, v: Array, mode: str) -> tuple[int, int]:
    """How many elements of the full convolution a mode leaves out, and how many it keeps."""
    assert mode in ("full", "same", "valid"), "the mode must be 'full', 'same' or 'valid'"
    dropped = (min(len(a), len(v)) - 1) * (0 if mode == "full" else 1 if mode == "same" else 2)
    return dropped, len(a) + len(v) - 1 - dropped


def convolve(a: Array, v: Array, mode: str = "full") -> Array:
    dropped, count = _extent_of(a, v, mode)
    return _convolved(a, v, dropped // 2, count)


def correlate(a: Array, v: Array, mode: str = "valid") -> Array:
    dropped, count = _extent_of(a, v, mode)
    first = (dropped + int(len(v) > len(a))) // 2
    return _convolved(a, np.conj(v[::-1]) if v.dtype.kind == "c" else v[::-1], first, count)


def trace(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return np.sum(np.diagonal(a, offset, axis1, axis2), -1)


def vdot(a: Array, b: Array) -> Array:
    return np.dot((np.conj(a) if a.dtype.kind == "c" else a).flat, b.flat)


def kron(a: Array, b: Array) -> Array:
    rank = max(a.ndim, b.ndim)
    left, right, shape = (), (), ()
    for m, n in zip((1,) * (rank - a.ndim) + a.shape, (1,) * (rank - b.ndim) + b.shape):
        left, right, shape = left + (m, 1), right + (1, n), shape + (m * n,)
    return (a.reshape(left) * b.reshape(right)).reshape(shape)


def cross(a: Array, b: Array) -> Array:
    assert a.shape[-1] == 3 and b.shape[-1] == 3, "cross takes vectors of 3 elements"
    pairs = (1, 2), (2, 0), (0, 1)
    return np.stack([a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in pairs], -1)


def isclose(
    a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    is_near = (abs(a - b * 1.0) <= atol + rtol * abs(b * 1.0)) & np.isfinite(b)
    return is_near | (a == b) | (equal_nan & (a != a) & (b != b))


def allclose(
    a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(np.all(np.isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Array, a2: Array) -> bool:
    if a1.ndim != a2.ndim:
        return False
    return a1.shape == a2.shape and bool(np.all(a1 == a2))


def isscalar(element: object) -> bool:
    return not isinstance(element, (np.ndarray, tuple, list)) and element is not None


def iscomplexobj(x: Array) -> bool:
    return x.dtype.kind == "c"


def isreal(x: Array) -> Array:
    return x.imag == 0


def iscomplex(x: Array) -> Array:
    return x.imag != 0


def divmod(x1: Array, x2: Array) -> tuple[Array, Array]:
    return np.floor_divide(x1, x2), np.remainder(x1, x2)


def _float_type(x1: Array, x2: Array) -> DType:
    """The type of an elementary function of these operands."""
    return np.result_type(np.result_type(x1, x2), np.float32)


def modf(x: Array) -> tuple[Array, Array]:
    whole = np.trunc(x.astype(_float_type(x, x)))
    return np.where(np.isinf(x), 0, x - whole)[()], whole


def float_power(x1: Array, x2: Array) -> Array:
    return np.power(x1, x2, dtype=np.result_type(x1, x2, np.float64))


def heaviside(x1: Array, x2: Array) -> Array:
    return np.where(x1 == 0, x2, np.maximum(np.sign(x1 * 1.0), 0)).astype(_float_type(x1, x2))


def sinc(x: Array) -> Array:
    return np.where(x == 0, 1, np.sin(np.pi * x) / (np.pi * x))[()]


def logaddexp(x1: Array, x2: Array) -> Array:
    a, b = x1.astype(_float_type(x1, x2)), x2.astype(_float_type(x1, x2))
    return np.maximum(a, b) + np.log1p(np.exp(-np.where(a == b, 0, abs(a - b))))


def nan_to_num(
    x: Array, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    assert x.dtype.kind != "c", "nan_to_num takes real numbers; apply it to `.real` and `.imag`"
    if x.dtype.kind != "f":
        return x.copy()
    high = np.finfo(x.dtype).max if posinf is None else posinf
    low = np.finfo(x.dtype).min if neginf is None else neginf
    return np.select((x != x, x == np.inf, x == -np.inf), (nan, high, low), x).astype(x.dtype)
