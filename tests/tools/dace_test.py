"""Programs in DaCe's style give what NumPy computes, in the interpreter and compiled."""

import textwrap
import unittest

import numpy as np
from harness import GPU_TARGETS, CommandTest

HEADER = """
import dace
import numpy as np

M, N, K = dace.symbol("M"), dace.symbol("N"), dace.symbol("K")
"""
WAYS = [("interp", "none"), ("cpu", "none"), ("cpu", "auto"), (GPU_TARGETS[0], "auto")]


class DaceTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)

    def check(self, source, inputs, expected, *values):
        self.write("k.py", HEADER + textwrap.dedent(source))
        arguments = [*self.save(**inputs), *values, "--out", "out"]
        for target, schedule in WAYS:
            with self.subTest(target=target, schedule=schedule):
                self.weir("run", "k.py", *arguments, "--target", target, "--schedule", schedule)
                for name, wanted in expected.items():
                    np.testing.assert_allclose(self.load(name), wanted, 1e-10, 1e-10, err_msg=name)

    def test_a_product_through_a_transient(self):
        source = """
            @dace.program
            def product(A, B, C):
                terms = dace.define_local([M, N, K], dtype=A.dtype)

                @dace.map
                def multiply(i: _[0:M], j: _[0:N], k: _[0:K]):
                    left << A[i, k]
                    right << B[k, j]
                    term >> terms[i, j, k]

                    term = left * right

                dace.reduce(lambda a, b: a + b, terms, C, axis=2)
            """
        a, b = self.random.random((13, 7)), self.random.random((7, 19))
        inputs = {"A": a, "B": b, "C": np.ones((13, 19))}
        self.check(source, inputs, {"C": a @ b}, "M=13", "N=19", "K=7")

    def test_a_stencil_between_two_rows(self):
        source = """
            @dace.program
            def smooth(U: dace.float64[2, N], steps: dace.uint32):
                for t in range(steps):
                    for x in dace.map[1:N - 1]:
                        west << U[t % 2, x - 1]
                        here << U[t % 2, x]
                        east << U[t % 2, x + 1]
                        new >> U[(t + 1) % 2, x]
                        new = west - 2 * here + east
            """
        start = self.random.random((2, 37))
        u = start.copy()
        for t in range(5):
            u[(t + 1) % 2, 1:-1] = np.diff(u[t % 2], 2)
        self.check(source, {"U": start}, {"U": u}, "steps=5")

    def test_a_batched_dft_in_place(self):
        source = """
            F = np.exp(-2j * np.pi * np.outer(np.arange(N), np.arange(N)) / N)

            @dace.program
            def dft(x: dace.complex128[N, M]):
                terms = dace.define_local((N, M, N), dtype=dace.complex128)
                for j, k, i in dace.map[0:N, 0:M, 0:N]:
                    terms[i, k, j] = F[i, j] * x[j, k]
                dace.reduce(lambda a, b: a + b, terms, x, axis=[2])
            """
        x = self.random.random((12, 5)) + 1j * self.random.random((12, 5))
        self.check(source, {"x": x}, {"x": np.fft.fft(x, axis=0)})

    def test_a_sparse_product(self):
        source = """
            @dace.program(dace.uint32[M + 1], dace.uint32[K], dace.float64[K], dace.float64[N],
                          dace.float64[M])
            def sparse(starts, columns, values, x, y):
                @dace.mapscope(_[0:M])
                def rows(i):
                    @dace.map(_[starts[i]:starts[i + 1]])
                    def entries(j):
                        total = value * factor
                        value << values[j]
                        factor << x[columns[j]]
                        total >> y(1, lambda p, q: p + q)[i]
            """
        dense = self.random.random((11, 9)) * (self.random.random((11, 9)) < 0.3)
        rows, columns = np.nonzero(dense)
        x = self.random.random(9)
        inputs = {
            "starts": np.searchsorted(rows, np.arange(12)).astype(np.uint32),
            "columns": columns.astype(np.uint32),
            "values": dense[rows, columns],
            "x": x,
            "y": np.ones(11),
        }
        self.check(source, inputs, {"y": 1 + dense @ x})

    def test_conflict_resolutions(self):
        source = """
            @dace.program
            def summarise(A: dace.float64[N], bins: dace.int32[N], R: dace.float64[5],
                          counts: dace.int64[4], large: dace.int64[1]):
                total = 0
                spread = dace.define_local_scalar(dace.float64)
                with dace.tasklet:
                    zero >> spread
                    zero = 0
                for i in dace.map[0:N]:
                    with dace.tasklet:
                        a << A[i]
                        which << bins[i]
                        product >> R(1, lambda x, y: x * y)[0]
                        least >> R(1, lambda x, y: x if x < y else y)[1]
                        most >> R(1, max)[2]
                        either >> R(1, lambda x, y: x + y - x * y)[3]
                        term >> total(1, lambda x, y: x + y)
                        square >> spread(1, lambda x, y: x + y)
                        histogram >> counts(-1, lambda x, y: x + y)[:]
                        tally >> large(dace.dynamic, lambda x, y: x + y)
                        product = 1 + a / 64
                        least = most = term = a
                        either, square = a / 512, a * a
                        histogram[which] = 1
                        for limit in range(1, 4):
                            if 4 * a > limit:
                                tally = 1
                R[4] = total + spread
            """
        a = self.random.random(301)
        bins = self.random.integers(0, 4, 301, np.int32)
        expected = {
            "R": [np.prod(1 + a / 64), a.min(), a.max(), 1 - np.prod(1 - a / 512), sum(a + a * a)],
            "counts": np.bincount(bins),
            "large": [np.floor(4 * a).sum()],
        }
        self.check(source, {"A": a, "bins": bins, "R": np.array([1.0, 9, -9, 0, 0])}, expected)

    def test_ranges_and_conditional_outputs(self):
        source = """
            @dace.program
            def rows(A: dace.float64[M, N], x: dace.float64[N], y: dace.float64[M],
                     first: dace.int64[M], signs: dace.float64[M], flipped: dace.float64[M, N],
                     sums: dace.float64[N]):
                @dace.map(_[0:M])
                def each(i):
                    row << A[i, 0:N]
                    whole << x(1)[:]
                    dot >> y[i]
                    found >> first[i]
                    mirror >> flipped[i, :]
                    addend >> sums(N, lambda p, q: p + q)
                    sign >> signs[i]
                    dot = 0.0
                    for k in range(N):
                        dot += row[k] * whole[k]
                        mirror[N - 1 - k] = row[k]
                    for k in range(N):
                        if row[k] > 0.9:
                            found = k
                            break
                    addend = 2 * row
                    if row[0] > 0.5:
                        sign = 1
            """
        a, x = self.random.random((17, 6)), self.random.random(6)
        inputs = {"A": a, "x": x, "first": np.full(17, -1), "signs": np.full(17, -1.0)}
        expected = {
            "y": a @ x,
            "first": np.where((a > 0.9).any(1), (a > 0.9).argmax(1), -1),
            "signs": np.sign(a[:, 0] - 0.5),
            "flipped": a[:, ::-1],
            "sums": 2 * a.sum(0),
        }
        self.check(source, inputs, expected)


if __name__ == "__main__":
    unittest.main()
