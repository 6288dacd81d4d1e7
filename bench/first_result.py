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


def cold_and_cached(command: list[str], folder: Path) -> tuple[float, float]:
    cache = folder / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    places = {"WEIR_CACHE_DIR": str(cache), "DACE_default_build_folder": str(cache)}
    cold = seconds(command, folder, places)
    return cold, seconds(command, folder, places | {"DACE_compiler_use_cache": "1"})


def cells(ours: list[float], theirs: list[float], target: int) -> str:
    own, peer = statistics.median(ours), statistics.median(theirs)
    mark = "" if peer / own >= target else f", under {target}"
    return f"{own:.3f} | {peer:.2f} | {peer / own:.0f}{mark}"


def main() -> None:
    weir = str(Path(sys.argv[1]).resolve())
    dace = f"DaCe {version('dace')}"
    print(f"| First result (s) | Weir, cold | {dace} | Ratio | Weir, cached | {dace} | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for case in CASES:
        source = BENCH.parent / "examples" / f"{case.name}.py"
        ours = [weir, "run", str(source), "--random", *case.arguments]
        theirs = [sys.executable, str(BENCH / "kernels" / "in_dace.py"), case.name]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            rounds = [
                (*cold_and_cached(ours, folder), *cold_and_cached(theirs, folder))
                for _ in range(ROUNDS)
            ]
        own_cold, own_cached, peer_cold, peer_cached = map(list, zip(*rounds, strict=True))
        cold, cached = cells(own_cold, peer_cold, 10), cells(own_cached, peer_cached, 50)
        print(f"| {case.name} | {cold} | {cached} |")


if __name__ == "__main__":
    main()
