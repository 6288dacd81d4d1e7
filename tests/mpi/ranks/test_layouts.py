"""Splits that are uneven or leave ranks empty, on any number of ranks."""

import numpy as np
import pytest
import scipy.fft
import serial
import weir
from mpi4py import MPI
from weir.mpi import Layout


@pytest.mark.parametrize("dtype", [np.float64, np.complex64])
@pytest.mark.parametrize("shape", [(5, 6, 7), (8, 1, 1), (8, 8, 1), (1, 1), (3, 2, 2, 5)])
def test_uneven_splits(comm, shape, dtype):
    x = serial.random_array(np.random.default_rng(0), shape, dtype)
    plan = weir.mpi.Plan(comm, shape, dtype)
    y = plan.forward(x[plan.input_box])
    serial.assert_part(
        y, (scipy.fft.fftn if x.dtype.kind == "c" else np.fft.rfftn)(x), plan.output_box
    )
    serial.assert_part(plan.backward(y), x, plan.input_box)


def test_three_planes(comm):
    plan = weir.mpi.Plan(comm, (3, 4, 4), input=Layout(axes=(0,)))
    planes = comm.allgather(plan.input_box[0])
    counts = {1: [3], 2: [2, 1]}.get(comm.size, [1, 1, 1] + [0] * (comm.size - 3))
    assert [part.stop - part.start for part in planes] == counts
    assert [part.start for part in planes] == [sum(counts[:rank]) for rank in range(comm.size)]
    x = serial.random_array(np.random.default_rng(0), (3, 4, 4), np.complex128)
    serial.assert_part(plan.forward(x[plan.input_box]), np.fft.fftn(x), plan.output_box)


@pytest.mark.parametrize("chunks", [1, 3])
@pytest.mark.parametrize(
    ("shape", "dtype", "prune"),
    [((6, 530, 1030), np.float64, None), ((97, 256, 128), np.complex128, "2/3")],
)
def test_arrays_beyond_the_cache(comm, shape, dtype, prune, chunks):
    """The planes of the first are too large for one phase."""
    if comm.size > 2:
        pytest.skip("it would only be slower")
    x = serial.random_array(np.random.default_rng(0), shape, dtype)
    plan = weir.mpi.Plan(comm, shape, dtype, prune=prune, chunks=chunks, threads=2)
    kinds = ["c2c", "c2c", "c2c" if x.dtype.kind == "c" else "r2c"]
    whole = serial.forward(x, kinds, plan.output_shape)
    y = plan.forward(x[plan.input_box])
    serial.assert_part(y, whole, plan.output_box)
    serial.assert_part(plan.backward(y), serial.backward(whole, kinds, shape), plan.input_box)


def test_an_axis_that_is_not_transformed_needs_no_exchange(comm):
    plan = weir.mpi.Plan(comm, (16, 16, 16), kinds=("c2c", "none", "c2c"))
    assert plan.cost().messages == 0


def test_one_plans_layouts_serve_another(comm):
    first = weir.mpi.Plan(comm, (6, 5, 4), output=Layout(order=(2, 0, 1)))
    second = weir.mpi.Plan(comm, (6, 5, 4), input=first.output_layout, output=first.input_layout)
    assert (second.input_box, second.output_box) == (first.output_box, first.input_box)
    assert first.empty_output().transpose(2, 0, 1).flags.c_contiguous


def test_variables_may_swap_their_arrays(comm):
    plan = weir.mpi.Plan(comm, (8, 6), kinds=("none", "c2c"))
    x = serial.random_array(np.random.default_rng(0), (2, 8, 6), np.complex128)
    a, b = (variable[plan.input_box].copy() for variable in x)
    plan.forward([a, b], out=[b, a])
    serial.assert_part(b, np.fft.fft(x[0]), plan.output_box)
    serial.assert_part(a, np.fft.fft(x[1]), plan.output_box)


def test_the_users_messages_and_communicator_are_their_own(comm):
    half = comm.Split(comm.rank % 2)
    mine = np.zeros(100)
    pending = half.Irecv(mine, MPI.ANY_SOURCE, MPI.ANY_TAG)
    plan = weir.mpi.Plan(half, (4, 4), exchange="p2p")
    x = serial.random_array(np.random.default_rng(comm.rank % 2), (4, 4), np.complex128)
    plan.forward(x[plan.input_box])
    half.Send(np.ones(100), half.rank)
    pending.Wait()
    half.Free()
    assert mine.all()
    serial.assert_part(plan.forward(x[plan.input_box]), np.fft.fftn(x), plan.output_box)
