"""Runs the command as a user would, in a scratch folder."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEIR_BUILD", ROOT / "build")).resolve()
WEIR = BUILD / "bin" / "weir"
GPU_TARGETS = (os.environ.get("WEIR_TEST_TARGETS") or "cuda-sim,hip-sim").split(",")
# Open MPI's, for more ranks than cores, and for this machine alone.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "MPIEXEC_TIMEOUT": "400",
    "OPENBLAS_NUM_THREADS": "1",
}

AXPY = """
    def axpy(a: float64, x: float64[N], y: float64[N]):
        for i in map[0:N]:
            y[i] = a * x[i] + y[i]
    """


def skip(reason):
    """Ends the whole script, with the status that CTest takes for a skip."""
    print(f"Skipped: {reason}")
    sys.exit(77)


def find_tool(name):
    """The path that `weir info` gives for a tool. Without one, the script is skipped."""
    info = subprocess.run([WEIR, "info"], check=True, capture_output=True, encoding="utf-8").stdout
    found = info.partition(f"\n  {name} ")[2].splitlines()[0].strip()
    if found.startswith("missing"):
        skip(found)
    return found


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = dict(os.environ)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def save(self, **arrays):
        """Saves each as NAME.npy, and gives the arguments that pass them."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return [f"{name}={name}.npy" for name in arrays]

    def load(self, name):
        return np.load(self.folder / "out" / f"{name}.npy")

    def contents(self):
        """Everything in the folder, to show that a command changed nothing."""
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def execute(self, *command, status=0):
        words = [str(word) for word in command]
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}{done.stderr}")
        return done

    def weir(self, *arguments):
        done = self.execute(WEIR, *arguments)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def refused(self, arguments, *phrases, status=1):
        """The command fails, says each phrase, prints no result and leaves every file alone."""
        before = self.contents()
        done = self.execute(WEIR, *arguments, status=status)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.contents(), before)
