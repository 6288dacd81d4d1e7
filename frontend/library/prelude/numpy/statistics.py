"""Running totals, moments and quantiles."""


def _inexact(a: Array) -> DType:
    return a.dtype if a.dtype.kind in ("f", "c") else np.float64


def _widened(a: Array) -> DType:
    """The type in which sums and products accumulate."""
    return np.uint64 if a.dtype.kind == "u" else np.int64 if a.dtype.kind in ("b", "i") else a.dtype


def _squared(a: Array) -> Array:
    return a.real * a.real + a.imag * a.imag if a.dtype.kind == "c" else a * a


def _count(a: Array, axis: int | Shape | None) -> int:
    """How many elements each result of a reduction has."""
    return a.size if axis is None else int(np.prod([1] + [a.shape[i] for i in _as_tuple(axis)]))


def cumsum(a: Array, axis: int | None = None, dtype: DType | None = None) -> Array:
    return np.add.accumulate(_lines(a, axis), _line_axis(a, axis), dtype)


def cumprod(a: Array, axis: int | None = None, dtype: DType | None = None) -> Array:
    return np.multiply.accumulate(_lines(a, axis), _line_axis(a, axis), dtype)


def count_nonzero(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    return np.sum(a != 0, axis, keepdims=keepdims)


def ptp(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


def var(
    a: Array,
    axis: int | Shape | None = None,
    dtype: DType | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    mean = np.mean(a, axis, dtype, keepdims=True)
    total = np.sum(_squared(a - mean), axis, keepdims=keepdims)
    return (total / max(_count(a, axis) - ddof, 0)).astype(total.dtype if dtype is None else dtype)


def std(
    a: Array,
    axis: int | Shape | None = None,
    dtype: DType | None = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    return np.sqrt(np.var(a, axis, dtype, ddof=ddof, keepdims=keepdims))


def average(
    a: Array, axis: int | None = None, weights: Array | None = None, *, keepdims: bool = False
) -> Array:
    if weights is None:
        return np.mean(a, axis, keepdims=keepdims)
    dtype = np.result_type(_inexact(a), weights)
    spread = (
        weights
        if weights.ndim == a.ndim
        else weights.reshape(_with((1,) * a.ndim, _axis(axis, a.ndim), len(weights)))
    )
    total = np.sum(np.broadcast_to(spread, a.shape), axis, dtype, keepdims=keepdims)
    assert np.all(total != 0), "the weights sum to zero"
    return np.sum(a.astype(dtype) * spread, axis, keepdims=keepdims) / total


def _without_nan(a: Array, instead: float) -> Array:
    return np.where(a != a, instead, a) if a.dtype.kind in ("f", "c") else a


def nansum(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    return np.sum(_without_nan(a, 0), axis, keepdims=keepdims)


def nanmean(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    total = np.nansum(a.astype(_inexact(a)), axis, keepdims=keepdims)
    return (total / np.sum(a == a, axis, keepdims=keepdims)).astype(total.dtype)


def _unless_all_nan(result: Array, a: Array, axis: int | Shape | None, keepdims: bool) -> Array:
    if a.dtype.kind != "f":
        return result
    return np.where(np.all(a != a, axis, keepdims=keepdims), np.nan, result)[()]


def nanmin(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    least = np.min(_without_nan(a, np.inf), axis, keepdims=keepdims)
    return _unless_all_nan(least, a, axis, keepdims)


def nanmax(a: Array, axis: int | Shape | None = None, *, keepdims: bool = False) -> Array:
    most = np.max(_without_nan(a, -np.inf), axis, keepdims=keepdims)
    return _unless_all_nan(most, a, axis, keepdims)


def _ranked(a: Array, axis: int | None) -> Array:
    """Sorted along an axis, which comes first. A line that has a NaN is all NaN."""
    lines = np.moveaxis(np.sort(a, axis), _line_axis(a, axis), 0)
    return np.where(lines[-1] != lines[-1], lines[-1], lines).astype(_inexact(a))


def median(a: Array, axis: int | None = None) -> Array:
    ranked = _ranked(a, axis)
    low, high = ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2]
    return np.where(len(ranked) % 2 == 1, low, (low + high) / 2)[()]


def quantile(a: Array, q: Array, axis: int | None = None) -> Array:
    assert np.all((q >= 0) & (q <= 1)), "a quantile must lie between 0 and 1"
    ranked = _ranked(a, axis)
    place = q * (len(ranked) - 1)
    if q.dtype.kind != "f":
        return ranked[place].astype(a.dtype)
    below = np.floor(place).astype(int)
    low, high = ranked[below], ranked[np.minimum(below + 1, len(ranked) - 1)]
    part = np.reshape(place - below, np.shape(q) + (1,) * (ranked.ndim - 1))
    return (low + (high - low) * part).astype(np.result_type(ranked, q))[()]


def percentile(a: Array, q: Array, axis: int | None = None) -> Array:
    return np.quantile(a, q / 100, axis)


def _variables(m: Array, rowvar: bool) -> Array:
    return np.atleast_2d(m if rowvar else m.T)


def cov(
    m: Array,
    y: Array | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
) -> Array:
    rows = _variables(m, rowvar)
    if y is not None:
        rows = np.vstack((rows, _variables(y, rowvar)))
    centred = rows - rows.mean(1, np.result_type(rows, np.float64), keepdims=True)
    lost = ddof if ddof is not None else 0 if bias else 1
    return np.squeeze(centred @ centred.T.conj() / max(rows.shape[1] - lost, 0))


def corrcoef(x: Array, y: Array | None = None, rowvar: bool = True) -> Array:
    covariance = np.cov(x, y, rowvar)
    deviations = np.sqrt(np.diagonal(covariance))
    return np.clip(covariance / deviations[:, None] / deviations, -1, 1)
