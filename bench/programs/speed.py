"""Times the first call and the later calls of one program, with the contenders taking turns."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from contenders import NUMPY, WEIR, Contender, import_packages, is_installed
from trial import Trial
from worker import Failure, Worker
from workspace import Figure, Workspace, recall_first_call, record_first_call

# A peer that is this many times slower than another is not timed again.
HOPELESS = 3
LOADING_SECONDS = 4


@dataclass
class Timings:
    """In seconds."""

    first: dict[Contender, Figure] = field(default_factory=dict)
    best: dict[Contender, Figure] = field(default_factory=dict)


def processor_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def calls(contender: Contender, trial: Trial, folder: Path, repeats: int) -> Iterator[float]:
    """Seconds from the source to the first result, then for one call in each round."""
    import_packages(contender)
    arguments = trial.fresh_arguments()
    start, processor_start = time.perf_counter(), processor_seconds()
    function = contender.prepare(trial.program.function, arguments, folder)
    result = function(*arguments)
    seconds = time.perf_counter() - start
    if contender.cached:
        # This figure is kept, so a busy moment must not count against the peer ever after.
        seconds = min(seconds, processor_seconds() - processor_start)
    trial.check_outputs(arguments, result)
    trial.check_inputs()
    while True:
        yield seconds
        del result
        arguments = trial.fresh_arguments()
        start = time.perf_counter()
        for _ in range(repeats):
            result = function(*arguments)
        seconds = (time.perf_counter() - start) / repeats
        trial.check_outputs(arguments, result)


def attempt(measure: Callable[[], float]) -> Figure:
    try:
        return measure()
    except Failure as failure:
        return str(failure)


def best_peer(figures: dict[Contender, Figure]) -> float | None:
    times = [t for c, t in figures.items() if c is not WEIR and isinstance(t, float)]
    return min(times, default=None)


def take_turns(workers: dict[Contender, Worker], rounds: int) -> dict[Contender, Figure]:
    best: dict[Contender, Figure] = {}
    for _ in range(rounds):
        for contender, worker in workers.items():
            so_far = best.get(contender, float("inf"))
            if isinstance(so_far, str):
                continue
            lead = best_peer(best) if contender in best and contender is not WEIR else None
            if lead is None or so_far < HOPELESS * lead:
                figure = attempt(worker.measure)
                best[contender] = figure if isinstance(figure, str) else min(so_far, figure)
    return best


def patience_when_compiled(timings: Timings, workspace: Workspace) -> float:
    """A peer that is ten times slower than NumPy cannot be the best, and is not waited for."""
    numpy = timings.first.get(NUMPY)
    return LOADING_SECONDS + 10 * numpy if isinstance(numpy, float) else workspace.patience


def time_program(
    trial: Trial, contenders: list[Contender], workspace: Workspace, rounds: int, repeats: int = 1
) -> Timings:
    timings = Timings()
    workers = {}
    with ExitStack() as stack:
        for contender in contenders:
            if not is_installed(contender):
                timings.first[contender] = timings.best[contender] = "missing"
                continue
            folder = workspace.folder(contender, trial)
            recalled = recall_first_call(folder)
            if isinstance(recalled, str):
                timings.first[contender] = timings.best[contender] = recalled
                continue
            patience = (
                patience_when_compiled(timings, workspace) if recalled else workspace.patience
            )
            worker = Worker(calls(contender, trial, folder, repeats), folder / "log", patience)
            figure = attempt(stack.enter_context(closing(worker)).measure)
            if contender.cached and recalled is None:
                record_first_call(folder, figure)
            timings.first[contender] = recalled or figure
            timings.best[contender] = figure
            if isinstance(figure, float):
                workers[contender] = worker
        timings.best |= take_turns(workers, rounds)
    return timings
