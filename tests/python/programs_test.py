"""Every benchmark program, at a tiny odd size, gives NumPy's answer through `weir.program`."""

import sys
from pathlib import Path

import pytest
import weir

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench" / "programs"))

from catalogue import PROGRAMS
from trial import Trial


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_agrees_with_numpy(program, target):
    trial = Trial(program, program.test_size)
    arguments = trial.fresh_arguments()
    trial.check_outputs(arguments, weir.program(program.function, target=target)(*arguments))
    trial.check_inputs()
