"""A process for one contender, so that its crash, hang or spinning threads affect no other."""

import contextlib
import multiprocessing
import os
import signal
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path


class Failure(Exception):
    """Why a contender has no figure: a word or two, a colon, and the details."""


def describe(error: Exception) -> str:
    if isinstance(error, Failure):
        return str(error)
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"fails: {type(error).__name__}: {' '.join(lines[:3])[:200]}"


def serve(figures: Iterator[float], driver: Connection, log: Path) -> None:
    os.setpgid(0, 0)  # so that its compilers stop and end with it
    os.chdir(log.parent)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    try:
        while driver.recv():
            driver.send(next(figures))
    except Exception as error:
        traceback.print_exc()
        driver.send(describe(error))


class Worker:
    """Runs a generator in a forked process, which is frozen between one figure and the next."""

    def __init__(self, figures: Iterator[float], log: Path, patience: float) -> None:
        context = multiprocessing.get_context("fork")
        self._patience = patience
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=serve, args=(figures, far_end, log))
        self._process.start()
        far_end.close()

    def measure(self) -> float:
        self._signal(signal.SIGCONT)
        try:
            self._pipe.send(True)
            if not self._pipe.poll(self._patience):
                raise Failure(f"too slow: no answer in {self._patience:.0f} s")
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            status = self._process.exitcode or 0
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise Failure(f"crashes: {cause}") from None
        finally:
            self._signal(signal.SIGSTOP)
        if isinstance(answer, str):
            raise Failure(answer)
        return float(answer)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _signal(self, number: int) -> None:
        assert self._process.pid is not None
        with contextlib.suppress(ProcessLookupError):  # it has no group yet, or has ended
            os.killpg(self._process.pid, number)
