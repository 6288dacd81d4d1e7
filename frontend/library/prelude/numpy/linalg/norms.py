"""Norms of vectors and matrices."""


def _vector_norm(x: Array, ord: float | None, axis: int | Shape | None, keepdims: bool) -> Array:
    if ord is None or ord == 2:
        return np.sqrt(np.sum(_squared(x), axis, keepdims=keepdims))
    if ord == np.inf:
        return np.max(abs(x), axis, keepdims=keepdims, initial=0)
    if ord == -np.inf:
        return np.min(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return np.sum(x != 0, axis, x.real.dtype, keepdims=keepdims)
    return np.sum(abs(x) ** float(ord), axis, keepdims=keepdims) ** (1 / float(ord))


def _matrix_norm(x: Array, ord: float, axes: tuple[int, int], keepdims: bool) -> Array:
    assert abs(ord) in (1, np.inf), "of the norms of a matrix, 'fro', 1 and inf are supported"
    sums = np.sum(abs(x), axes[0] if abs(ord) == 1 else axes[1], keepdims=True)
    return (np.max if ord > 0 else np.min)(sums, axes, keepdims=keepdims)


def norm(
    x: Array,
    ord: float | str | None = None,
    axis: int | Shape | None = None,
    keepdims: bool = False,
) -> Array:
    axes = tuple(range(x.ndim)) if axis is None else _as_tuple(axis)
    if isinstance(ord, str):
        assert ord == "fro" and len(axes) == 2, "the only named norm supported is a matrix's 'fro'"
    is_euclidean = ord is None or isinstance(ord, str)
    assert is_euclidean or len(axes) <= 2, "a norm is of a vector or of a matrix"
    return (_vector_norm if is_euclidean or len(axes) == 1 else _matrix_norm)(
        x.astype(_inexact(x)), None if is_euclidean else ord, axes, keepdims
    )
