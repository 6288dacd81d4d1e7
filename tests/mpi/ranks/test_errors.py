"""A fault on one of three ranks is the same error on all, and leaves them able to go on."""

import contextlib
import resource
from pathlib import Path

import numpy as np
import pytest
import serial
import weir
from weir.mpi import Layout


@contextlib.contextmanager
def all_raise(comm, message):
    with pytest.raises(weir.Error, match=message) as raised:
        yield
    assert len(set(comm.allgather(str(raised.value)))) == 1


def assert_works(plan):
    x = serial.random_array(np.random.default_rng(0), plan.input_shape, np.complex128)
    serial.assert_part(plan.forward(x[plan.input_box]), np.fft.fftn(x), plan.output_box)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"shape": (6, 7)},
            r"on rank 0 the shape is \(6, 6\), but on rank 1 the shape is \(6, 7\)",
        ),
        ({"dtype": np.complex64}, "on rank 1 the type is complex64"),
        ({"kinds": ("dct2", "c2c")}, r"on rank 1 the kinds are \(dct2, c2c\)"),
        ({"prune": "2/3"}, r"on rank 1 the modes are \(3, 3\)"),
        ({"norm": "ortho"}, "on rank 1 the norm is ortho"),
        ({"output": Layout(axes=(0,))}, r"on rank 1 the output has the grid \(3\)"),
        ({"input": Layout(box=np.s_[0:6, 0:6])}, "on rank 1 the input has boxes"),
        ({"effort": "measure"}, "on rank 1 the effort is measure"),
        ({"chunks": 2}, "on rank 1 the number of chunks is 2"),
        ({"shape": (6,)}, r"2 to 4 axes, but the shape \(6\) has 1 \(on rank 1\)"),
        ({"shape": (6, 0)}, "a length below 1"),
        ({"shape": (2**40, 2**40)}, "overflows"),
        ({"shape": (6, 2**70)}, "shape cannot be"),
        ({"shape": (6, 1.5)}, "shape must hold integers"),
        ({"dtype": np.float16}, "cannot hold float16"),
        ({"dtype": int}, "takes floats or complex numbers, not int64"),
        ({"dtype": float, "kinds": "c2c"}, "unless another axis has the kind r2c"),
        ({"dtype": float, "kinds": "r2c"}, "only one axis may have the kind r2c"),
        ({"kinds": ("c2c", "r2c")}, "r2c takes float32 or float64"),
        ({"kinds": "c2r"}, "no kind 'c2r'; choose from c2c, r2c, none"),
        ({"kinds": ["c2c"] * 3}, "needs an entry for each of the 2 axes"),
        ({"prune": "1/2"}, "no rule '1/2'"),
        ({"prune": (7, None)}, "axis 0 cannot keep 7 of its 6 modes"),
        ({"kinds": "none", "prune": (3, 3)}, "has no modes to drop"),
        ({"domain": (1, np.nan)}, "must be a positive length"),
        ({"input": Layout((2, 2))}, r"grid \(2, 2\) does not have one place for each of the 3"),
        ({"input": Layout((3, 1, 1))}, "needs an axis for each of its dimensions"),
        ({"input": Layout((3, 1), (0, -2))}, "axis 0 is repeated"),
        ({"input": Layout(order=(0, 2))}, "axis 2 of the input's order is out of range"),
        ({"input": Layout(box=np.s_[0:7, 0:6])}, r"\[0:7, 0:6\] is no part of an array"),
        ({"input": Layout(box=np.s_[0:6:2, 0:6])}, r"needs a slice\(begin, end\)"),
        ({"input": (3,)}, "must be a weir.mpi.Layout"),
        ({"exchange": "post"}, "no exchange 'post'"),
        ({"gpu_aware": True}, "needs a GPU"),
        ({"threads": -1}, "the number of threads is from 0"),
        ({"colour": 1}, "a plan has no option colour; it takes kinds"),
    ],
)
def test_one_rank_asks_for_something_else(comm, change, message):
    with all_raise(comm, message):
        weir.mpi.Plan(comm, **{"shape": (6, 6)} | (change if comm.rank == 1 else {}))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, 2), (2, 5), (4, 6)], r"boxes overlap: ranks 1 and 2 both hold \[4:5, 0:6\]"),
        ([(0, 3), (2, 4), (5, 6)], "ranks 0 and 1 both hold"),
        ([(0, 2), (2, 3), (4, 6)], r"no rank holds 6 of the 36 elements, such as \[3, 0\]"),
    ],
)
def test_boxes_that_do_not_tile_the_array(comm, rows, message):
    with all_raise(comm, message):
        weir.mpi.Plan(comm, (6, 6), output=Layout(box=np.s_[slice(*rows[comm.rank]), 0:6]))


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda p, x, y: p.forward(x[:1]),
            r"is complex128\[1, 6\], but the box \[4:6, 0:6\] needs",
        ),
        (lambda p, x, y: p.forward(x.real), "the input is float64"),
        (lambda p, x, y: p.forward("x"), "an input"),
        (lambda p, x, y: p.forward(x, read_only(y)), r"the output is read-only \(on rank 2\)"),
        (lambda p, x, y: p.forward(x, [y, y]), "has 2 outputs, but needs 1"),
        (lambda p, x, y: p.forward([x, x], [y, y]), "on rank 2 the .* is forward of 2 variables"),
        (lambda p, x, y: p.forward([]), "1 to 1024 variables, not 0"),
        (lambda p, x, y: p.backward(y), "on rank 2 the .* is backward"),
        (lambda p, x, y: p.derivative(x, []), "unhashable"),
    ],
)
def test_one_rank_calls_wrongly(comm, call, message):
    plan = weir.mpi.Plan(comm, (6, 6))
    assert_works(plan)
    x, y = plan.empty_input(), plan.empty_output()
    with all_raise(comm, message):
        call(plan, x, y) if comm.rank == 2 else plan.forward(x, y)
    assert_works(plan)


def test_outputs_that_share_memory(comm):
    plan = weir.mpi.Plan(comm, (6, 6))
    with all_raise(comm, "^error: outputs 0 and 1 share memory$"):
        plan.forward([plan.empty_input()] * 2, [plan.empty_output()] * 2)


@contextlib.contextmanager
def little_memory(is_limited):
    limits = resource.getrlimit(resource.RLIMIT_AS)
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    if is_limited:
        resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 2**28, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def test_one_rank_has_too_little_memory(comm):
    with (
        all_raise(comm, r"cannot allocate \d+ bytes .*\(on rank 1\)"),
        little_memory(comm.rank == 1),
    ):
        weir.mpi.Plan(comm, (512, 512, 512))
    plan = weir.mpi.Plan(comm, (512, 512, 256))
    x = np.broadcast_to(1j, plan.empty_input().shape)
    with all_raise(comm, r"Unable to allocate .*\(on rank 1\)"), little_memory(comm.rank == 1):
        plan.forward(x)


def test_one_rank_has_no_compiler(comm, monkeypatch, tmp_path):
    plan = weir.mpi.Plan(comm, (6, 6))
    if comm.rank == 1:
        for name, value in {"WEIR_JIT": "0", "CXX": "absent", "WEIR_CACHE_DIR": tmp_path}.items():
            monkeypatch.setenv(name, str(value))
    with all_raise(comm, r"absent.*\(on rank 1\)"):
        plan.laplacian(plan.empty_input())
    assert_works(plan)


def looks_up(u, kx, ky):
    table = np.ones(3)
    return u * table[int(abs(ky))]


@pytest.mark.parametrize("exchange", ["p2p", "alltoall"])
def test_a_kernel_faults_on_one_rank_between_exchanges(comm, exchange):
    plan = weir.mpi.Plan(comm, (6, 6), exchange=exchange, chunks=2)
    with all_raise(comm, r"index.*out of range.*\(on rank 1\)"):
        plan.chain("forward", looks_up, "backward")(np.ones_like(plan.empty_input()))
    assert_works(plan)


@pytest.mark.parametrize("other", ["u, u", "2 * u"])
def test_kernels_that_differ(comm, other):
    plan = weir.mpi.Plan(comm, (6, 6))
    text = f"def f(u): return {other if comm.rank == 2 else 'u'}"
    with all_raise(comm, "but on rank 2 the code of f has the checksum"):
        plan.chain(weir.parse(text), "forward")(plan.empty_input())
