"""scipy.fft as a contender, in a child of weir_bench_fft.

Each request is a line on standard input:

    run OPERATION BYTES_PER_REAL THREADS BATCH LENGTH...   the input follows; it answers the output
    time THREADS SECONDS                                   it answers that work's seconds per call
"""

import struct
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy import fft

Work = Callable[..., Any]


def read_array(shape: list[int], dtype: str) -> Any:
    array = np.empty(shape, dtype)
    array[:] = np.frombuffer(sys.stdin.buffer.read(array.nbytes), dtype).reshape(shape)
    return array


def read_work(operation: str, real_bytes: int, batch: int, lengths: list[int]) -> Work:
    shape = [batch, *lengths]
    if operation == "c2r":
        shape[-1] = shape[-1] // 2 + 1
    is_real = operation in ("r2c", "dct2")
    x = read_array(shape, f"f{real_bytes}" if is_real else f"c{2 * real_bytes}")
    options: dict[str, Any] = {"norm": "forward"} if operation in ("ic2c", "c2r") else {}
    name = {"c2c": "fft", "ic2c": "ifft", "r2c": "rfft", "c2r": "irfft", "dct2": "dct"}[operation]
    # The one-dimensional functions spend less time on their arguments.
    if len(lengths) == 1:
        return partial(getattr(fft, name), x, n=lengths[0], **options)
    return partial(getattr(fft, name + "n"), x, s=lengths, **options)


def seconds_per_call(work: Work, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def take_turn(work: Work, seconds: float) -> float:
    first = seconds_per_call(work, 1)
    if first > 5 * seconds:
        return first
    # A core that has slept takes milliseconds to reach its speed.
    trials = [seconds_per_call(work, 1)]
    while sum(trials) < seconds / 2:
        trials.append(seconds_per_call(work, 1))
    return seconds_per_call(work, 1 + int(seconds * len(trials) / sum(trials)))


def answer(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def main() -> None:
    answer(f"SciPy {scipy.__version__}".encode().ljust(64, b"\0"))
    for line in sys.stdin.buffer:
        request, *words = line.decode().split()
        if request == "run":
            real_bytes, threads, batch, *lengths = map(int, words[1:])
            work = read_work(words[0], real_bytes, batch, lengths)
            answer(work(workers=threads).tobytes())
        else:
            seconds = take_turn(partial(work, workers=int(words[0])), float(words[1]))
            answer(struct.pack("d", seconds))


if __name__ == "__main__":
    main()
