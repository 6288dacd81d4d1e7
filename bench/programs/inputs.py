"""Seeded, well-conditioned arguments for each program, from a size `n`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = tuple[Any, ...]
Random = np.random.Generator

ALPHA = 1.5
BETA = 1.2


def uniform(random: Random, *shapes: int | tuple[int, ...]) -> Arguments:
    return tuple(random.random(shape) for shape in shapes)


def dominant(random: Random, n: int) -> Array:
    """A matrix that needs no pivoting."""
    matrix = random.random((n, n))
    np.fill_diagonal(matrix, n + 1.0)
    return matrix


def more(n: int) -> int:
    """Unequal dimensions expose an exchanged pair of axes."""
    return n + n // 10 + 2


def less(n: int) -> int:
    return n - n // 10 - 2


def gemm(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (less(n), n), (less(n), more(n)), (more(n), n))


def gemver(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (n, n), *[n] * 8)


def gesummv(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (n, n), (n, n), n)


def symm(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (n, more(n)), (n, n), (n, more(n)))


def syr2k(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (n, n), (n, less(n)), (n, less(n)))


def syrk(random: Random, n: int) -> Arguments:
    return ALPHA, BETA, *uniform(random, (n, n), (n, less(n)))


def trmm(random: Random, n: int) -> Arguments:
    return ALPHA, *uniform(random, (n, n), (n, more(n)))


def two_mm(random: Random, n: int) -> Arguments:
    rows, columns = less(n), more(more(n))
    shapes = (rows, more(n)), (more(n), n), (n, columns), (rows, columns)
    return ALPHA, BETA, *uniform(random, *shapes)


def three_mm(random: Random, n: int) -> Arguments:
    return uniform(random, (less(n), more(n)), (more(n), n), (n, n + 4), (n + 4, more(n)))


def atax(random: Random, n: int) -> Arguments:
    return uniform(random, (less(n), n), n)


def bicg(random: Random, n: int) -> Arguments:
    return uniform(random, (n, less(n)), less(n), n)


def doitgen(random: Random, n: int) -> Arguments:
    return uniform(random, (n, less(n), more(n)), (more(n), more(n)))


def mvt(random: Random, n: int) -> Arguments:
    return uniform(random, n, n, n, n, (n, n))


def cholesky(random: Random, n: int) -> Arguments:
    matrix = dominant(random, n)
    return ((matrix + matrix.T) / 2,)


def durbin(random: Random, n: int) -> Arguments:
    """The magnitudes add up to less than 1/2, which makes the Toeplitz matrix definite."""
    return ((random.random(n) - 0.5) / n,)


def gramschmidt(random: Random, n: int) -> Arguments:
    return (random.standard_normal((more(n), n)),)


def lu(random: Random, n: int) -> Arguments:
    return (dominant(random, n),)


def linear_system(random: Random, n: int) -> Arguments:
    return dominant(random, n), random.random(n)


def samples(random: Random, n: int) -> Arguments:
    return uniform(random, (more(n), n))


def deriche(random: Random, n: int) -> Arguments:
    return 0.25, random.random((more(n), n))


def floyd_warshall(random: Random, n: int) -> Arguments:
    return (random.integers(1, 1000, (n, n), dtype=np.int32),)


def nussinov(random: Random, n: int) -> Arguments:
    return (random.integers(0, 4, n, dtype=np.int32),)


def adi(random: Random, n: int) -> Arguments:
    return 10, random.random((n, n))


def fdtd_2d(random: Random, n: int) -> Arguments:
    return uniform(random, *[(n, more(n))] * 3, 50)


def heat_3d(random: Random, n: int) -> Arguments:
    return 20, *uniform(random, (n, n, n), (n, n, n))


def jacobi_1d(random: Random, n: int) -> Arguments:
    return 500, *uniform(random, n, n)


def jacobi_2d(random: Random, n: int) -> Arguments:
    return 50, *uniform(random, (n, n), (n, n))


def seidel_2d(random: Random, n: int) -> Arguments:
    return 10, random.random((n, n))


def cavity(random: Random, n: int) -> Arguments:
    viscosity = 0.05
    stable_step = 0.1 / (viscosity * n * n)
    return 20, 20, np.zeros((n, n)), random.random((n, n)), stable_step, viscosity, 1.0


def hyperdiffusion(random: Random, n: int) -> Arguments:
    shape = (n, more(n), 60)
    field = random.random((n + 4, more(n) + 4, 60))
    return field, 0.02 * random.random(shape), np.zeros(shape)


def nbody(random: Random, n: int) -> Arguments:
    position, velocity = random.standard_normal((2, n, 3))
    return position.copy(), velocity.copy(), random.random(n) / n, 0.01, 0.1


def network(random: Random, n: int) -> Arguments:
    arrays = [random.random((n, 784))]
    for fan_in, fan_out in (784, 256), (256, 128), (128, 10):
        arrays.append(random.standard_normal((fan_in, fan_out)) / np.sqrt(fan_in))
        arrays.append(0.1 * random.standard_normal(fan_out))
    return tuple(array.astype(np.float32) for array in arrays)


def mandelbrot(random: Random, n: int) -> Arguments:
    """Few enough steps that rounding decides no orbit's escape."""
    shift = 0.01 * random.random()
    return np.linspace(-2.0, 0.6, more(n)) + shift, np.linspace(-1.2, 1.2, n) + shift, 50


def three_vectors(random: Random, n: int) -> Arguments:
    return uniform(random, n, n, n)
