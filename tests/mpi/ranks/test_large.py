"""A message of more than 2**31 elements, between two ranks."""

import numpy as np
import weir
from weir.mpi import Layout


def test_counts_past_31_bits(comm):
    rows, columns = 2**15 + 1, 2**16

    def all_on(rank):
        return Layout(box=np.s_[0 : rows * (comm.rank == rank), 0:columns])

    layouts = {"input": all_on(0), "output": all_on(1)}
    plan = weir.mpi.Plan(comm, (rows, columns), np.uint8, "none", exchange="alltoall", **layouts)
    # Row i is the pattern from i on, so the input takes no memory.
    pattern = np.random.default_rng(0).integers(256, size=rows + columns - 1, dtype=np.uint8)
    whole = np.lib.stride_tricks.sliding_window_view(pattern, columns)
    moved = plan.forward(whole[plan.input_box])
    assert moved.size == (comm.rank == 1) * rows * columns
    for row in [*range(0, len(moved), 997), len(moved) - 1] if moved.size else []:
        np.testing.assert_array_equal(moved[row], whole[row])
