"""Seeded stencils and triangular nests, larger than the optimiser's tiles, against NumPy.

WEIR_RANDOM_PROGRAMS sets how many of each kind run, and WEIR_RANDOM_SEED the first seed.
"""

import itertools
import os
import random

import numpy as np
import pytest
import weir

FIRST = int(os.environ.get("WEIR_RANDOM_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("WEIR_RANDOM_PROGRAMS", "5")))


def check(source, program, *arguments):
    """Integers wrap alike in any order, so the results must be equal."""
    scope = {"np": np}
    exec(source, scope)
    expected = [np.copy(a) if isinstance(a, np.ndarray) else a for a in arguments]
    scope["f"](*expected)
    program(*arguments)
    for actual, wanted in zip(arguments, expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, err_msg=source)


def arrays(seed, *shapes):
    return [np.random.default_rng([seed, i]).integers(-9, 9, s) for i, s in enumerate(shapes)]


def window(choose, rank, shifts):
    offsets = [choose.choice(shifts) for _ in range(rank)]
    return ", ".join(f"{2 + offset}:{offset - 2 or ''}" for offset in offsets)


def sweep(choose, rank, arrays_in_reach):
    target = choose.choice("ABC")
    if choose.random() < 0.25:
        edge, inside = choose.choice([(0, 1), (1, 0), (-1, -2), (-1, -3)])
        return f"{target}[{edge}] -= {choose.choice('ABC'.replace(target, ''))}[{inside}] + t"
    terms = [
        f"{choose.randint(1, 5)} * {choose.choice(arrays_in_reach)}"
        f"[{window(choose, rank, [-2, -1, -1, 0, 0, 1, 1, 2])}]"
        for _ in range(choose.randint(1, 3))
    ]
    operator = choose.choice(["=", "+=", "^="])
    return f"{target}[{window(choose, rank, [0, 0, -1, 1])}] {operator} {' - '.join(terms)}"


def time_loop(choose, rank):
    body = ["old = A.copy()"] * choose.randint(0, 1)
    names = ["A", "B", "C"] + ["old"] * len(body)
    body += [sweep(choose, rank, names) for _ in range(choose.randint(1, 4))]
    array = f"int64[{', '.join('NM'[:rank])}]"
    header = f"def f(A: {array}, B: {array}, C: {array}, steps: int64):\n  for t in range(steps):"
    return "from __future__ import annotations\n" + "\n    ".join([header, *body])


@pytest.mark.parametrize("seed", SEEDS)
def test_sweeps_along_a_line(seed):
    choose = random.Random(seed)
    source = time_loop(choose, 1)
    shapes = [choose.randint(8200, 12000)] * 3
    check(source, weir.parse(source), *arrays(seed, *shapes), choose.randint(1, 80))


@pytest.mark.parametrize("seed", SEEDS)
def test_sweeps_over_a_grid(seed):
    choose = random.Random(seed)
    source = time_loop(choose, 2)
    shapes = [(choose.randint(1100, 1300), 2000)] * 3  # more than a cache holds
    check(source, weir.parse(source), *arrays(seed, *shapes), choose.randint(1, 12))


@pytest.mark.parametrize("seed", SEEDS)
def test_triangular_products(seed):
    choose = random.Random(seed)
    parts = [":i", ":i + 1", "i:", "i + 1:", ":", "max(i - 60, 0):i"]

    def statement():
        depth, columns = choose.choice(parts), choose.choice(parts)
        left, right, target = choose.choice("ABC"), choose.choice("ABC"), choose.choice("CCB")
        row = choose.choice([f"{left}[i, {depth}]", f"{left}[{depth}, i]"])
        product = choose.choice(
            [f"{row} @ {right}[{depth}, {columns}]", f"{right}[{columns}, {depth}] @ {row}"]
        )
        place = choose.choice([f"i, {columns}", f"{columns}, i"])
        return f"{target}[{place}] {choose.choice(['=', '-='])} {product}"

    rows = choose.choice(["range(len(A))", "range(1, len(A) - 1)", "range(len(A) - 1, -1, -1)"])
    lines = [statement() for _ in range(choose.randint(1, 2))]
    source = "\n    ".join([f"def f(A, B, C):\n  for i in {rows}:", *lines])
    check(source, weir.parse(source), *arrays(seed, *[(choose.randint(90, 230),) * 2] * 3))


@pytest.mark.parametrize("dtype", [np.bool_, np.int16, np.float32, np.float64])
def test_sweeps_start_at_every_misalignment(dtype):
    source = "def f(A, B):\n  for t in range(3):\n    B += A\n    A[1:] = B[:-1]"
    program = weir.parse(source)
    for start in range(64 // np.dtype(dtype).itemsize):
        first, second = (whole.astype(dtype) for whole in arrays(start, 4200, 4200))
        around = np.delete(second, np.s_[start : start + 4100])
        check(source, program, first[:4100], second[start : start + 4100])
        np.testing.assert_array_equal(np.delete(second, np.s_[start : start + 4100]), around)


@pytest.mark.parametrize("dtype", [np.int32, np.complex128])
def test_one_kernel_serves_dense_and_strided_rows(dtype):
    source = "def f(A, B):\n  B += A * A"
    program = weir.parse(source)
    views = [np.s_[:, 1:38], np.s_[::-1, :37], np.s_[:, ::2], np.s_[:, 36::-1]]
    for left, right in itertools.product(views, repeat=2):
        first, second = (whole.astype(dtype) for whole in arrays(0, (5, 74), (5, 74)))
        check(source, program, first[left], second[right])
