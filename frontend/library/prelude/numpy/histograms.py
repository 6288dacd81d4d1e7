"""Counting values into bins."""


def bincount(x: Array, weights: Array | None = None, minlength: int = 0) -> Array:
    assert x.ndim == 1, "bincount takes an array of rank 1"
    assert x.dtype.kind in ("b", "i", "u"), "bincount takes integers"
    assert weights is None or weights.shape == x.shape, "bincount needs one weight for each element"
    assert minlength >= 0, "minlength cannot be negative"
    # Bytes have so few values that their counts can tell the length afterwards.
    has_few = x.dtype == np.uint8 and weights is None
    if x.dtype.kind == "i":
        least, most = np.min(x, initial=0), np.max(x, initial=-1)
        assert least >= 0, "bincount takes no negative numbers"
    else:
        most = 255 if has_few else np.max(x, initial=0)
    length = int(most) + 1 if has_few or len(x) > 0 else 0
    assert length > 0 or len(x) == 0, "a number is too large for bincount"
    counts = np.zeros(max(length, minlength), int if weights is None else float)
    for i in map[0 : len(x)]:
        counts[np.uint64(x[i])] += 1 if weights is None else weights[i]
    if has_few:
        return counts[: max(np.max((counts[:256] > 0) * np.arange(1, 257)), minlength)]
    return counts


def _even_edges(a: Array, count: int, limits: tuple[float, float] | None) -> Array:
    assert count > 0, "a histogram needs at least one bin"
    dtype = _inexact(a) if limits is None else np.result_type(limits[0], limits[1], 1.0)
    low, high = dtype.type(0), dtype.type(1)
    if limits is not None:
        low, high = dtype.type(limits[0]), dtype.type(limits[1])
    elif a.size > 0:
        low, high = dtype.type(a.min()), dtype.type(a.max())
    assert low <= high and np.isfinite(high - low), "the range of a histogram must be finite"
    margin = 0.5 if low == high else 0.0
    low, high = low - margin, high + margin
    # `minimum` keeps the product from fusing with the sum, so a value on an edge falls as in NumPy.
    steps = np.arange(count + 1).astype(dtype) * ((high - low) / count)
    edges = low + np.minimum(steps, high - low)
    edges[-1] = high
    return edges


def _cell(x: float, edges: Array, cells: int) -> int:
    """In which of some equal cells a number within the edges lies. It never falls as `x` rises."""
    low = np.float64(edges[0])
    place = (x - low) / (edges[-1] - low) * cells
    return min(np.uint64(int(place if place < cells else cells)), np.uint64(cells - 1))


def _table(edges: Array, is_even: bool, size: int) -> Array:
    """For `_bin`, which `size` numbers will call: where even bins end, or else how many of the
    inner edges lie before each cell."""
    assert np.all(edges[:-1] <= edges[1:]), "the edges of the bins must increase"
    if is_even:
        assert np.all(edges[:-1] < edges[1:]), "there are too many bins for the range of the data"
        ends = edges[1:].copy()
        ends[-1] = np.inf
        return ends
    cells = min(32 * len(edges), size // 32 + 1, 1 << 16)
    homes = _each(lambda edge: _cell(edge, edges, cells), edges[1:-1], int)
    before = np.searchsorted(homes, np.arange(cells + 1)).astype(np.uint64)
    return before


def _bin(x: float, edges: Array, is_even: bool, table: Array) -> int:
    """Of a number within the edges. Rounding may leave its cell one even bin away. Uneven bins take
    a search among the edges in its cell, and most cells have none."""
    if is_even:
        cell = _cell(x, edges, len(table))
        return cell - np.uint64(x < edges[cell]) + np.uint64(x >= table[cell])
    cell = _cell(x, edges, len(table) - 1)
    first, end = table[cell], table[cell + 1]
    while first < end:
        middle = (first + end) // 2
        is_above = x >= edges[middle + 1]
        first, end = (middle + 1 if is_above else first), (end if is_above else middle)
    return first


def _is_within(edges: Array, x: float) -> bool:
    return (edges[0] <= x) & (x <= edges[-1]) & (len(edges) > 1)


def _tally(levels: Array) -> Array:
    counts = np.zeros(256, int)

    def add(line: Array) -> None:
        for i in map[0 : len(line)]:
            counts[line[i]] += 1

    _for_each_line(add, -1, np.atleast_1d(levels))
    return counts


def _counts(a: Array, edges: Array, is_even: bool, weights: Array | None) -> Array:
    counts = np.zeros(len(edges) - 1, int if weights is None else _widened(weights))
    table = _table(edges, is_even, a.size)

    def add(line: Array, own: Array) -> None:
        for i in map[0 : len(line)]:
            if _is_within(edges, line[i]):
                found = _bin(line[i], edges, is_even, table)
                counts[found] += 1 if weights is None else own[i]

    _for_each_line(add, -1, np.atleast_1d(a), np.atleast_1d(a if weights is None else weights))
    return counts


def histogram(
    a: Array,
    bins: Array = 10,
    range: tuple[float, float] | None = None,
    density: bool = False,
    weights: Array | None = None,
) -> tuple[Array, Array]:
    assert weights is None or weights.shape == a.shape, "the weights must have the array's shape"
    dtype = np.result_type(_inexact(a), *(() if range is None else range))
    edges = _even_edges(a, bins, range).astype(dtype) if bins.ndim == 0 else bins
    if a.dtype == np.uint8 and weights is None:  # it is quicker to bin the 256 levels
        levels = np.arange(256).astype(np.uint8)
        counts = _counts(levels, edges, bins.ndim == 0, _tally(a))
    else:
        counts = _counts(a, edges, bins.ndim == 0, weights)
    if density:
        return counts / np.diff(edges).astype(float) / counts.sum(), edges
    return (counts if weights is None else counts.astype(weights.dtype, copy=False)), edges


def _edges_of(a: Array, bins: Array, limits: tuple[float, float] | None) -> Array:
    return _even_edges(a, bins, limits) if bins.ndim == 0 else bins


def histogram2d(
    x: Array,
    y: Array,
    bins: object = 10,
    range: tuple[tuple[float, float], tuple[float, float]] | None = None,
    density: bool = False,
    weights: Array | None = None,
) -> tuple[Array, Array, Array]:
    assert x.ndim == 1 and x.shape == y.shape, "histogram2d takes two vectors of one length"
    assert weights is None or weights.shape == x.shape, "the weights must have the array's shape"
    if isinstance(bins, (tuple, list)) and len(bins) == 2:
        x_bins, y_bins = bins
    else:
        assert np.shape(bins) != (2,), "give the bins of the two axes as a tuple, not as an array"
        x_bins, y_bins = bins, bins
    dtype = np.result_type(x, y)
    rows = _edges_of(x.astype(dtype), x_bins, None if range is None else range[0])
    columns = _edges_of(y.astype(dtype), y_bins, None if range is None else range[1])
    counts = np.zeros((len(rows) - 1, len(columns) - 1))
    # Even bins may be too narrow for their edges to differ, which NumPy allows here.
    row_table, column_table = _table(rows, False, len(x)), _table(columns, False, len(y))
    for i in map[0 : len(x)]:
        if _is_within(rows, x[i]) & _is_within(columns, y[i]):
            row = _bin(x[i], rows, False, row_table)
            column = _bin(y[i], columns, False, column_table)
            counts[row, column] += 1 if weights is None else weights[i]
    if density:
        return counts / np.outer(np.diff(rows), np.diff(columns)) / counts.sum(), rows, columns
    return counts, rows, columns
