"""Selecting, repeating, padding and overwriting elements."""


def _along(axis: int, index: object) -> tuple:
    """The subscript that has `index` at one axis."""
    return (slice(None),) * axis + (index,)


def _with(shape: Shape, axis: int, extent: int) -> Shape:
    return shape[:axis] + (extent,) + shape[axis + 1 :]


def _as_tuple(value: int | Shape) -> Shape:
    return tuple(value) if isinstance(value, (tuple, list, np.ndarray)) else (value,)


def _lines(a: Array, axis: int | None) -> Array:
    """What an operation along an axis works on. Its axis is `_line_axis`."""
    return a.flat if axis is None else a


def _line_axis(a: Array, axis: int | None) -> int:
    return 0 if axis is None else _axis(axis, a.ndim)


def _each(function: Callable, x: Array, dtype: DType) -> Array:
    """Applies a function of numbers to each element."""
    result = np.empty(x.size, dtype)
    for i in map[0 : x.size]:
        result[i] = function(x.flat[i])
    return result.reshape(x.shape)[()]


def apply_along_axis(func1d: Callable, axis: int, arr: Array) -> Array:
    lines = np.moveaxis(arr, axis, -1)
    assert lines.ndim == 1 or lines[..., 0].size > 0, "there is no line to apply the function to"
    results = np.array([func1d(lines[index]) for index in np.ndindex(lines.shape[:-1])])
    results = results.reshape(lines.shape[:-1] + results.shape[1:])
    added = tuple(range(arr.ndim - 1, results.ndim))
    return np.moveaxis(results, added, [_axis(axis, arr.ndim) + i for i in range(len(added))])


def take(a: Array, indices: Array, axis: int | None = None) -> Array:
    return _lines(a, axis)[_along(_line_axis(a, axis), indices)].copy()


def _around(shape: Shape, indices: Array, axis: int) -> tuple[Array, ...]:
    assert indices.ndim == len(shape), "the indices must have the rank of the array"
    return _with(_grids(shape, int, True), _axis(axis, len(shape)), indices)


def take_along_axis(arr: Array, indices: Array, axis: int = -1) -> Array:
    return arr[_around(arr.shape, indices, axis)]


def put_along_axis(arr: Array, indices: Array, values: Array, axis: int) -> None:
    arr[_around(arr.shape, indices, axis)] = values


def compress(condition: Array, a: Array, axis: int | None = None) -> Array:
    assert condition.ndim == 1, "compress takes a condition of rank 1"
    kept = _lines(a, axis)[_along(_line_axis(a, axis), np.nonzero(condition)[0])]
    return kept


def extract(condition: Array, arr: Array) -> Array:
    return np.compress(condition.flat, arr)


def select(condlist: list[Array], choicelist: list[Array], default: Array = 0) -> Array:
    assert len(condlist) == len(choicelist), "select needs one choice for each condition"
    result = default
    for condition, choice in zip(condlist[::-1], choicelist[::-1]):
        result = np.where(condition, choice, result)
    return result


def fliplr(m: Array) -> Array:
    return np.flip(m, 1)


def flipud(m: Array) -> Array:
    return np.flip(m, 0)


def rot90(m: Array, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    flipped = np.flip(m, ((), axes[1], axes, axes[0])[k % 4])
    return np.swapaxes(flipped, *axes) if k % 2 else flipped


def tile(A: Array, reps: int | Shape) -> Array:
    counts = (1,) * (A.ndim - len(_as_tuple(reps))) + _as_tuple(reps)
    spaced, copies, merged = (), (), ()
    for count, extent in zip(counts, (1,) * (len(counts) - A.ndim) + A.shape):
        spaced += (1, extent)
        copies += (count, extent)
        merged += (count * extent,)
    return np.broadcast_to(A.reshape(spaced), copies).copy().reshape(merged)


def _repeat_evenly(a: Array, count: int, axis: int) -> Array:
    copies = np.broadcast_to(
        np.expand_dims(a, axis + 1), a.shape[: axis + 1] + (count,) + a.shape[axis + 1 :]
    )
    return copies.copy().reshape(_with(a.shape, axis, a.shape[axis] * count))


def _repeat_unevenly(a: Array, repeats: Array, axis: int) -> Array:
    counts = np.broadcast_to(repeats, a.shape[axis])
    assert np.all(counts >= 0), "a count of repeats is negative"
    ends = np.cumsum(counts)
    return np.take(a, np.searchsorted(ends, np.arange(counts.sum()), "right"), axis)


def repeat(a: Array, repeats: Array, axis: int | None = None) -> Array:
    return (
        _repeat_evenly(_lines(a, axis), repeats, _line_axis(a, axis))
        if repeats.ndim == 0
        else _repeat_unevenly(_lines(a, axis), repeats, _line_axis(a, axis))
    )


def append(arr: Array, values: Array, axis: int | None = None) -> Array:
    return np.concatenate((arr, values), axis)


def delete(arr: Array, obj: int, axis: int | None = None) -> Array:
    assert np.ndim(obj) == 0, "delete takes one index; for several, index with a mask"
    lines, along = _lines(arr, axis), _line_axis(arr, axis)
    gap = range(lines.shape[along])[obj]
    kept = np.arange(lines.shape[along] - 1)
    return np.take(lines, np.where(kept < gap, kept, kept + 1), along)


def split(ary: Array, indices_or_sections: int | Shape, axis: int = 0) -> list[Array]:
    cuts = indices_or_sections
    if not isinstance(cuts, (tuple, list)):
        assert ary.shape[axis] % cuts == 0, "split needs sections of equal size"
        cuts = [section * (ary.shape[axis] // cuts) for section in range(1, cuts)]
    ends = zip((None, *cuts), (*cuts, None))
    return [ary[_along(_axis(axis, ary.ndim), slice(start, stop))] for start, stop in ends]


def _widths(pad_width: int | Shape, rank: int) -> tuple[tuple[int, int], ...]:
    """The widths before and after each axis."""
    given = _as_tuple(pad_width)
    rows = given if isinstance(given[0], (tuple, list)) else (given,)
    assert len(rows) in (1, rank), "pad needs widths for each axis"
    pairs = ()
    for row in rows * (rank // len(rows)):
        assert len(row) <= 2 and min(row) >= 0, "pad needs two widths that are not negative"
        pairs += ((row[0], row[-1]),)
    return pairs


def _folded(indices: Array, extent: int, mode: str) -> Array:
    """The indices whose elements fill these places, some of which lie outside."""
    assert mode in ("edge", "wrap", "reflect", "symmetric"), "this mode of pad is not supported"
    period = max(2 * extent - 2, 1) if mode == "reflect" else 2 * extent
    mirror = period if mode == "reflect" else period - 1
    return (
        np.clip(indices, 0, extent - 1)
        if mode == "edge"
        else indices % extent
        if mode == "wrap"
        else np.minimum(indices % period, mirror - indices % period)
    )


def pad(
    array: Array, pad_width: int | Shape, mode: str = "constant", *, constant_values: Array = 0
) -> Array:
    assert constant_values.ndim == 0, "pad takes one constant for all sides"
    shape, inside = (), ()
    for extent, (before, after) in zip(array.shape, _widths(pad_width, array.ndim)):
        shape += (before + extent + after,)
        inside += (slice(before, before + extent),)
    if mode == "constant":
        result = np.full(shape, constant_values, array.dtype)
        result[inside] = array
    else:
        result = array
        for axis, (before, _) in enumerate(_widths(pad_width, array.ndim)):
            places = _folded(np.arange(shape[axis]) - before, array.shape[axis], mode)
            result = np.take(result, places, axis)
    return result


def copyto(dst: Array, src: Array, *, where: Array | None = None) -> None:
    np.positive(src, out=dst, where=where)


def putmask(a: Array, mask: Array, values: Array) -> None:
    assert values.shape in ((), a.shape), "putmask takes a number, or values of the array's shape"
    np.copyto(a, values, where=mask)


def put(a: Array, ind: Array, v: Array) -> None:
    a.flat[ind] = v


def fill_diagonal(a: Array, val: Array) -> None:
    assert a.ndim >= 2, "fill_diagonal takes an array of rank 2 or more"
    assert a.ndim == 2 or min(a.shape) == max(a.shape), "the dimensions must all be equal"
    diagonal = a
    for _ in a.shape[1:]:
        diagonal = np.diagonal(diagonal)
    np.positive(val, out=diagonal)
