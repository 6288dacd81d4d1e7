"""Time and peak memory, with each entrant in a process of its own."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

import native
import numpy as np
from cases import Problem
from datasets import Data
from entrants import Call
from memory import peak_mebibytes, reset_peak
from speed import attempt
from worker import Worker
from workspace import Figure

PATIENCE = 300
# A turn lasts this many seconds at least, since its first call has to wake the threads.
TURN = 0.03
SPOILT = 123
READ_WORDS = 2**25


def turn(call: Call) -> float:
    """The time of the best call."""
    times: list[float] = []
    while sum(times) < TURN:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def turns(problem: Problem, data: Data, name: str) -> Iterator[float]:
    """The second call is checked too, in case the first leaves something behind."""
    output = problem.output(data)
    call = problem.entrants[name](*data.inputs, output)
    for _ in range(2):
        output.fill(SPOILT)
        problem.check(data, output, call())
    while True:
        yield turn(call)


def plain_reads() -> Iterator[float]:
    words = np.ones(READ_WORDS, np.int64)
    while True:
        yield turn(lambda: native.call("read_all", len(words), words))


def start(figures: Iterator[float]) -> closing[Worker]:
    return closing(Worker(figures, native.CACHE / "log", PATIENCE))


def race(
    problem: Problem, data: Data, names: list[str], rounds: int
) -> tuple[dict[str, Figure], float]:
    """Each entrant's best time, and the bytes a second of a plain read in the same rounds."""
    best: dict[str, Figure] = dict.fromkeys(names, float("inf"))
    bandwidth = 0.0
    with ExitStack() as stack:
        reader = stack.enter_context(start(plain_reads()))
        workers = {name: stack.enter_context(start(turns(problem, data, name))) for name in names}
        for _ in range(rounds):
            bandwidth = max(bandwidth, 8 * READ_WORDS / reader.measure())
            for name, worker in workers.items():
                if isinstance(so_far := best[name], float):
                    figure = attempt(worker.measure)
                    best[name] = figure if isinstance(figure, str) else min(so_far, figure)
    return best, bandwidth


def growth(problem: Problem, data: Data) -> Iterator[float]:
    """The kernel is in the cache by now, so compiling it takes no memory."""
    output = problem.output(data)
    output.fill(SPOILT)
    call = problem.entrants["Weir"](*data.inputs, output)
    reset_peak()
    before = peak_mebibytes()
    call()
    result = call()
    after = peak_mebibytes()
    problem.check(data, output, result)
    yield after - before


def weigh(problem: Problem, data: Data) -> Figure:
    """How many mebibytes two calls of Weir add to the peak."""
    with start(growth(problem, data)) as worker:
        return attempt(worker.measure)
