"""Every benchmark program, at a tiny odd size, gives NumPy's answer through `weir.program`."""

import sys
import unittest
from pathlib import Path

import weir

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench" / "programs"))

from catalogue import PROGRAMS
from trial import Trial


class Programs(unittest.TestCase):
    def test_each_agrees_with_numpy(self):
        for program in PROGRAMS:
            with self.subTest(program.name):
                trial = Trial(program, program.test_size)
                arguments = trial.fresh_arguments()
                trial.check_outputs(arguments, weir.program(program.function)(*arguments))
                trial.check_inputs()


if __name__ == "__main__":
    unittest.main()
