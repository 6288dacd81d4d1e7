"""The manual's formulas for messages and bytes, against what MPI is given."""

import ctypes

import numpy as np
import pytest
import weir
from weir.mpi import Layout

N = (48, 24, 46)
MODES = (32, 16, 16)


def counted(work):
    counter = ctypes.CDLL(None)
    counts = [ctypes.c_int64.in_dll(counter, f"counted_{what}") for what in ("messages", "bytes")]
    before = [count.value for count in counts]
    work()
    return tuple(count.value - old for count, old in zip(counts, before, strict=True))


def traffic(cost):
    return cost.messages, cost.bytes_sent


def on_paper(grid, modes, variables, chunks):
    """Each exchange as its group's size, and the global shape that it moves."""
    exchanges = [(grid[0], (N[0], modes[1], modes[2]))]
    exchanges += [(q, (N[0], N[1], modes[2])) for q in grid[1:]]
    share = variables * 16 / np.prod(grid)
    return (
        sum(chunks * (group - 1) for group, _ in exchanges),
        sum(round(share * np.prod(shape) * (group - 1) / group) for group, shape in exchanges),
    )


@pytest.mark.parametrize("exchange", ["p2p", "alltoall"])
@pytest.mark.parametrize(("variables", "chunks"), [(1, 1), (3, 1), (2, 2)])
@pytest.mark.parametrize("modes", [(48, 24, 24), MODES])
@pytest.mark.parametrize("columns", [1, 2])
def test_formulas(comm, columns, modes, variables, chunks, exchange):
    grid = tuple(extent for extent in (comm.size // columns, columns) if extent > 1)
    layouts = {"input": Layout(grid), "output": Layout(grid, (1, 2)[: len(grid)])}
    plan = weir.mpi.Plan(comm, N, float, prune=modes, chunks=chunks, exchange=exchange, **layouts)
    x = [np.ones_like(plan.empty_input())] * variables
    y = plan.forward(x)
    expected = on_paper(grid, modes, variables, chunks)
    assert counted(lambda: plan.forward(x)) == expected == traffic(plan.cost(variables))
    assert counted(lambda: plan.backward(y)) == expected
    assert traffic(plan.cost(variables, backward=True)) == expected


def test_operators_send_nothing_more(comm):
    plan = weir.mpi.Plan(comm, N, float, prune="2/3")
    x = np.ones_like(plan.empty_input())
    both_ways = np.add(traffic(plan.cost()), traffic(plan.cost(backward=True)))
    assert counted(lambda: plan.derivative(x, 0)) == tuple(both_ways)
