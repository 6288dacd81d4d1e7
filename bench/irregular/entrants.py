"""Weir and its peers. Each takes the inputs and an output, and gives the call that is timed."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import native
import numpy as np
from inputs import Array
from scipy.sparse import csgraph, csr_array

ROOT = Path(__file__).resolve().parents[2]

Call = Callable[[], Any]
Entrant = Callable[..., Call]


def in_weir(path: Path, entry: str, real: str = "float32") -> Entrant:
    def prepare(*arguments: Any) -> Call:
        import weir

        program = weir.parse(path.read_text().replace("float32", real), entry)
        return lambda: program(*arguments)

    return prepare


def example(name: str, real: str = "float32") -> Entrant:
    return in_weir(ROOT / "examples" / f"{name}.py", name, real)


def form(name: str) -> Entrant:
    return in_weir(Path(__file__).parent / "kernels" / "forms.py", name)


def numpy_query(values: Array, threshold: np.float32, out: Array) -> Call:
    return lambda: values[values > threshold]


def numpy_compress(values: Array, threshold: np.float32, out: Array) -> Call:
    return lambda: values.compress(values > threshold)


def dace_query(values: Array, threshold: np.float32, out: Array) -> Call:
    os.environ["DACE_compiler_use_cache"] = "1"  # noqa: SIM112
    from kernels.dace_query import query

    compiled = query.to_sdfg().compile()
    values = values.copy()  # DaCe refuses a view, which is what `np.load` gives

    def run() -> int:
        size = np.zeros(1, np.uint32)
        compiled(A=values, threshold=threshold, out=out, size=size, N=len(values))
        return int(size[0])

    return run


def copy_if(values: Array, threshold: np.float32, out: Array) -> Call:
    return lambda: native.call("parallel_copy_if", len(values), values, threshold, out)


def bincount(image: Array, counts: Array) -> Call:
    return lambda: np.copyto(counts, np.bincount(image.ravel(), minlength=256))


def private_histogram(image: Array, counts: Array) -> Call:
    return lambda: native.call("private_histogram", image.size, image, counts)


def scipy_spmv(starts: Array, cols: Array, data: Array, x: Array, y: Array) -> Call:
    matrix = csr_array((data, cols, starts), (len(y), len(x)))
    return lambda: matrix @ x


def eigen_spmv(starts: Array, cols: Array, data: Array, x: Array, y: Array) -> Call:
    return lambda: native.call(f"eigen_spmv_{y.dtype}", len(y), len(x), starts, cols, data, x, y)


def scipy_bfs(starts: Array, neighbours: Array, source: int, depth: Array) -> Call:
    """Gives the vertices in the order in which it found them, and no depths."""
    graph = csr_array((np.ones(len(neighbours)), neighbours, starts), (len(depth), len(depth)))
    return lambda: csgraph.breadth_first_order(graph, source, return_predecessors=False)


def frontier_bfs(starts: Array, neighbours: Array, source: int, depth: Array, threads: int) -> Call:
    arguments = threads, len(depth), starts, neighbours, source, depth, np.empty_like(depth)
    return lambda: native.call("frontier_bfs", *arguments)
