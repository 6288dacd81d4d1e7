"""Tunes ten kernels with `weir tune`, then times each schedule beside `auto` with `weir bench`."""

import argparse
import inspect
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from catalogue import PROGRAMS, Program

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ROUNDS = 15
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}

# Writes its arrays into a folder, and gives the words that name the kernel and its arguments.
Case = Callable[[Path], list[str]]


def example(name: str, *sizes: str) -> Case:
    return lambda _folder: [str(EXAMPLES / f"{name}.py"), *sizes, "--random"]


def assignment(folder: Path, name: str, value: object) -> str:
    if not isinstance(value, np.ndarray):
        return f"{name}={value}"
    np.save(folder / f"{name}.npy", value)
    return f"{name}={folder / name}.npy"


def histogram(folder: Path) -> list[str]:
    image = np.random.default_rng(0).integers(0, 256, (4096, 4096), dtype=np.uint8)
    return [str(EXAMPLES / "histogram.py"), assignment(folder, "image", image)]


def numpy_program(program: Program, folder: Path) -> list[str]:
    """With the sizes and the data of the comparison with NumPy."""
    names = inspect.signature(program.function).parameters
    values = zip(names, program.arguments(program.size), strict=True)
    entry = f"{inspect.getfile(program.function)}:{program.function.__name__}"
    return [entry, *(assignment(folder, name, value) for name, value in values)]


CASES: dict[str, Case] = {
    "dft": example("dft", "-DN=64", "-DM=128"),
    "matmul": example("matmul", "N=1000", "K=1001", "M=999"),
    "convolution": example("convolution", "B=512", "N=1024"),
    "histogram": histogram,
    **{program.name: partial(numpy_program, program) for program in PROGRAMS},
}
THE_TEN = [
    *("dft", "matmul", "convolution", "histogram"),
    *("gemver", "cholesky", "deriche", "heat-3d", "hyperdiffusion", "nbody"),
]


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def seconds_per_call(weir: Path, call: list[str], schedule: object) -> float:
    report = output_of(weir, "bench", *call, "--schedule", schedule, "--seconds", 0.15)
    value, unit = re.findall(r"([\d.]+) (\w+) per call", report)[0]
    return float(value) * SECONDS[unit]


def measure(weir: Path, name: str, seconds: float, schedule: Path) -> float:
    """Prints a row, and gives its ratio. Each time comes from a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        call = CASES[name](Path(folder))
        report = output_of(weir, "tune", *call, "--seconds", seconds, "-o", schedule)
        rounds = [
            (seconds_per_call(weir, call, "auto"), seconds_per_call(weir, call, schedule))
            for _ in range(ROUNDS)
        ]
    auto, tuned = (statistics.median(times) for times in zip(*rounds, strict=True))
    ratio = statistics.median(auto / tuned for auto, tuned in rounds)
    claimed = float([*re.findall(r"([\d.]+) x as fast", report), 1][0])
    tried = re.findall(r"(\d+) candidates", report)[0]
    times = f"{auto * 1e3:.3g} | {tuned * 1e3:.3g}"
    print(f"| {name} | {times} | {ratio:.2f} | {claimed:.2f} | {tried} |", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", type=Path, help="the command")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(CASES)}")
    parser.add_argument("--seconds", type=float, default=60, help="for each search")
    parser.add_argument("--out", type=Path, default=Path("build/tuned"), help="gets the schedules")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    print("| Kernel | Auto, ms | Tuned, ms | Ratio | The tuner's own | Candidates |")
    print("|---|---|---|---|---|---|")
    ratios = [
        measure(options.weir, name, options.seconds, options.out / f"{name}.schedule")
        for name in options.names or THE_TEN
    ]
    print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main()
