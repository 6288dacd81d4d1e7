"""The figures, and each target's verdict, as Markdown."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from catalogue import LARGE_JACOBI
from contenders import DACE, NUMBA, NUMPY, WEIR, Contender
from speed import Timings, best_peer
from workspace import Figure

OVER_BEST_PEER = 1.5
OVER_NUMPY = 0.85
JACOBI_OVER_DACE = 2.0
SOONER = {NUMBA: 2.0, DACE: 10.0}
OVERHEAD = 0.5
SPARE_MEBIBYTES = 16


@dataclass
class Outcome:
    name: str
    timings: Timings
    memory: dict[Contender, Figure]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|", flush=True)


def cell(figure: Figure, scale: float = 1, digits: int = 1) -> str:
    return figure.partition(":")[0] if isinstance(figure, str) else f"{figure * scale:.{digits}f}"


def ratio(theirs: Figure | None, ours: Figure | None) -> float | None:
    return theirs / ours if isinstance(theirs, float) and isinstance(ours, float) else None


def lead(figures: dict[Contender, Figure], peer: Contender) -> float | None:
    return ratio(figures.get(peer), figures[WEIR])


def lead_over_best(figures: dict[Contender, Figure]) -> float | None:
    return ratio(best_peer(figures), figures[WEIR])


def verdict(value: float | None, target: float = 0) -> str:
    if value is None:
        return "–"
    return f"{value:.2f}" if value >= target else f"{value:.2f}, under {target:.2f}"


def speed_heading(contenders: list[Contender]) -> None:
    heading("Time (ms)", *(c.name for c in contenders), "× the best peer", "× NumPy")


def speed_row(outcome: Outcome) -> None:
    best = outcome.timings.best
    ratios = verdict(lead_over_best(best)), verdict(lead(best, NUMPY), OVER_NUMPY)
    row(outcome.name, *(cell(figure, 1e3) for figure in best.values()), *ratios)


def first_call_table(outcomes: list[Outcome], contenders: list[Contender]) -> None:
    peers = [peer for peer in SOONER if peer in contenders]
    heading("First call (s)", *(c.name for c in [WEIR, *peers]), *(f"× {p.name}" for p in peers))
    for outcome in outcomes:
        first = outcome.timings.first
        times = (cell(first[contender], digits=2) for contender in [WEIR, *peers])
        row(outcome.name, *times, *(verdict(lead(first, peer)) for peer in peers))


def excess_memory(outcome: Outcome) -> float | None:
    ours, theirs = outcome.memory.get(WEIR), outcome.memory.get(NUMPY)
    return ours - theirs if isinstance(ours, float) and isinstance(theirs, float) else None


def memory_verdict(excess: float | None) -> str:
    if excess is None:
        return "–"
    return f"{excess:+.0f}" + (f", over {SPARE_MEBIBYTES}" if excess > SPARE_MEBIBYTES else "")


def memory_table(outcomes: list[Outcome]) -> None:
    heading("Peak memory above the arguments (MiB)", WEIR.name, NUMPY.name, "Difference")
    for outcome in outcomes:
        peaks = (cell(outcome.memory[contender], digits=0) for contender in (WEIR, NUMPY))
        row(outcome.name, *peaks, memory_verdict(excess_memory(outcome)))


def overhead_table(overhead: Timings) -> None:
    heading("Call overhead (ns)", *(contender.name for contender in overhead.best))
    row("Three arrays", *(cell(figure, 1e9, 0) for figure in overhead.best.values()))


def failures(outcomes: list[Outcome]) -> list[tuple[str, Contender, str]]:
    return [
        (outcome.name, contender, figure)
        for outcome in outcomes
        for contender, figure in {*outcome.timings.best.items(), *outcome.memory.items()}
        if isinstance(figure, str)
    ]


def failure_table(outcomes: list[Outcome]) -> None:
    rows = sorted((c.name, name, why) for name, c, why in failures(outcomes) if why != "missing")
    if rows:
        heading("Contender", "Program", "Why it has no figure")
    for contender, name, why in rows:
        row(contender, name, why.replace("|", "\\|"))


def summary(
    work: str,
    values: Iterable[float | None],
    combine: Callable[[list[float]], float],
    judge: Callable[[float], str],
) -> None:
    """Says how many programs a figure rests on, as one that failed is left out."""
    wanted = list(values)
    known = [value for value in wanted if value is not None]
    if wanted:
        row(work, judge(combine(known)) if known else "–", f"{len(known)} of {len(wanted)}")


def at_least(target: float) -> Callable[[float], str]:
    return lambda value: verdict(value, target)


def target_table(outcomes: list[Outcome], overhead: Timings | None) -> None:
    suite = [outcome.timings for outcome in outcomes if outcome.name != LARGE_JACOBI.name]
    jacobi = [outcome.timings for outcome in outcomes if outcome.name == LARGE_JACOBI.name]
    over_best = [lead_over_best(timings.best) for timings in suite]
    over_numpy = [lead(timings.best, NUMPY) for timings in suite]
    over_dace = [lead(timings.best, DACE) for timings in jacobi if DACE in timings.best]
    mean = statistics.geometric_mean

    heading("Target", "Result", "Programs")
    summary("Geometric mean, × the best peer", over_best, mean, at_least(OVER_BEST_PEER))
    summary("Geometric mean, × NumPy", over_numpy, mean, verdict)
    summary("The worst program, × NumPy", over_numpy, min, at_least(OVER_NUMPY))
    summary("Jacobi 2048², × DaCe", over_dace, min, at_least(JACOBI_OVER_DACE))
    for peer, target in SOONER.items():
        sooner = [lead(timings.first, peer) for timings in suite if peer in timings.first]
        summary(f"First call, median, × {peer.name}", sooner, statistics.median, at_least(target))
    if overhead and NUMBA in overhead.best:
        summary("Calls a second, × Numba", [lead(overhead.best, NUMBA)], min, at_least(OVERHEAD))
    excesses = [excess_memory(outcome) for outcome in outcomes if outcome.memory]
    summary("Peak memory, the most above NumPy's (MiB)", excesses, max, memory_verdict)
