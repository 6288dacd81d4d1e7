"""The problems, who solves them, and by how much Weir should lead."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import datasets
import entrants
import native
import numpy as np
from datasets import Data, Generator
from entrants import Entrant, example, form
from inputs import Array
from trial import compare
from worker import Failure


@dataclass(frozen=True)
class Problem:
    # Weir's forms have names that start with "Weir".
    entrants: dict[str, Entrant]
    # The least lead over the best of the entrants whose names start in one of these ways.
    targets: dict[tuple[str, ...], float]
    output: Callable[[Data], Array]
    # Takes the output and what the call returned.
    check: Callable[[Data, Array, Any], None]
    # The bytes that any solution must write.
    written: Callable[[Data], int] = lambda data: data.answer.nbytes
    # The most bytes that are in Weir's streams at one time.
    streamed: Callable[[Data], int] = lambda data: 0


def like_answer(data: Data) -> Array:
    return np.empty_like(data.answer)


def check_equal(data: Data, output: Array, result: Any) -> None:
    compare("the output", result if isinstance(result, np.ndarray) else output, data.answer)


def check_kept(data: Data, output: Array, result: Any) -> None:
    kept = result if isinstance(result, np.ndarray) else output[:result]
    compare("the fingerprint", datasets.fingerprint(kept), data.answer)


def check_search(data: Data, output: Array, result: Any) -> None:
    if not isinstance(result, np.ndarray):
        compare("depth", output, data.answer)
    elif not np.array_equal(data.answer[result], np.sort(data.answer[data.answer >= 0])):
        raise Failure("wrong: the order is not breadth first")


def kept_bytes(data: Data) -> int:
    return 4 * int(data.answer[0])


def widest_frontier_bytes(data: Data) -> int:
    return 4 * int(np.bincount(data.answer[data.answer >= 0]).max())


QUERY = Problem(
    {
        "Weir": example("query"),
        "Weir, A[A > t]": form("query_mask"),
        "NumPy": entrants.numpy_query,
        "NumPy, compress": entrants.numpy_compress,
        "DaCe": entrants.dace_query,
        "copy_if": entrants.copy_if,
    },
    {("NumPy",): 5, ("DaCe", "copy_if"): 1.5},
    lambda data: np.empty_like(data.inputs[0]),
    check_kept,
    written=kept_bytes,
    streamed=kept_bytes,
)

HISTOGRAM = Problem(
    {
        "Weir": example("histogram"),
        "Weir, loops": form("histogram_loops"),
        "Weir, np.bincount": form("histogram_bincount"),
        "Weir, np.histogram": form("histogram_edges"),
        "NumPy": entrants.bincount,
        "OpenMP": entrants.private_histogram,
    },
    {("NumPy",): 8, ("OpenMP",): 1},
    like_answer,
    check_equal,
)

BFS = Problem(
    {
        "Weir": example("bfs"),
        "SciPy": entrants.scipy_bfs,
        "OpenMP": partial(entrants.frontier_bfs, threads=2),
        "OpenMP, one thread": partial(entrants.frontier_bfs, threads=1),
    },
    {("SciPy",): 2, ("OpenMP",): 0.9},
    like_answer,
    check_search,
    streamed=widest_frontier_bytes,
)


def spmv(real: str) -> Problem:
    return Problem(
        {
            "Weir": example("spmv", real),
            "Weir, loops": form("spmv_loops"),
            "Weir, np.sum": form("spmv_sum"),
            "Weir, @": form("spmv_dot"),
            "MKL": partial(native.mkl_product, inspected=False),
            "MKL, inspected": partial(native.mkl_product, inspected=True),
            "Eigen": entrants.eigen_spmv,
            "SciPy": entrants.scipy_spmv,
        },
        {("MKL", "Eigen"): 1, ("SciPy",): 1.5},
        like_answer,
        check_equal,
    )


@dataclass(frozen=True)
class Case:
    name: str
    problem: Problem
    generate: Generator


MATRICES: dict[str, Callable[..., Data]] = {
    "even": datasets.even_rows,
    "power": partial(datasets.power_law_rows, shuffled=True),
    "sorted": partial(datasets.power_law_rows, shuffled=False),
}

CASES = [
    Case("query", QUERY, datasets.uniform_floats),
    Case("histogram-noise", HISTOGRAM, datasets.noise),
    Case("histogram-hot", HISTOGRAM, datasets.one_level),
    *(
        Case(f"spmv-{rows}-{real}", spmv(real), partial(generate, dtype=np.dtype(real).type))
        for rows, generate in MATRICES.items()
        for real in ("float32", "float64")
    ),
    Case("bfs-roads", BFS, datasets.roads),
    Case("bfs-power", BFS, datasets.power_law_graph),
]
