"""weir.fft gives SciPy's results."""

import os
import pickle

import numpy as np
import pytest
import scipy.fft
import weir
from checks import numbers

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
NORMS = [None, "backward", "ortho", "forward"]


def data(name, *shape):
    x = numbers(*shape)
    return x if name in ("rfft", "ihfft") else x + 1j * x[::-1] ** 2


def compare(name, x, *args, **kwargs):
    before = np.copy(x)
    wanted = getattr(scipy.fft, name)(x, *args, **kwargs)
    got = getattr(weir.fft, name)(x, *args, **kwargs)
    tolerance = 100 * np.finfo(wanted.dtype).eps * np.abs(wanted).max(initial=1)
    np.testing.assert_allclose(got, wanted, 0, tolerance, strict=True)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("name", FOURIER)
def test_fourier_transforms(name, norm):
    x = data(name, 5, 6, 7)
    for n in (None, 1, 4, 11):
        compare(name, x, n, 1, norm)
    compare(name + "2", x, norm=norm)
    compare(name + "n", x, norm=norm, workers=-1)
    compare(name + "n", x, (3, 9), norm=norm)
    compare(name + "n", x, (8, -1), (2, 0), norm, True, 1)


@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("name", TRIGONOMETRIC)
def test_cosine_and_sine_transforms(name, type):
    for norm in NORMS:
        for orthogonalize in (None, False, True):
            options = {"norm": norm, "orthogonalize": orthogonalize}
            compare(name, numbers(5, 6), type, 7, 0, **options)
            compare(name + "n", numbers(4, 5, 6), type, (3, 8), **options)
            compare(name + "n", data(name, 4, 5), type, **options)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "dct"])
def test_inputs_of_all_kinds(name):
    x = numbers(6, 8)
    for dtype in (bool, np.int16, np.float16, np.float32, ">f8"):
        compare(name, x.astype(dtype))
    x = data(name, 6, 8)
    record = np.zeros(8, [("x", x.dtype), ("flag", np.int8)])
    record["x"] = x[0]
    for view in (x.T, x[::-1, ::-2], np.broadcast_to(x[0], (3, 8)), x[:0], record["x"], [1, 2, 3]):
        compare(name, view)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: weir.fft.fft(x, 0), "at least 1 point"),
        (lambda x: weir.fft.fft(x, -1), "at least 1 point"),
        (lambda x: weir.fft.irfft(x[:, :1]), "at least 1 point"),
        (lambda x: weir.fft.fft(x, axis=2), "axis 2 is out of range"),
        (lambda x: weir.fft.fftn(x, axes=(0, 0)), "repeated"),
        (lambda x: weir.fft.fftn(x, (2,), (0, 1)), "differ in length"),
        (lambda x: weir.fft.rfftn(x, axes=()), "empty"),
        (lambda x: weir.fft.fft(x, x[0, 0]), "integers"),
        (lambda x: weir.fft.fft(x, norm="unit"), "no norm 'unit'"),
        (lambda x: weir.fft.rfft(x * 1j), "r2c takes float32 or float64"),
        (lambda x: weir.fft.dct(x, 5), "no kind 'dct5'"),
        (lambda x: weir.fft.fft(x.astype(np.longdouble)), "cannot take"),
        (lambda x: weir.fft.fft(x, workers=0), "workers=0"),
        (lambda x: weir.fft.Plan([1] * 33, complex), "the input needs a rank from 0 to 32"),
        (lambda x: weir.fft.Plan((2, 3), complex)(x), "the plan is for complex128"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(weir.Error, match=message):
        mistake(numbers(2, 3))


def test_fast_lengths():
    for name in ("next_fast_len", "prev_fast_len"):
        for target in (*range(40), 1021, 93059):
            for real in (False, True):
                assert getattr(weir.fft, name)(target, real) == getattr(scipy.fft, name)(
                    target, real
                )


def test_as_scipys_backend():
    x = numbers(4, 6)
    with scipy.fft.set_backend(weir.fft, only=True):
        spectrum = scipy.fft.rfftn(x, norm="ortho")
        cosines = scipy.fft.dct(x, type=3)
    np.testing.assert_allclose(spectrum, scipy.fft.rfftn(x, norm="ortho"))
    np.testing.assert_allclose(cosines, scipy.fft.dct(x, type=3))
    with scipy.fft.set_backend(weir.fft):
        assert scipy.fft.fft(x.astype(np.longdouble)).dtype == np.clongdouble
        with pytest.raises(ValueError, match="invalid number of data points"):
            scipy.fft.fft(x, 0)


def test_plans():
    x = data("fft", 6, 8)
    wanted = scipy.fft.fft(x, axis=0)
    plan = weir.fft.Plan(x.shape, x.dtype, axes=(0,))
    assert (plan.output_shape, plan.output_dtype) == (x.shape, x.dtype)
    assert plan.explain().startswith("Dft(0")
    again = weir.fft.Plan(x.shape, x.dtype, 0, imported=plan.exported())
    for each in (plan, again, pickle.loads(pickle.dumps(plan))):
        np.testing.assert_allclose(each(x), wanted)
    for out in (np.empty_like(x), np.empty((8, 12), complex).T[::2], x):
        assert plan(x, out=out) is out
        np.testing.assert_allclose(out, wanted)


def test_a_measured_plan():
    x = numbers(3, 8, dtype=np.float32)
    plan = weir.fft.Plan(x.shape, x.dtype, kind="r2c", effort="measure")
    np.testing.assert_allclose(plan(x), scipy.fft.rfft(x), 1e-5, 1e-5, strict=True)


def test_a_plan_on_a_device():
    target = (os.environ.get("WEIR_TEST_TARGETS") or "cuda-sim").split(",")[0]
    x = data("fft", 3, 8)
    spectrum = weir.fft.Plan(x.shape, x.dtype, target=target)(weir.to_device(x, target))
    np.testing.assert_allclose(spectrum.to_host(), scipy.fft.fft(x))
