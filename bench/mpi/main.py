"""Times distributed transforms beside FFTW-MPI and mpi4py-fft, and prints Markdown.

Every rank runs it. It needs bench/programs in PYTHONPATH, and fails if a result is wrong.
"""

import argparse
import contextlib
import io
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import transformers
import weir
from mpi4py import MPI
from numpy.typing import NDArray
from report import cell, heading, row, verdict
from transformers import AS_THE_INPUT, COMM, SPLIT_ON_1, TRANSPOSED, Transformer, of_fftw, of_weir

LEAD_OVER_PEERS = 1.3
LEAD_OF_PRUNING = 1.4
MOST_COPIES = 2
LAYOUTS = {"transposed": TRANSPOSED, "split on axis 1": SPLIT_ON_1, "as the input": AS_THE_INPUT}


def seconds_of(work: Callable[[], object]) -> float:
    COMM.Barrier()
    start = time.perf_counter()
    work()
    return float(COMM.allreduce(time.perf_counter() - start, MPI.MAX))


def require_close(got: NDArray[Any], expected: NDArray[Any], what: str) -> None:
    if not np.linalg.norm(got - expected) <= 1e-13 * np.linalg.norm(expected):
        print(f"{what} is wrong on rank {COMM.rank}", file=sys.stderr, flush=True)
        COMM.Abort(1)


def race(field: dict[str, Transformer], signal: NDArray[Any], rounds: int) -> dict[str, float]:
    """The median time to go forward and back. They take turns, and all must give one spectrum."""
    times: dict[str, list[float]] = {name: [] for name in field}
    spectra: dict[tuple[int, ...], NDArray[Any]] = {}
    for turn in range(rounds + 1):
        for name, each in field.items():
            each.signal[...] = signal
            seconds = seconds_of(each.forward)
            if turn == 0:
                first = spectra.setdefault(each.spectrum.shape, each.spectrum.copy())
                require_close(each.spectrum, first, f"The spectrum of {name}")
            times[name].append(seconds + seconds_of(each.backward))
            if turn == 0:
                require_close(each.signal / each.gain, signal, f"The round trip of {name}")
    return {name: float(np.median(all_times[1:])) for name, all_times in times.items()}


def smooth_signal(n: int, dtype: Any) -> NDArray[Any]:
    """Random, but with only the modes that pruning keeps."""
    plan = weir.mpi.Plan(COMM, (n,) * 3, dtype, input=AS_THE_INPUT, prune="2/3")
    noise = plan.empty_input()
    np.random.default_rng(COMM.rank).standard_normal(out=noise.view(np.float64))
    return np.asarray(plan.backward(plan.forward(noise)))


def compare(n: int, dtype: Any, options: argparse.Namespace) -> None:
    signal = smooth_signal(n, dtype)
    for title, layout in LAYOUTS.items():
        field = {
            "Weir": of_weir(n, dtype, layout, effort=options.effort),
            "pruned": of_weir(n, dtype, layout, effort=options.effort, prune="2/3"),
        }
        if layout is SPLIT_ON_1:
            field["mpi4py-fft"] = transformers.of_mpi4py_fft(n, dtype)
        else:
            field["FFTW"] = of_fftw(n, dtype, layout, in_place=False)
            field["FFTW in place"] = of_fftw(n, dtype, layout, in_place=True)
        times = race(field, signal, options.rounds)
        ours, pruned = times.pop("Weir"), times.pop("pruned")
        peer = min(times, key=times.__getitem__)
        spare = signal.copy()
        copy = min(seconds_of(lambda: np.copyto(spare, signal)) for _ in range(3))  # noqa: B023
        row(
            f"{n}³ {np.dtype(dtype).name}",
            title,
            cell(ours, 1e3),
            f"{ours / 2 / copy:.1f}",
            f"{peer} {cell(times[peer], 1e3)}",
            verdict(times[peer] / ours, LEAD_OVER_PEERS),
            verdict(ours / pruned, LEAD_OF_PRUNING),
        )


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def show_planning_and_memory(n: int) -> None:
    """It comes first, while the process's peak is still its own."""
    before, start = peak_bytes(), time.perf_counter()
    outline = weir.mpi.preview(16_384, (4096,) * 3, np.float64, rank=9_999)
    outline.cost(), outline.cost(backward=True)
    seconds, megabytes = time.perf_counter() - start, (peak_bytes() - before) / 1e6
    print(f"Planning 4096³ on 16,384 ranks: {seconds * 1e3:.1f} ms, {megabytes:.1f} MB", end=" ")
    print("(targets: 1,000 ms, 100 MB)")

    x = np.ones((n // COMM.size, n, n), np.complex128)
    y = np.ones((n, n // COMM.size, n), np.complex128)
    before = peak_bytes()
    plan = weir.mpi.Plan(COMM, (n,) * 3, input=AS_THE_INPUT, output=SPLIT_ON_1)
    plan.backward(plan.forward(x, y), x)
    copies = (peak_bytes() - before) / x.nbytes
    print(f"Workspace at {n}³: {copies:.2f} copies of a rank's share (target: {MOST_COPIES})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sides", nargs="*", type=int, default=[128, 256], help="of the cubes")
    parser.add_argument("--effort", choices=["estimate", "measure"], default="estimate")
    parser.add_argument("--rounds", type=int, default=15, help="turns each (default 15)")
    options = parser.parse_args()
    if options.rounds < 1 or any(n < 1 or n % COMM.size != 0 for n in options.sides):
        parser.error(f"it needs a round, and sides that are multiples of {COMM.size}")
    print(f"{COMM.size} ranks")
    show_planning_and_memory(max(options.sides))
    titles = "Weir (ms)", "Copies' time", "Best peer (ms)", "× the peer", "× unpruned, if pruned"
    heading("Forward and back", "Spectrum", *titles)
    for n in options.sides:
        for dtype in np.complex128, np.float64:
            compare(n, dtype, options)


if __name__ == "__main__":
    with contextlib.redirect_stdout(io.StringIO()) if COMM.rank else contextlib.nullcontext():
        main()
