"""Sorting, and finding positions."""


def _position_of(best: Array, a: Array, axis: int | None, keepdims: bool) -> Array:
    """Where the first element lies that is `best` or NaN."""
    shape = a.shape if axis is None else _with((1,) * a.ndim, _axis(axis, a.ndim), a.shape[axis])
    count = _count(a, axis)
    return np.min(
        np.where((a == best) | (a != a), np.arange(count).reshape(shape), count),
        axis,
        keepdims=keepdims,
    )


def argmin(a: Array, axis: int | None = None, *, keepdims: bool = False) -> Array:
    return _position_of(a.min(axis, keepdims=True), a, axis, keepdims)


def argmax(a: Array, axis: int | None = None, *, keepdims: bool = False) -> Array:
    return _position_of(a.max(axis, keepdims=True), a, axis, keepdims)


def flatnonzero(a: Array) -> Array:
    return np.nonzero(a.flat)[0]


def argwhere(a: Array) -> Array:
    return np.stack(np.nonzero(a), 1)


def unravel_index(indices: Array, shape: Shape) -> tuple[Array, ...]:
    assert np.all((indices >= 0) & (indices < np.prod(shape))), "an index is outside the shape"
    rest, coordinates = indices.astype(int), ()
    for extent in _as_tuple(shape)[::-1]:
        coordinates = (rest % extent, *coordinates)
        rest = rest // extent
    return coordinates


def ix_(first: Array, second: Array) -> tuple[Array, Array]:
    rows = np.flatnonzero(first) if first.dtype == bool else first
    columns = np.flatnonzero(second) if second.dtype == bool else second
    return rows[:, None], columns[None, :]


def _precedes(a: float, b: float) -> bool:
    """NaN comes last."""
    return (a < b) | ((a == a) & (b != b))


def _merge_sort(items: Array, key: Callable) -> None:
    """Merges ever longer runs from one row of a buffer into the other. It is stable."""
    n = len(items)
    runs = np.empty((2, n), items.dtype)
    runs[0] = items
    source, width = 0, 1
    while width < n:
        old, new = runs[source % 2], runs[1 - source % 2]
        for start in map[0 : n : 2 * width]:
            middle, end = min(start + width, n), min(start + 2 * width, n)
            left, right = start, middle
            for k in range(start, end):
                a, b = old[min(left, middle - 1)], old[min(right, end - 1)]
                takes_right = (left == middle) | ((right < end) & _precedes(key(b), key(a)))
                new[k] = b if takes_right else a
                left, right = left + int(not takes_right), right + int(takes_right)
        source, width = source + 1, 2 * width
    items[:] = runs[source % 2]


def sort(a: Array, axis: int | None = -1, kind: str | None = None) -> Array:
    result = _lines(a, axis).copy()
    result.sort(_line_axis(a, axis))
    return result


def _order_line(line: Array, order: Array) -> None:
    order[:] = np.arange(len(line))
    _merge_sort(order, lambda i: line[i])


def argsort(a: Array, axis: int | None = -1, kind: str | None = None) -> Array:
    lines = _lines(a, axis)
    order = np.empty(lines.shape, int)
    _for_each_line(_order_line, _line_axis(a, axis), lines, order)
    return order


def _place(a: Array, x: float, side: str) -> int:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        is_above = _precedes(a[middle], x) if side == "left" else not _precedes(x, a[middle])
        low, high = (middle + 1 if is_above else low), (high if is_above else middle)
    return low


def searchsorted(a: Array, v: Array, side: str = "left") -> Array:
    assert a.ndim == 1, "searchsorted searches an array of rank 1"
    assert side in ("left", "right"), "the side must be 'left' or 'right'"
    return _each(lambda x: _place(a, x, side), v, int)


def digitize(x: Array, bins: Array, right: bool = False) -> Array:
    assert np.all(bins[:-1] <= bins[1:]), "digitize takes bins that increase"
    return np.searchsorted(bins, x, "left" if right else "right")


def unique(ar: Array, *, return_inverse: bool = False, return_counts: bool = False) -> Array:
    ordered = np.sort(ar, None)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = _precedes(ordered[:-1], ordered[1:])
    results = (ordered[is_new],)
    if return_inverse:
        results += (np.searchsorted(results[0], ar),)
    if return_counts:
        results += (np.diff(np.append(np.flatnonzero(is_new), len(ordered))),)
    return results if len(results) > 1 else results[0]


def isin(element: Array, test_elements: Array) -> Array:
    ordered = np.sort(test_elements, None)
    found = np.searchsorted(ordered, element, "right") > np.searchsorted(ordered, element)
    return found & (element == element)
