"""Starts the tests in ranks/ on several numbers of ranks, and the programs in each language."""

import os
import sys
import unittest
from pathlib import Path

from harness import BUILD, MPI_SETTINGS, ROOT, CommandTest

HERE = Path(__file__).resolve().parent
CMAKE = os.environ.get("WEIR_CMAKE", "cmake")
MPIEXEC = os.environ.get("WEIR_MPIEXEC", "mpiexec")


class OnRanks(CommandTest):
    def launch(self, ranks, *command):
        self.environment |= MPI_SETTINGS
        return self.execute(MPIEXEC, "-n", str(ranks), *command).stdout

    def run_tests(self, ranks, *topics):
        counter = f"LD_PRELOAD={BUILD}/lib/libcount_traffic.so"
        files = [HERE / "ranks" / f"test_{topic}.py" for topic in topics]
        self.launch(
            ranks, "env", counter, sys.executable, "-B", "-m", "pytest", "-qx", "--color=no", *files
        )

    def test_one_rank(self):
        self.run_tests(1, "random", "layouts", "preview")

    def test_two_ranks(self):
        self.run_tests(2, "random", "layouts", "traffic", "large", "gpu")

    def test_three_ranks(self):
        self.run_tests(3, "random", "layouts", "errors", "operators")

    def test_four_ranks(self):
        self.run_tests(4, "random", "layouts", "traffic", "tuning")

    def test_five_ranks(self):
        self.run_tests(5, "layouts")

    def test_eight_ranks(self):
        self.run_tests(8, "random", "layouts", "traffic")

    def test_taylor_green_vortex(self):
        output = self.launch(4, sys.executable, ROOT / "examples/mpi/taylor_green.py")
        self.assertIn("t = 0.3: energy 0.1227633", output)

    def test_compiled_programs(self):
        self.execute(CMAKE, "-S", HERE / "faces", "-B", ".", f"-DWeir_DIR={BUILD}")
        self.execute(CMAKE, "--build", ".")
        self.assertIn("largest error", self.launch(3, "examples/helmholtz"))
        self.assertEqual(self.launch(3, "examples/bricks"), "mode (-2, 5): 3.000000\n")
        self.assertIn("error:", self.launch(3, "examples/channel"))
        self.assertEqual(self.launch(3, "./from_cpp"), "passed\n" * 3)
        self.assertEqual(self.launch(3, "./from_fortran"), "passed\n" * 3)


if __name__ == "__main__":
    unittest.main()
