"""Every rank runs the tests here, and the first to fail stops them all."""

import os
import sys

import pytest
from mpi4py import MPI


@pytest.fixture
def comm():
    return MPI.COMM_WORLD


def pytest_runtest_logreport(report):
    if report.failed:
        rank = MPI.COMM_WORLD.rank
        os.write(sys.__stderr__.fileno(), f"\nRank {rank}:\n{report.longreprtext}\n".encode())
        MPI.COMM_WORLD.Abort(1)
