"""Times NumPy programs in Weir, NumPy, Numba and DaCe, and prints Markdown.

It needs a Python with requirements.txt and the `weir` package, and for DaCe a C++ compiler,
OpenBLAS and LAPACKE. The exit status is 1 if Weir is missing, fails or is wrong.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

import report
from catalogue import EMPTY_CALL, LARGE_JACOBI, PROGRAMS, Program
from contenders import NUMBA, NUMPY, PEERS, WEIR, Contender, import_packages, is_installed
from memory import measure_memory
from speed import Timings, time_program
from threads import THREADS, restart_with_settings
from trial import Trial
from workspace import Workspace

CACHE = Path(__file__).resolve().parents[2] / "build" / "peers-cache"
OVERHEAD_ROUNDS = 20
OVERHEAD_CALLS = 20_000


def parse_options() -> argparse.Namespace:
    packages = sorted({peer.package for peer in PEERS})
    everything = [*PROGRAMS, LARGE_JACOBI, EMPTY_CALL]
    names = "Programs: " + ", ".join(program.name for program in everything)
    parser = argparse.ArgumentParser(description=__doc__, epilog=names)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], help="programs, or patterns such as 'jacobi*'")
    add("--peers", nargs="+", choices=packages, default=packages, help="NumPy always runs")
    add("--rounds", type=int, default=3, help="timed calls each; the best counts (default 3)")
    add("--no-memory", action="store_true", help="skip peak memory")
    add("--cold", action="store_true", help="compile the peers' code, and time that, again")
    add("--patience", type=float, default=300, help="seconds to wait for one call (default 300)")
    add(
        "--cache",
        type=Path,
        default=os.environ.get("WEIR_PEERS_CACHE", CACHE),
        help="for the peers' code and logs (default $WEIR_PEERS_CACHE, else build/peers-cache)",
    )
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for pattern in options.names:
        if not any(fnmatch(program.name, pattern) for program in everything):
            parser.error(f"no program is called {pattern}; --help lists them")
    options.programs = [p for p in everything if any(fnmatch(p.name, n) for n in options.names)]
    return options


def blas_kernel() -> str:
    command = [sys.executable, "-c", "import numpy"]
    settings = os.environ | {"OPENBLAS_VERBOSE": "2"}
    said = subprocess.run(command, env=settings, capture_output=True, text=True).stderr
    match = re.search(r"Core: (\w+)", said)
    return match[1] if match else "unknown"


def measure_program(
    program: Program, contenders: list[Contender], workspace: Workspace, options: argparse.Namespace
) -> report.Outcome:
    trial = Trial(program, program.size)
    timings = time_program(trial, contenders, workspace, options.rounds)
    weighed = () if options.no_memory else (WEIR, NUMPY)
    memory = {contender: measure_memory(contender, trial, workspace) for contender in weighed}
    outcome = report.Outcome(program.name, timings, memory)
    report.speed_row(outcome)
    return outcome


def measure_overhead(contenders: list[Contender], workspace: Workspace) -> Timings:
    trial = Trial(EMPTY_CALL, EMPTY_CALL.size)
    rivals = [contender for contender in contenders if contender in (WEIR, NUMBA)]
    return time_program(trial, rivals, workspace, OVERHEAD_ROUNDS, OVERHEAD_CALLS)


def run(contenders: list[Contender], workspace: Workspace, options: argparse.Namespace) -> int:
    programs = [program for program in options.programs if program is not EMPTY_CALL]
    outcomes = []
    if programs:
        report.speed_heading(contenders)
        outcomes = [measure_program(p, contenders, workspace, options) for p in programs]
        report.first_call_table(outcomes, contenders)
        if not options.no_memory:
            report.memory_table(outcomes)
    overhead = measure_overhead(contenders, workspace) if EMPTY_CALL in options.programs else None
    everything = outcomes.copy()
    if overhead:
        report.overhead_table(overhead)
        everything.append(report.Outcome(EMPTY_CALL.name, overhead, {}))
    report.failure_table(everything)
    report.target_table(outcomes, overhead)
    return int(any(contender is WEIR for _, contender, _ in report.failures(everything)))


def main() -> int:
    options = parse_options()
    restart_with_settings()
    peers = [peer for peer in PEERS if peer is NUMPY or peer.package in options.peers]
    installed = [peer for peer in peers if is_installed(peer)]
    for peer in installed:
        import_packages(peer)  # once, for all the workers to inherit
    versions = {peer.package: f"{peer.package} {version(peer.package)}" for peer in installed}
    print(f"{THREADS} threads; {', '.join(versions.values())}; OpenBLAS kernel {blas_kernel()}")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(
            options.cache.resolve(), Path(scratch), options.cold, options.patience
        )
        return run([WEIR, *peers], workspace, options)


if __name__ == "__main__":
    sys.exit(main())
