"""Compares a program with the Python function that it was made of."""

import copy

import numpy as np


def assert_same(got, wanted):
    assert type(got) is type(wanted)
    if isinstance(wanted, tuple | list):
        assert len(got) == len(wanted)
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair)
    elif isinstance(wanted, np.ndarray | np.number | int | float | complex):
        np.testing.assert_allclose(got, wanted, rtol=1e-6, strict=True)


def check(program, *args, **kwargs):
    """Both must return the same, and leave the same in their arguments."""
    own_args, own_kwargs = copy.deepcopy((args, kwargs))
    wanted = program.__wrapped__(*own_args, **own_kwargs)
    assert_same(program(*args, **kwargs), wanted)
    assert_same((*args, *kwargs.values()), (*own_args, *own_kwargs.values()))


def kernels_of(program):
    """How many kernels it has compiled."""
    return len(program._known)


def numbers(*shape, dtype=np.float64):
    return np.random.default_rng(shape).uniform(1, 9, shape).astype(dtype)
