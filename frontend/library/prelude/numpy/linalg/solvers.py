"""Factorisations of one square matrix, and what follows from them."""


def _order(a: Array) -> int:
    assert a.ndim == 2, "this takes one matrix; for a stack of them, write a loop"
    assert a.shape[0] == a.shape[1], "the matrix must be square"
    return len(a)


def cholesky(a: Array, *, upper: bool = False) -> Array:
    n = _order(a)
    source = a.T if upper else a
    lower = np.zeros((n, n), _inexact(a))
    for j in range(n):
        row = np.conj(lower[j, :j])
        column = source[j:n, j] - lower[j:, :j] @ row
        assert column[0].real > 0, "the matrix is not positive definite"
        root = np.sqrt(column[0].real)
        lower[j:, j] = column / root
        lower[j, j] = root
    return lower.T if upper else lower


def _subtract_product(target: Array, left: Array, right: Array) -> None:
    """The factors are copied, since they may be other parts of the target's array."""
    negated, copied = -left, right.copy()
    for i, j, k in map[0 : target.shape[0], 0 : target.shape[1], 0 : left.shape[1]]:
        target[i, j] += negated[i, k] * copied[k, j]


def _eliminate_panel(rows: Array, count: int) -> int:
    """Leaves the multipliers in the first columns, and the first rows as those of U."""
    swaps = 0
    for k in range(count):
        pivot, largest = k, abs(rows[k, k].real) + abs(rows[k, k].imag)
        for i in range(k + 1, len(rows)):
            size = abs(rows[i, k].real) + abs(rows[i, k].imag)
            if size > largest:
                pivot, largest = i, size
        if pivot != k:
            swaps += 1
            for j in range(rows.shape[1]):
                rows[k, j], rows[pivot, j] = rows[pivot, j], rows[k, j]
        scale = 1 / rows[k, k] if largest != 0 else 0
        for i in map[k + 1 : len(rows)]:
            factor = rows[i, k] * scale
            rows[i, k] = factor
            for j in map[k + 1 : count]:
                rows[i, j] -= factor * rows[k, j]
    for i in range(count):
        for k in range(i):
            for j in map[count : rows.shape[1]]:
                rows[i, j] -= rows[i, k] * rows[k, j]
    return swaps


def _eliminate(rows: Array, panel: int = 32) -> int:
    """Makes the leading square triangular, with partial pivoting. Gives the number of swaps."""
    swaps = 0
    for start in range(0, len(rows), panel):
        rest = rows[start:, start:]
        count = min(panel, len(rest))
        swaps += _eliminate_panel(rest, count)
        _subtract_product(rest[count:, count:], rest[count:, :count], rest[:count, count:])
    return swaps


def _substitute(upper: Array, x: Array, panel: int = 32) -> None:
    """Solves a triangular system in place."""
    for end in range(len(x), 0, -panel):
        start = max(end - panel, 0)
        for i in range(end - 1, start - 1, -1):
            assert upper[i, i] != 0, "the matrix is singular"
            for k in range(i + 1, end):
                for j in map[0 : x.shape[1]]:
                    x[i, j] -= upper[i, k] * x[k, j]
            x[i] *= 1 / upper[i, i]
        _subtract_product(x[:start], upper[:start, start:end], x[start:end])


def solve(a: Array, b: Array) -> Array:
    n = _order(a)
    assert b.ndim in (1, 2), "solve takes a vector or a matrix; for a stack of them, write a loop"
    rows = np.column_stack((a, b), dtype=np.result_type(_inexact(a), _inexact(b)))
    _eliminate(rows)
    x = rows[:, n:].copy()
    _substitute(rows, x)
    return x if b.ndim == 2 else x[:, 0]


def inv(a: Array) -> Array:
    return np.linalg.solve(a, np.eye(_order(a), dtype=_inexact(a)))


def det(a: Array) -> Array:
    _order(a)
    rows = a.astype(_inexact(a))
    sign = 1 - 2 * (_eliminate(rows) % 2)
    return sign * np.prod(np.diagonal(rows))


def matrix_power(a: Array, n: int) -> Array:
    assert n >= 0, "for a negative power, invert the matrix first"
    result, square = np.eye(_order(a), dtype=a.dtype), a.copy()
    while n > 0:
        if n % 2 == 1:
            result[:] = result @ square
        n //= 2
        if n > 0:
            square[:] = square @ square
    return result


def multi_dot(arrays: list[Array]) -> Array:
    product = arrays[0]
    for factor in arrays[1:]:
        product = product @ factor
    return product
