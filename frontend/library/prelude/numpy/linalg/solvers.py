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


def _eliminate(rows: Array) -> int:
    """Makes the leading square triangular, with partial pivoting. Gives the number of swaps."""
    n, width = rows.shape
    swaps = 0
    for k in range(n):
        pivot, largest = k, abs(rows[k, k])
        for i in range(k + 1, n):
            if abs(rows[i, k]) > largest:
                pivot, largest = i, abs(rows[i, k])
        if pivot != k:
            swaps += 1
            for j in range(k, width):
                rows[k, j], rows[pivot, j] = rows[pivot, j], rows[k, j]
        if largest != 0:
            for i in map[k + 1 : n]:
                factor = rows[i, k] / rows[k, k]
                for j in map[k + 1 : width]:
                    rows[i, j] -= factor * rows[k, j]
    return swaps


def solve(a: Array, b: Array) -> Array:
    n = _order(a)
    assert b.ndim in (1, 2), "solve takes a vector or a matrix; for a stack of them, write a loop"
    rows = np.column_stack((a, b), dtype=np.result_type(_inexact(a), _inexact(b)))
    _eliminate(rows)
    x = rows[:, n:].copy()
    for k in range(n - 1, -1, -1):
        assert rows[k, k] != 0, "the matrix is singular"
        x[k] /= rows[k, k]
        for i, j in map[0:k, 0 : x.shape[1]]:
            x[i, j] -= rows[i, k] * x[k, j]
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
