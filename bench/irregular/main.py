"""Times a query, a histogram, SpMV and BFS in Weir and its peers, and prints Markdown.

It needs what bench/programs does, that folder in PYTHONPATH, and MKL, Eigen and TBB. The exit
status is 1 if Weir fails or is wrong.
"""

import argparse
import os
import sys
from fnmatch import fnmatch

import datasets
import native
from cases import CASES, Case
from measurements import race, weigh
from report import cell, heading, ratio, row, verdict
from threads import THREADS, restart_with_settings
from workspace import Figure

LARGER = 10


def parse_options() -> argparse.Namespace:
    names = "Cases: " + ", ".join(case.name for case in CASES)
    parser = argparse.ArgumentParser(description=__doc__, epilog=names)
    add = parser.add_argument
    add("names", nargs="*", default=[""], help="cases, how they start, or patterns such as '*32'")
    add("--only", nargs="+", default=["*"], help="entrants, or patterns such as 'Weir*'")
    add("--rounds", type=int, default=5, help="turns each; the best call counts (default 5)")
    add(
        "--memory", action="store_true", help=f"Weir's time and memory, also at {LARGER} × the size"
    )
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for pattern in options.names:
        if not any(fnmatch(case.name, f"{pattern}*") for case in CASES):
            parser.error(f"no case is called {pattern}; --help lists them")
    options.cases = [c for c in CASES if any(fnmatch(c.name, f"{n}*") for n in options.names)]
    return options


def is_weir(name: str) -> bool:
    return name.startswith("Weir")


def best_of(times: dict[str, Figure], peers: tuple[str, ...]) -> float | None:
    known = [t for name, t in times.items() if name.startswith(peers) and isinstance(t, float)]
    return min(known, default=None)


def compare_speed(case: Case, options: argparse.Namespace) -> bool:
    problem = case.problem
    data = datasets.load(case.name, case.generate, 1, native.CACHE)
    names = [name for name in problem.entrants if any(fnmatch(name, p) for p in options.only)]
    times, bandwidth = race(problem, data, names, options.rounds)
    moved = sum(array.nbytes for array in data.inputs) + problem.written(data)
    leads = (f"× {' or '.join(peers)}" for peers in problem.targets)
    heading(case.name, "Time (ms)", f"Share of {bandwidth / 1e9:.0f} GB/s", *leads)
    for name, time in times.items():
        ours = time if is_weir(name) else None
        verdicts = (verdict(ratio(best_of(times, p), ours), t) for p, t in problem.targets.items())
        shown = time if isinstance(time, str) else cell(time, 1e3, 2)
        row(name, shown, verdict(ratio(moved / bandwidth, time)), *verdicts)
    return all(isinstance(time, float) for name, time in times.items() if is_weir(name))


def measure_growth(case: Case, scale: int, rounds: int) -> bool:
    data = datasets.load(case.name, case.generate, scale, native.CACHE)
    time = race(case.problem, data, ["Weir"], rounds)[0]["Weir"]
    peak = weigh(case.problem, data)
    live = case.problem.streamed(data) / 2**20
    cells = cell(time, 1e3), cell(time, 1e3 / scale), cell(peak), cell(live) if live else "–"
    row(case.name, f"{scale} ×", *cells)
    return isinstance(time, float) and isinstance(peak, float)


def main() -> int:
    options = parse_options()
    restart_with_settings()
    native.CACHE.mkdir(parents=True, exist_ok=True)
    native.build_peers()
    os.environ.setdefault("WEIR_CACHE_DIR", str(native.CACHE / "weir"))
    print(f"{THREADS} threads")
    if options.memory:
        peak, live = "Peak above the arguments (MiB)", "Live in streams (MiB)"
        heading("Case", "Size", "Time (ms)", "Time ÷ size", peak, live)
        passed = [measure_growth(c, s, options.rounds) for c in options.cases for s in (1, LARGER)]
    else:
        passed = [compare_speed(case, options) for case in options.cases]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
