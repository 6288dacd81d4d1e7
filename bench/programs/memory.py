"""How far one call raises the resident memory of a new process above its arguments."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from contenders import Contender, import_packages, is_installed
from speed import attempt
from trial import Trial
from worker import Worker
from workspace import Figure, Workspace


def peak_mebibytes() -> float:
    match = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) / 1024


def reset_peak() -> None:
    ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse free pages unseen
    Path("/proc/self/clear_refs").write_text("5")


def growth(contender: Contender, trial: Trial, folder: Path) -> Iterator[float]:
    """A tiny call comes first, to leave out the constant cost of compiling."""
    import_packages(contender)
    tiny = trial.program.arguments(trial.program.test_size)
    function = contender.prepare(trial.program.function, tiny, folder)
    function(*tiny)
    arguments = trial.fresh_arguments()
    reset_peak()
    before = peak_mebibytes()
    result = function(*arguments)
    after = peak_mebibytes()
    trial.check_outputs(arguments, result)
    yield after - before


def measure_memory(contender: Contender, trial: Trial, workspace: Workspace) -> Figure:
    if not is_installed(contender):
        return "missing"
    folder = workspace.folder(contender, trial)
    worker = Worker(growth(contender, trial, folder), folder / "log", workspace.patience)
    with closing(worker):
        return attempt(worker.measure)
