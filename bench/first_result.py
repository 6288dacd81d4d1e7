"""Time from source to first result, as whole processes, for Weir and for DaCe.

Usage: first_result.py WEIR. It needs a Python that has DaCe.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROUNDS = 3
TARGETS = {"all caches empty": 10, "a new kernel": 10, "cached": 50}


@dataclass
class Case:
    name: str
    arguments: list[str]


CASES = [
    Case("dft", ["N=64", "M=128"]),
    Case("laplace", ["N=1000", "T=10"]),
]


def seconds(command: list[str], folder: Path, settings: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, capture_output=True)
    return time.perf_counter() - start


def in_each_state(command: list[str]) -> list[float]:
    """Besides its kernels, DaCe caches a precompiled header and CMake's findings."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kernels = folder / "kernels"
        places = {
            "WEIR_CACHE_DIR": str(kernels),
            "DACE_default_build_folder": str(kernels),
            "DACE_BUILD_CACHE_DIR": str(folder / "toolchain"),
        }
        empty = seconds(command, folder, places)
        shutil.rmtree(kernels)
        new_kernel = seconds(command, folder, places)
        cached = seconds(command, folder, places | {"DACE_compiler_use_cache": "1"})
        return [empty, new_kernel, cached]


def main() -> None:
    weir = str(Path(sys.argv[1]).resolve())
    print(f"| Source to first result (s) | Weir | DaCe {version('dace')} | Ratio |")
    print("|---|---|---|---|")
    for case in CASES:
        source = BENCH.parent / "examples" / f"{case.name}.py"
        ours = [weir, "run", str(source), "--random", *case.arguments]
        theirs = [sys.executable, str(BENCH / "kernels" / "in_dace.py"), case.name]
        rounds = [(in_each_state(ours), in_each_state(theirs)) for _ in range(ROUNDS)]
        for position, (state, target) in enumerate(TARGETS.items()):
            own = statistics.median(times[position] for times, _ in rounds)
            peer = statistics.median(times[position] for _, times in rounds)
            mark = "" if peer / own >= target else f", under {target}"
            print(f"| {case.name}, {state} | {own:.3f} | {peer:.2f} | {peer / own:.1f}{mark} |")


if __name__ == "__main__":
    main()
