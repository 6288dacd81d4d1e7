"""What the profiler's clock adds to a call, from maps of nanoseconds to maps of milliseconds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import weir

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

Case = tuple[str, weir.Program, tuple[Any, ...]]


def example(name: str) -> weir.Program:
    return weir.load(EXAMPLES / f"{name}.py")


@weir.program(schedule="Vectorize(i)\nVectorize(j)")
def sweeps(a: Any, b: Any, steps: int) -> None:
    """Two maps in turn, so that the clock is read at every run of each."""
    for _ in range(steps):
        for i in weir.map[1 : len(a) - 1]:
            b[i] = (a[i - 1] + a[i + 1]) / 2
        for j in weir.map[1 : len(a) - 1]:
            a[j] = (b[j - 1] + b[j + 1]) / 2


def cases() -> Iterator[Case]:
    random = np.random.default_rng(0)

    def complexes(*shape: int) -> Any:
        return random.random(shape) + 1j * random.random(shape)

    for size in 100, 10_000, 1_000_000, 4_000_000:
        yield f"Two sweeps over {size:,}", sweeps, (random.random(size), random.random(size), 10)
    yield "DFT", example("dft"), (complexes(128, 128), complexes(128, 256), complexes(128, 256))
    yield "Matrix product", example("matmul"), tuple(random.random((3, 500, 500)))
    rows, spectrum = complexes(256, 1024), complexes(1024)
    yield "Convolution", example("convolution"), (rows, spectrum, np.empty_like(rows))
    image = random.integers(0, 256, (1024, 1024), dtype=np.uint8)
    yield "Histogram", example("histogram"), (image, np.empty(256, np.int64))
    values = random.random(1 << 21, dtype=np.float32)
    yield "Query", example("query"), (values, 0.5, np.empty_like(values))


def main() -> None:
    print("| Kernel | Mean run of a map, µs | Overhead |\n|---|---|---|")
    for name, program, arguments in cases():
        profile = program.profile(*arguments, seconds=3)
        run = profile.seconds / sum(each.runs for each in profile.maps)
        overhead = profile.watched_seconds / profile.seconds - 1
        print(f"| {name} | {run * 1e6:.4g} | {overhead:.1%} |", flush=True)


if __name__ == "__main__":
    main()
