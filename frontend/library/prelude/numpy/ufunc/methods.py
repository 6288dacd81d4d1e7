"""The methods of a ufunc."""


def _scan(ufunc: Callable, source: Array, result: Array) -> None:
    if len(source) > 0:
        total = result.dtype.type(source[0])
        result[0] = total
        for i in range(1, len(source)):
            total = result.dtype.type(ufunc(total, result.dtype.type(source[i])))
            result[i] = total


def accumulate(ufunc: Callable, array: Array, axis: int = 0, dtype: DType | None = None) -> Array:
    usual = _widened(array) if ufunc in (np.add, np.multiply) else ufunc(array, array).dtype
    result = np.empty(array.shape, usual if dtype is None else dtype)
    if _axis(axis, array.ndim) == array.ndim - 1:
        _for_each_line(lambda source, line: _scan(ufunc, source, line), axis, array, result)
        return result
    sources, totals = np.moveaxis(array, axis, 0), np.moveaxis(result, axis, 0)
    for i in range(len(totals)):
        totals[i] = sources[i]
        if i > 0:
            totals[i] = ufunc(totals[i - 1], totals[i])
    return result
