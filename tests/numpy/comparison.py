"""Runs a kernel as plain Python under NumPy 2, and with Weir, and compares the results."""

import cmath
import contextlib
import itertools
import math
import warnings

import numpy as np
from harness import GPU_TARGETS, CommandTest

# Each is a target and a schedule.
WAYS = [("interp", "auto"), ("cpu", "auto"), *((target, "auto") for target in GPU_TARGETS)]
ON_CPU = [("interp", "none"), ("cpu", "auto")]
TYPES = [np.dtype(code) for code in "?bhilBHILfdFD"]


class Map:
    def __getitem__(self, slices):
        several = isinstance(slices, tuple)
        ranges = [
            range(s.start or 0, s.stop, s.step or 1) for s in (slices if several else [slices])
        ]
        return itertools.product(*ranges) if several else ranges[0]


def python_namespace(source):
    names = {"np": np, "math": math, "cmath": cmath, "map": Map()}
    names.update({dtype.name: dtype.type for dtype in TYPES[1:]})
    exec(source, names)
    return names


class ComparisonTest(CommandTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")

    def check_equal(self, actual, expected, label):
        expected = np.asarray(expected)
        # Where NumPy computes in float16, Weir has float32.
        half = expected.dtype == np.float16
        self.assertEqual(actual.dtype, np.float32 if half else expected.dtype, label)
        self.assertEqual(actual.shape, expected.shape, label)
        if expected.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, expected, label)
            return
        if half:
            actual = actual.astype(np.float16)
        tolerance = np.finfo(expected.dtype).eps * (4 if half else 64)
        np.testing.assert_allclose(actual, expected, tolerance, tolerance, err_msg=label)

    def words_for(self, arguments):
        words = self.save(**{name: x for name, x in arguments.items() if np.ndim(x)})
        return words + [f"{name}={x}" for name, x in arguments.items() if not np.ndim(x)]

    def check_kernel(self, file, function, arguments, labels=None, ways=WAYS):
        copies = {name: np.copy(x) if np.ndim(x) else x for name, x in arguments.items()}
        result = function(**copies)
        results = enumerate(result) if isinstance(result, tuple) else []
        expected = {f"return_{i}": value for i, value in results}
        if result is not None and not expected:
            expected["return"] = result
        for name, value in copies.items():
            if not np.array_equal(value, arguments[name], equal_nan=True):
                expected[name] = value
        self.assertTrue(expected)

        words = self.words_for(arguments)
        for target, schedule in ways:
            entry = f"{file}:{function.__name__}"
            options = "--target", target, "--schedule", schedule, "--out", "out"
            self.weir("run", entry, *words, *options)
            for i, (name, value) in enumerate(expected.items()):
                label = f"{labels[i] if labels else name} on {target}, {schedule}"
                with self.subTest(label) if labels else contextlib.nullcontext():
                    self.check_equal(self.load(name), value, label)
