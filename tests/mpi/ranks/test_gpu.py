"""Local stages on a GPU, by default the simulators.

Their memory is the host's, so any MPI stands in for one that is GPU-aware.
"""

import numpy as np
import pytest
import serial
import weir
from harness import GPU_TARGETS
from weir.mpi import Layout

SHAPE, KINDS, MODES = (6, 5, 8), ("c2c", "dct2", "r2c"), (4, 5, 3)


@pytest.mark.parametrize("target", GPU_TARGETS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gpu_aware": True},
        {"exchange": "alltoall", "output": Layout(axes=(0,), order=(2, 1, 0))},
    ],
)
def test_transforms(comm, target, options):
    if options.get("gpu_aware") and not target.endswith("-sim"):
        pytest.skip("it needs an MPI that is GPU-aware")
    x = serial.random_array(np.random.default_rng(0), SHAPE, np.float32)
    whole = serial.forward(x, KINDS, MODES)
    plan = weir.mpi.Plan(comm, SHAPE, x.dtype, KINDS, prune=MODES, target=target, **options)
    serial.assert_part(plan.forward(x[plan.input_box]), whole, plan.output_box)

    y = plan.forward(weir.to_device(x[plan.input_box], target))
    serial.assert_part(y.to_host(), whole, plan.output_box)
    serial.assert_part(
        plan.backward(y).to_host(), serial.backward(whole, KINDS, SHAPE), plan.input_box
    )


@pytest.mark.parametrize("target", GPU_TARGETS)
def test_operators_and_overlap(comm, target):
    on_cpu, on_gpu = (
        weir.mpi.Plan(comm, (8, 8), prune="2/3", chunks=2, target=each) for each in ("cpu", target)
    )
    a, b = serial.random_array(np.random.default_rng(0), (2, 5, 5), np.complex128)[
        :, *on_cpu.output_box
    ]
    steps = weir.mpi.Derivative(1), "convolution"
    serial.assert_part(on_gpu.chain(*steps)([a, b]), on_cpu.chain(*steps)([a, b]), ...)


def test_device_arrays_need_a_gpu_plan(comm):
    plan = weir.mpi.Plan(comm, (4, 4))
    with pytest.raises(weir.Error, match="the plan was not made for a GPU"):
        plan.forward(weir.to_device(plan.empty_input(), GPU_TARGETS[0]))
