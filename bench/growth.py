"""usage: growth.py WEIR. The time and memory that making code takes, for kernels of two lengths."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

SHORT, LONG = 100, 1000
HEAD = "def f(x: float64[N], y: float64[N], A: float64[N, N], p: int64[N], n: int64):\n"


def repeating(lines: str, head: str = HEAD, tail: str = "") -> Callable[[int], str]:
    return lambda count: head + "".join(lines.format(i) for i in range(count)) + tail


def parameters(count: int) -> str:
    declared = ", ".join(f"a{i}: float64[N{i}]" for i in range(count))
    return repeating(" a{0}[1:] *= 2\n", f"def f({declared}):\n")(count)


def helpers(count: int) -> str:
    definitions = repeating("def g{0}(a, b):\n b[:] = np.sqrt(a) + b * {0}\n", "")
    return repeating(" g{0}(x, y)\n")(count) + definitions(count)


KERNELS = {
    "stencils": repeating(" y[1:-1] = x[:-2] + x[2:] * {0}\n x[1:-1] = y[:-2] - y[2:]\n"),
    "stencils in a time loop": repeating(
        "  y[1:-1] = x[:-2] + x[2:] * {0}\n  x[1:-1] = y[:-2]\n", HEAD + " for t in range(n):\n"
    ),
    "loops": repeating(" for i in range(N): x[i] += y[i] * {0}\n"),
    "sums": repeating(" x[:] = x / np.sum(x * y + {0})\n"),
    "products": repeating(" y[:] = A @ x\n x[:] = y + {0}\n"),
    "gathers": repeating(" y[:] += x[p] * {0}\n"),
    "branches": repeating(" if x[0] > {0}: y[:] = x + 2\n"),
    "statements in one map": repeating("  A[i, {0}] = x[i] * 2\n", HEAD + " for i in map[0:N]:\n"),
    "parameters": parameters,
    "functions": helpers,
}


def cost(weir: str, source: str) -> tuple[float, float]:
    """Seconds of the processor, and MiB at the peak."""
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder, "k.py")
        kernel.write_text(source)
        process = subprocess.Popen([weir, "compile", kernel, "-o", kernel.with_suffix(".cpp")])
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("a kernel did not compile")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(weir: str) -> None:
    print(f"| Source to C++, of so many | {SHORT}, s | {LONG}, s | Growth | MiB | MiB | Growth |")
    print("|---|---|---|---|---|---|---|")
    for name, make in KERNELS.items():
        (time, memory), (more_time, more_memory) = (cost(weir, make(n)) for n in (SHORT, LONG))
        print(
            f"| {name} | {time:.2f} | {more_time:.2f} | {more_time / time:.1f} "
            f"| {memory:.0f} | {more_memory:.0f} | {more_memory / memory:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1])
