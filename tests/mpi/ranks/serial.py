"""What a distributed plan should give, from scipy.fft on the whole array."""

import numpy as np
import scipy.fft


def kept_modes(kind, length, modes):
    """Where the kept modes lie among all."""
    negative = modes // 2 if kind == "c2c" else 0
    return np.r_[: modes - negative, length - negative : length]


def real_axis_first(kinds):
    return sorted(range(len(kinds)), key=lambda axis: kinds[axis] != "r2c")


def along(x, axis, kind, norm, length=None):
    """Backwards if the length is given."""
    name = {"c2c": "fft", "r2c": "rfft"}.get(kind, kind[:3])
    options = {"type": int(kind[3])} if name in ("dct", "dst") else {}
    function = getattr(scipy.fft, name if length is None else "i" + name)
    return function(x, n=length, axis=axis, norm=norm, **options)


def forward(x, kinds, modes, norm=None):
    for axis in real_axis_first(kinds):
        if kinds[axis] != "none":
            x = along(x, axis, kinds[axis], norm)
            x = x.take(kept_modes(kinds[axis], x.shape[axis], modes[axis]), axis)
    return x


def backward(y, kinds, shape, norm=None):
    for axis in reversed(real_axis_first(kinds)):
        if kinds[axis] != "none":
            count = shape[axis] // 2 + 1 if kinds[axis] == "r2c" else shape[axis]
            padded = np.zeros((count, *np.delete(y.shape, axis)), y.dtype)
            padded[kept_modes(kinds[axis], count, y.shape[axis])] = np.moveaxis(y, axis, 0)
            y = along(np.moveaxis(padded, 0, axis), axis, kinds[axis], norm, shape[axis])
    return y


def random_array(rng, shape, dtype):
    values = 50 * rng.standard_normal((2, *shape))
    if np.issubdtype(dtype, np.complexfloating):
        return (values[0] + 1j * values[1]).astype(dtype)
    return (values[0] if np.issubdtype(dtype, np.floating) else values[0].astype(int)).astype(dtype)


def assert_part(got, whole, box, slack=1):
    """To within the rounding of the whole array's largest elements."""
    expected = whole[box]
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if not np.issubdtype(got.dtype, np.inexact):
        np.testing.assert_array_equal(got, expected)
        return
    tolerance = 40 * slack * np.finfo(got.dtype).eps * max(np.abs(whole).max(), 1e-30)
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance)
