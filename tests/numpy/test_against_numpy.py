"""Compares Weir with NumPy on every operation, and on the programs in `kernels/`."""

import inspect
import itertools
import re
import unittest
from pathlib import Path

import numpy as np
from comparison import ON_CPU, TYPES, WAYS, ComparisonTest, python_namespace
from harness import GPU_TARGETS

KERNELS = Path(__file__).with_name("kernels")
UNSCHEDULED = [(target, "none") for target in GPU_TARGETS]

OPERATORS = "+ - * / // % == != < <= > >= & | ^ << >>"
UNARY = """negative positive absolute sign square conj real imag angle sqrt cbrt exp exp2 expm1 log
    log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh floor
    ceil trunc rint round fabs deg2rad rad2deg isnan isinf isfinite invert logical_not"""
BINARY = "minimum maximum fmin fmax arctan2 hypot copysign fmod logical_and logical_or logical_xor"
# Weir does not order complex numbers, and NumPy's types for these functions of bools are accidents.
LEFT_OUT = {"c": ["<", ">", "min", "max", "clip"], "b": ["angle", "round", "** 2"]}


def samples(dtype, seed, count=12):
    """Both signs, zero, and for integers the extremes."""
    random = np.random.default_rng(seed)
    if dtype.kind == "b":
        return random.random(count) < 0.5
    if dtype.kind in "iu":
        values = random.integers(-9 if dtype.kind == "i" else 0, 10, count).astype(dtype)
        values[:3] = 0, np.iinfo(dtype).max, np.iinfo(dtype).min
    else:
        values = random.uniform(-3, 3, count) + 1j * random.uniform(-3, 3, count)
        values = (values if dtype.kind == "c" else values.real).astype(dtype)
        if dtype.kind == "f":
            values[:4] = 0, 2.5, np.inf, np.nan
    return random.permutation(values)


def operands():
    """What the files in `kernels/` name their parameters after."""
    random = np.random.default_rng(0)
    shapes = {"x": 7, "y": 7, "f": 7, "A": (4, 7), "B": (4, 7), "T": (2, 3, 4), "e": (0, 3)}
    shapes |= {"I": (2, 6, 5, 2), "W": (2, 2, 2, 3)}
    given = {name: random.uniform(-1, 1, shape) for name, shape in shapes.items()}
    return given | {
        "f": given["f"].astype(np.float32),
        "g": np.array([0.5, -2, np.nan, np.inf, -0.25, np.nan, 3]),
        "z": samples(np.dtype(complex), 0, 7),
        "Z": samples(np.dtype(complex), 1, 8),
        "p": random.permutation(7).astype(np.int32),
        "u": random.integers(0, 256, 7).astype(np.uint8),
        "K": random.integers(-3, 4, (4, 7)).astype(np.int16),
        "S": given["A"] @ given["A"].T + np.eye(4),
        "n": 5,
        "s": 0.25,
    }


class AgainstNumPy(ComparisonTest):
    def check_expressions(self, expressions, ways=WAYS, **arguments):
        """One kernel returns all those that NumPy accepts."""
        accepted = []
        for expression in expressions:
            try:
                eval(expression, python_namespace(""), dict(arguments))
                accepted.append(expression)
            except (TypeError, OverflowError):
                pass
        self.check_all(accepted, ways, **arguments)

    def check_all(self, expressions, ways, **arguments):
        source = f"def kernel({', '.join(arguments)}):\n    return ({', '.join(expressions)},)\n"
        self.write("kernel.py", source)
        kernel = python_namespace(source)["kernel"]
        self.check_kernel("kernel.py", kernel, arguments, expressions, ways)

    def test_every_operation_on_every_type(self):
        expressions = [f"a {symbol} b" for symbol in OPERATORS.split()]
        expressions += [f"np.{name}(a)" for name in UNARY.split()]
        expressions += [f"np.{name}(a, b)" for name in BINARY.split()]
        expressions += ["-a", "~a", "a ** 2", "a ** 3", "abs(a) ** 0.5", "np.where(b, a, 1)"]
        expressions += ["a + 1", "2 - a", "a * 1.5", "a + 1j", "a / 300", "a < 300", "a == -1"]
        expressions += ["a + True", "np.clip(a, 1, 5)", "a.astype(np.complex64)", "a.astype(bool)"]
        for dtype in TYPES:
            words = LEFT_OUT.get(dtype.kind, [])
            wanted = [e for e in expressions if not any(word in e for word in words)]
            with self.subTest(dtype.name):
                self.check_expressions(wanted, a=samples(dtype, 1), b=samples(dtype, 2))

    def test_promotion_between_every_two_types(self):
        arrays = {f"x{i}": samples(dtype, i) for i, dtype in enumerate(TYPES)}
        pairs = list(itertools.combinations(arrays, 2))
        integers = list(itertools.combinations(list(arrays)[1:9], 2))
        self.check_expressions(
            [f"{a} + {b}" for a, b in pairs]
            + [f"{a} {symbol} {b}" for a, b in integers for symbol in ["<", ">=", "=="]],
            **arrays,
        )

    def test_reductions_on_every_type(self):
        arrays = [np.nan_to_num(samples(dtype, 3), posinf=1).reshape(3, 4) for dtype in TYPES]
        templates = ["np.sum(x, axis=0)", "np.prod(x, axis=0)", "x.any(1)", "x @ x.T"]
        for x in arrays:
            orderings = [] if x.dtype.kind == "c" else ["x.min(1)", "np.max(x)"]
            with self.subTest(x.dtype.name):
                self.check_expressions(templates + orderings, x=x)

    def test_slices(self):
        bounds = ["", "0", "2", "-2", "9", "-9", "k", "-k"]
        slices = itertools.product(bounds, bounds, ["1", "3", "-1", "-2"])
        expressions = [f"a[{start}:{stop}:{step}]" for start, stop, step in slices]
        for size, k in [(0, 1), (7, 3)]:
            self.check_expressions(expressions[size % 3 :: 2], a=np.arange(size), k=k)

    def check_cases(self, file, arguments, ways):
        path = KERNELS / file
        for name, function in python_namespace(path.read_text()).items():
            if name.startswith("case_"):
                with self.subTest(name):
                    wanted = inspect.signature(function).parameters
                    given = {key: arguments[key] for key in wanted}
                    self.check_kernel(path, function, given, ways=ways)

    def test_programs(self):
        self.check_cases("programs.py", operands(), WAYS + UNSCHEDULED)

    def test_views_masks_and_rebinding(self):
        self.check_cases("arrays.py", operands(), [*ON_CPU, (GPU_TARGETS[0], "auto")])

    def test_selections_across_blocks(self):
        path = KERNELS / "selections.py"
        kernels = python_namespace(path.read_text())
        random = np.random.default_rng(0)
        for shape, share in [((3, 1499), 0.5), ((683, 3), 1), ((2, 2048), 0.001), ((0, 3), 0)]:
            a = random.random(shape, np.float32)
            p = random.integers(0, 9, a.size)
            arguments = {"a": a, "x": a.ravel(), "p": p, "share": float(share)}
            ways = WAYS if share == 0.5 else WAYS[1:3]
            for name in ["reading", "writing"]:
                with self.subTest(name, shape=shape):
                    self.check_kernel(path, kernels[name], arguments, ways=ways)

    def test_counting_into_bins(self):
        random = np.random.default_rng(0)
        x = np.round(random.uniform(-0.2, 1.2, 3000), 2)  # many lie on an edge
        x[:3] = np.nan, np.inf, -np.inf
        arguments = {"x": x, "w": random.random(3000), "u": random.integers(0, 200, 3000, np.uint8)}
        expressions = [
            "np.histogram(x, 60, (0.1, 0.7))[0]",
            "np.histogram(x.astype(np.float32).reshape(30, 100), 60, (0.1, 0.7))[0]",
            "np.histogram(u, 7, weights=w)[0]",
            "np.histogram(u.reshape(30, 100), 7)[0]",
            "np.histogram(u, [-1, 2.5, 3, 150], density=True)[0]",
            "np.histogram(x, [0, 0.01, 0.011, 0.02, 0.02, 0.5, 1, 1], weights=u)[0]",
            "np.histogram(x, [-np.inf, 0, 0.5, np.inf])[0]",
            "np.histogram(x, [0.5, 0.5])[0]",
            "np.histogram2d(x, w, (6, [0, 0.1, 0.8]), ((0.1, 0.7), (0, 1)), weights=u)[0]",
            "np.histogram2d(u, w, 3, density=True)[0]",
            "np.bincount(u, minlength=256)",
            "len(np.bincount(u))",
            "len(np.bincount(u[:0], minlength=3))",
            "len(np.bincount(u, 0 * w))",
            "len(np.bincount(u[:0].astype(np.int8)))",
            "np.bincount(x > 0)[1]",
            "np.bincount(u.astype(np.int32) * 3, w)[297]",
        ]
        self.check_all(expressions, WAYS[:3], **arguments)

    def test_applications(self):
        self.check_cases("applications.py", operands(), ON_CPU)

    def test_library(self):
        text = (KERNELS / "expressions.txt").read_text()
        for group, lines in re.findall(r"^\[(\w+)\]\n((?:.+\n)+)", text, re.MULTILINE):
            with self.subTest(group):
                self.check_all(lines.splitlines(), ON_CPU, **operands())

    def test_fft_arguments(self):
        lines = ["a", "a, 7", "a, n=3, axis=0", "a.T[::-1], axis=1, norm='ortho'", "a[1, 0], 1"]
        planes = ["a", "a, (4, 2)", "a, s=(-1, 5), axes=(2, 0), norm='forward'"]
        planes += ["a, axes=None", "a, (4,), None"]
        volumes = ["a, norm='backward'", "a, axes=(1,)", "a, s=(2, 6)"]
        expressions = [
            f"np.fft.{name}{suffix}({arguments})"
            for name in ["fft", "ifft", "rfft", "irfft"]
            for suffix, forms in [("", lines), ("2", planes), ("n", volumes)]
            for arguments in forms
        ]
        for dtype in map(np.dtype, "?bLfdFD"):
            a = np.nan_to_num(samples(dtype, 4, 30), posinf=1).reshape(2, 3, 5)
            a = a % 4 if dtype.kind in "iu" else a
            with self.subTest(dtype.name):
                self.check_expressions(expressions, [("interp", "none")], a=a)

    def test_fft_helpers(self):
        expressions = [f"np.fft.{r}fftfreq({x})" for r in ["", "r"] for x in ["1", "k", "6, d=0.1"]]
        shifts = itertools.product(["", "i"], ["a", "a, axes=0", "a[1], (0,)"])
        expressions += [f"np.fft.{i}fftshift({x})" for i, x in shifts]
        self.check_expressions(expressions, a=np.arange(12).reshape(3, 4), k=5)

    def test_fft_programs(self):
        random = np.random.default_rng(0)
        arguments = {
            "x": random.uniform(-1, 1, 4),
            "A": random.uniform(-1, 1, (4, 6)),
            "Z": samples(np.dtype(complex), 0, 24).reshape(4, 6) / 4,
            "n": 5,
        }
        self.check_cases("fourier.py", arguments, [*WAYS, ("cpu", "none")])


if __name__ == "__main__":
    unittest.main()
