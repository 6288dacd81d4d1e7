"""Random shapes, layouts, kinds and pruning, against the serial result.

WEIR_RANDOM_SEED and WEIR_RANDOM_CASES choose other cases, and more.
"""

import dataclasses
import os

import numpy as np
import pytest
import serial
import weir
from weir.mpi import Layout

SEED = int(os.environ.get("WEIR_RANDOM_SEED", "1"))
CASES = int(os.environ.get("WEIR_RANDOM_CASES", "150"))
TRIGONOMETRIC = [f"{name}{number}" for name in ("dct", "dst") for number in (1, 2, 3, 4)]


def random_grid(rng, ranks, dimensions):
    grid = [1] * dimensions
    for factor in (2, 2, 2, 2, 3, 3, 5, 7):
        if ranks % factor == 0:
            grid[rng.integers(dimensions)] *= factor
            ranks //= factor
    grid[0] *= ranks
    return grid


def random_boxes(rng, shape, ranks):
    """Cuts boxes in two anywhere, so some are empty."""
    boxes = [[slice(0, length) for length in shape]]
    while len(boxes) < ranks:
        box = boxes[rng.integers(len(boxes))]
        axis = rng.integers(len(shape))
        cut = int(rng.integers(box[axis].start, box[axis].stop + 1))
        boxes.append([*box[:axis], slice(cut, box[axis].stop), *box[axis + 1 :]])
        box[axis] = slice(box[axis].start, cut)
    return [tuple(boxes[number]) for number in rng.permutation(ranks)]


def random_layout(rng, comm, shape):
    order = rng.permutation(len(shape)) if rng.random() < 0.4 else ()
    form = rng.choice(["open", "grid", "boxes"], p=[0.3, 0.45, 0.25])
    if form == "boxes":
        return Layout(box=random_boxes(rng, shape, comm.size)[comm.rank], order=order)
    axes = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)]
    grid = random_grid(rng, comm.size, len(axes))
    return Layout(grid, axes, order) if form == "grid" else Layout(order=order)


def random_kinds(rng, shape):
    kinds = [
        str(rng.choice(["c2c", "none", rng.choice(TRIGONOMETRIC)], p=[0.6, 0.15, 0.25]))
        for _ in shape
    ]
    kinds = ["dct2" if (k, n) == ("dct1", 1) else k for k, n in zip(kinds, shape, strict=True)]
    if rng.random() < 0.08:
        return ["none"] * len(shape), rng.choice(["bool", "uint8", "int16", "int64", "complex64"])
    is_real = rng.random() < 0.5
    if is_real and ("c2c" in kinds or rng.random() < 0.5):
        kinds[rng.integers(len(shape))] = "r2c"
    return kinds, rng.choice(["float32", "float64"] if is_real else ["complex64", "complex128"])


def random_shape(rng):
    """A few are large enough for several tiles."""
    rank = int(rng.integers(2, 5))
    longest = {2: 400, 3: 70, 4: 22}[rank] if rng.random() < 0.15 else 12
    return tuple(int(length) for length in rng.integers(1, longest, rank))


def as_users_hold_it(rng, array):
    """A copy, in another order or with gaps, and differently on each rank."""
    order = rng.permutation(array.ndim)
    steps = rng.choice([1, 1, 2, -1], array.ndim)
    room = np.zeros([abs(steps[axis]) * array.shape[axis] for axis in order], array.dtype)
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = array
    return view


def run(plan, own_rng, values, is_backward):
    """With arrays of this rank's own choosing."""
    call = plan.backward if is_backward else plan.forward
    empty = plan.empty_input if is_backward else plan.empty_output
    way = own_rng.choice(["fresh", "strided", "in place"])
    if way == "in place":
        pairs = [plan.empty_in_place()[:: -1 if is_backward else 1] for _ in values]
        for (source, _), value in zip(pairs, values, strict=True):
            source[...] = value
        return call([source for source, _ in pairs], [result for _, result in pairs])
    inputs = [as_users_hold_it(own_rng, value) if way == "strided" else value for value in values]
    before = [array.copy() for array in inputs]
    outputs = [as_users_hold_it(own_rng, empty()) for _ in values] if way == "strided" else None
    results = call(inputs, outputs)
    np.testing.assert_array_equal(inputs, before)
    return results


def compare(comm, seed):
    rng, own_rng = np.random.default_rng(seed), np.random.default_rng([*seed, comm.rank])
    shape = random_shape(rng)
    kinds, dtype = random_kinds(rng, shape)
    modes = [n // 2 + 1 if kind == "r2c" else n for n, kind in zip(shape, kinds, strict=True)]
    for axis, kind in enumerate(kinds):
        if kind != "none" and rng.random() < 0.35:
            modes[axis] = int(rng.integers(1, modes[axis] + 1))
    options = {
        "input": random_layout(rng, comm, shape),
        "output": random_layout(rng, comm, modes),
        "norm": str(rng.choice(["backward", "ortho", "forward"])),
        "exchange": str(rng.choice(["p2p", "alltoall"])),
        "chunks": int(rng.choice([0, 1, 2, 5])),
        "threads": int(own_rng.choice([1, 1, 2])),
    }
    print(f"Plan(comm, {shape}, {dtype!r}, {kinds}, prune={modes}, **{options})")
    plan = weir.mpi.Plan(comm, shape, dtype, kinds, prune=modes, **options)
    assert plan.output_shape == tuple(modes)
    for box, whole in (plan.input_box, shape), (plan.output_box, modes):
        held = np.zeros(whole, int)
        held[box] = 1
        assert (comm.allreduce(held) == 1).all()

    variables = range(rng.choice([1, 1, 3]))
    signals = [serial.random_array(rng, shape, dtype) for _ in variables]
    results = run(plan, own_rng, [x[plan.input_box] for x in signals], is_backward=False)
    for x, y in zip(signals, results, strict=True):
        serial.assert_part(y, serial.forward(x, kinds, modes, options["norm"]), plan.output_box, 5)
    spectra = [serial.random_array(rng, modes, plan.output_dtype) for _ in variables]
    results = run(plan, own_rng, [y[plan.output_box] for y in spectra], is_backward=True)
    for y, x in zip(spectra, results, strict=True):
        serial.assert_part(x, serial.backward(y, kinds, shape, options["norm"]), plan.input_box, 5)


@pytest.mark.parametrize("case", range(CASES))
def test_against_the_serial_result(comm, case):
    compare(comm, (SEED, comm.size, case))


def spread(u):
    return u, 2 * u, u * u


def gather(a, b, c, k0, k1, k2):
    return a * k0 + b * k1 + c * k2


@pytest.mark.parametrize("case", range(CASES // 10))
def test_chains(comm, case):
    """All have one problem and one order, so that their kernels are compiled once."""
    rng = np.random.default_rng([SEED, comm.size, case])
    shape, kinds, modes = (9, 6, 8), ("c2c", "dct2", "r2c"), (6, 4, 3)
    layout = dataclasses.replace(random_layout(rng, comm, shape), order=())
    options = {
        "input": layout,
        "output": random_layout(rng, comm, modes),
        "chunks": rng.integers(3),
    }
    plan = weir.mpi.Plan(comm, shape, float, kinds, prune=modes, **options)
    x = serial.random_array(rng, shape, np.float64)
    k = np.ix_(np.fft.fftfreq(6, 1 / 6), np.arange(4), np.arange(3))
    y = gather(*(serial.forward(each, kinds, modes) for each in spread(x)), *k)

    own = x[plan.input_box].copy()
    chain = plan.chain(spread, "forward", gather, "backward", "forward", "backward")
    got = chain(own, own if rng.random() < 0.5 else None)
    once = serial.forward(serial.backward(y, kinds, shape), kinds, modes)
    serial.assert_part(got, serial.backward(once, kinds, shape), plan.input_box, 5)
