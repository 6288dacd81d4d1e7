"""Calls into peers.cpp and MKL."""

import ctypes
import functools
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from inputs import Array
from worker import Failure

SOURCE = Path(__file__).with_name("peers.cpp")
CACHE = SOURCE.resolve().parents[2] / "build" / "irregular-cache"
LIBRARY = CACHE / "peers.so"

# From MKL's mkl_spblas.h.
ZERO_BASED, NOT_TRANSPOSED, GENERAL = 0, 10, 20


def build_peers() -> None:
    if LIBRARY.exists() and LIBRARY.stat().st_mtime > SOURCE.stat().st_mtime:
        return
    flags = "-std=c++20 -O3 -march=native -fopenmp -DNDEBUG -shared -fPIC -I/usr/include/eigen3"
    subprocess.run(["g++", *flags.split(), str(SOURCE), "-ltbb", "-o", str(LIBRARY)], check=True)


def to_c(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, np.generic):
        return np.ctypeslib.as_ctypes(np.array(value))
    return ctypes.c_int64(value) if isinstance(value, int) else value


@functools.cache
def peers() -> ctypes.CDLL:
    return ctypes.CDLL(str(LIBRARY), ctypes.RTLD_GLOBAL)


def call(name: str, *arguments: Any) -> int:
    function = getattr(peers(), name)
    function.restype = ctypes.c_int64
    return int(function(*map(to_c, arguments)))


@functools.cache
def mkl() -> ctypes.CDLL:
    os.environ["MKL_THREADING_LAYER"] = "GNU"
    peers()  # for the OpenMP runtime, and to answer MKL's question about the CPU
    return ctypes.CDLL(f"{sys.prefix}/lib/libmkl_rt.so.3")


def call_mkl(name: str, *arguments: Any) -> None:
    status = getattr(mkl(), f"mkl_sparse_{name}")(*map(to_c, arguments))
    if status != 0:
        raise Failure(f"fails: mkl_sparse_{name} returns {status}")


class Description(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("kind", "triangle", "diagonal")]


def mkl_product(
    starts: Array, cols: Array, data: Array, x: Array, y: Array, inspected: bool
) -> Callable[[], None]:
    """An inspected matrix is one that MKL may copy into a form of its choice, before any timing."""
    letter, real = {"float32": "s", "float64": "d"}[data.dtype.name], data.dtype.type
    matrix, general = ctypes.c_void_p(), Description(GENERAL)
    arrays = starts, starts[1:], cols, data
    call_mkl(f"{letter}_create_csr", ctypes.byref(matrix), ZERO_BASED, len(y), len(x), *arrays)
    if inspected:
        call_mkl("set_mv_hint", matrix, NOT_TRANSPOSED, general, 10_000)
        call_mkl("optimize", matrix)
    return lambda: call_mkl(f"{letter}_mv", NOT_TRANSPOSED, real(1), matrix, general, x, real(0), y)
