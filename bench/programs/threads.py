"""Gives every library the same number of threads."""

import os
import sys

THREADS = 2


def restart_with_settings() -> None:
    """Libraries read these as they load, which NumPy already has."""
    unwanted = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "NUMBA_CACHE_DIR"}
    settings = {name: value for name, value in os.environ.items() if name not in unwanted}
    settings |= {
        f"{name}_NUM_THREADS": str(THREADS) for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")
    }
    if settings != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], settings)
