"""A program's arguments at one size, and NumPy's answer to check others against."""

from typing import Any

import numpy as np
from catalogue import Program
from inputs import Arguments, Array
from worker import Failure

# For the largest error, as a share of the array's largest magnitude.
TOLERANCES = {"float32": 1e-4, "float64": 1e-9}


def as_tuple(result: Any) -> tuple[Any, ...]:
    if result is None:
        return ()
    return result if isinstance(result, tuple) else (result,)


def compare(name: str, actual: Array, expected: Array) -> None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        found, due = (f"{array.dtype}{list(array.shape)}" for array in (actual, expected))
        raise Failure(f"wrong: {name} is {found}, not {due}")
    error = np.max(np.abs(actual - expected))
    scale = np.max(np.abs(expected))
    if not error <= TOLERANCES.get(expected.dtype.name, 0) * scale:
        raise Failure(f"wrong: {name} is off by {error:.2g}, in values up to {scale:.2g}")


class Trial:
    def __init__(self, program: Program, size: int) -> None:
        self.program = program
        self.arguments = program.arguments(size)
        arrays = {i: a for i, a in enumerate(self.arguments) if isinstance(a, np.ndarray)}
        after = [a.copy() if i in arrays else a for i, a in enumerate(self.arguments)]
        self._results = as_tuple(program.function(*after))
        self._written = {i: after[i] for i, a in arrays.items() if not np.array_equal(a, after[i])}
        self._sums = {i: a.sum() for i, a in arrays.items() if i not in self._written}

    def fresh_arguments(self) -> Arguments:
        """Copies only what the program writes, as what it reads may take gigabytes."""
        return tuple(a.copy() if i in self._written else a for i, a in enumerate(self.arguments))

    def check_outputs(self, arguments: Arguments, result: Any) -> None:
        results = as_tuple(result)
        if len(results) != len(self._results):
            raise Failure(f"wrong: {len(results)} results, not {len(self._results)}")
        for i, expected in enumerate(self._results):
            compare(f"result {i}", np.asarray(results[i]), expected)
        for i, expected in self._written.items():
            compare(f"argument {i}", arguments[i], expected)

    def check_inputs(self) -> None:
        for i, total in self._sums.items():
            if self.arguments[i].sum() != total:
                raise Failure(f"wrong: argument {i} was written")
