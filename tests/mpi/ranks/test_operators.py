"""Derivatives, convolutions and users' kernels, against formulas on the whole array."""

import inspect
import math

import numpy as np
import pytest
import serial
import weir
from weir.mpi import Derivative, Layout

SHAPE = (12, 10, 8)
DOMAIN = (1.0, 4.0, 2.5)
KINDS = ("c2c", "c2c", "r2c")


def field(seed=0, shape=SHAPE, dtype=np.float64):
    return serial.random_array(np.random.default_rng(seed), shape, dtype)


def wavenumbers():
    frequencies = np.fft.fftfreq, np.fft.fftfreq, np.fft.rfftfreq
    axes = zip(frequencies, SHAPE, DOMAIN, strict=True)
    return np.ix_(*(2 * np.pi * each(n, length / n) for each, n, length in axes))


def filtered(x, factor):
    return np.fft.irfftn(np.fft.rfftn(x) * factor, SHAPE, (0, 1, 2))


@pytest.fixture
def plan(comm):
    return weir.mpi.Plan(comm, SHAPE, np.float64, domain=DOMAIN)


@pytest.mark.parametrize(("axis", "order"), [(0, 1), (1, 2), (-1, 3)])
def test_derivative(plan, axis, order):
    k = wavenumbers()[axis]
    factor = (1j * k) ** order * ((order % 2 == 0) | (abs(k) < abs(k).max()))
    got = plan.derivative(field()[plan.input_box], axis, order)
    serial.assert_part(got, filtered(field(), factor), plan.input_box)


def test_laplacian_and_its_inverse_on_several_variables(plan):
    squared = sum(k * k for k in wavenumbers())
    results = plan.laplacian([field(seed)[plan.input_box] for seed in (0, 1)])
    for seed, got in enumerate(results):
        serial.assert_part(got, filtered(field(seed), -squared), plan.input_box)
    assert plan.inverse_laplacian(results[0], out=results[0]) is results[0]
    serial.assert_part(results[0], field() - field().mean(), plan.input_box, 10)


@pytest.mark.parametrize(
    ("kind", "wave", "first", "spacing"),
    [
        ("dct1", lambda x: np.cos(3 * x), 0, 1 / 8),
        ("dst1", lambda x: np.sin(3 * x), 1, 1 / 10),
        ("dst2", lambda x: np.sin(3 * x), 0.5, 1 / 9),
        ("dct3", lambda x: np.cos(2.5 * x), 0, 1 / 9),
        ("dst4", lambda x: np.sin(2.5 * x), 0.5, 1 / 9),
    ],
)
def test_laplacian_between_walls(comm, kind, wave, first, spacing):
    plan = weir.mpi.Plan(comm, (4, 9), np.float32, ("none", kind))
    u = np.outer(np.r_[1:5], wave((np.arange(9) + first) * spacing * np.pi)).astype(np.float32)
    squared = 9 if kind[3] in "12" else 6.25
    serial.assert_part(plan.laplacian(u[plan.input_box]), -squared * u, plan.input_box, 10)


@pytest.mark.parametrize("prune", ["2/3", (8, 10)])
def test_convolution_is_that_of_the_kept_modes(comm, prune):
    plan = weir.mpi.Plan(comm, (12, 16), prune=prune, norm="forward")
    a, b = (field(seed, plan.output_shape, np.complex128) for seed in (0, 1))
    full = plain_convolution(np.fft.fftshift(a), np.fft.fftshift(b))
    got = plan.convolve(a[plan.output_box], b[plan.output_box])
    serial.assert_part(got, np.fft.ifftshift(full), plan.output_box)


def plain_convolution(a, b):
    """Its middle, by the definition."""
    rows, columns = a.shape
    full = np.zeros((2 * rows - 1, 2 * columns - 1), complex)
    for (i, j), value in np.ndenumerate(a):
        full[i : i + rows, j : j + columns] += value * b
    return full[rows // 2 :, columns // 2 :][:rows, :columns]


def heat(u, kx, ky, kz, t, nu=0.01):
    return u * math.exp(-nu * t * (kx**2 + ky**2 + kz**2))


def gradient(u, kx, ky, kz):
    return 1j * kx * u, 1j * ky * u, 1j * kz * u


def test_a_kernel_with_scalars(plan):
    step = plan.chain("forward", heat, "backward")
    squared = sum(k * k for k in wavenumbers())
    for scalars in {"t": 0.5}, {"t": 2, "nu": 0.003}:
        decay = np.exp(-scalars.get("nu", 0.01) * scalars["t"] * squared)
        got = step(field()[plan.input_box], **scalars)
        serial.assert_part(got, filtered(field(), decay), plan.input_box)
    assert "c2c along 0, heat, inverse c2c along 0" in step.explain()


@pytest.mark.parametrize("order", [(), (2, 0, 1)])
def test_kernels_change_the_number_of_variables(comm, order):
    modes = (7, 6, 3)
    layouts = {"input": Layout(order=order), "output": Layout(axes=(2,))}
    plan = weir.mpi.Plan(comm, SHAPE, float, KINDS, domain=DOMAIN, prune=modes, chunks=2, **layouts)
    norm = weir.parse("def norm(a, b, c):\n    return a * a + b * b + c * c\n")
    y = serial.forward(field(), KINDS, modes)
    before = y.copy()
    kept = map(serial.kept_modes, KINDS, (12, 10, 5), modes)
    k = np.ix_(*(each.ravel()[at] for each, at in zip(wavenumbers(), kept, strict=True)))
    slopes = [serial.backward(1j * each * y, KINDS, SHAPE) for each in k]

    got = plan.chain(gradient, "backward", norm)(y[plan.output_box])
    serial.assert_part(got, sum(slope**2 for slope in slopes), plan.input_box)
    np.testing.assert_array_equal(y, before)
    for got, each in zip(plan.chain(gradient)(y[plan.output_box]), k, strict=True):
        serial.assert_part(got, 1j * each * y, plan.output_box)


TABLE = np.ones(3)


def reads_a_table(u, kx, ky, kz):
    return u * TABLE[0]


def outside_the_language(u, kx, ky, kz):
    return {u}


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ((), "at least one step"),
        (("forward", "forward"), "forward and backward in turn"),
        (("laplacian", "forward"), "laplacian acts on a spectrum"),
        (("curl",), "there is no step 'curl'"),
        (("derivative",), "needs its axis"),
        ((3,), "a step is a name, a Derivative or a function"),
        ((Derivative(3),), "axis 3 is out of range"),
        ((Derivative(0, 0),), "order of a derivative is from 1"),
        (("convolution",), "takes 2 variables"),
        ((lambda u, kx: u,), "needs one for each of 1 variables, and then for each of 3"),
        ((lambda u: u * 1j, "forward"), "returns a complex number, but the data is float64"),
        ((lambda u, kx, ky, kz: np.ones(2),), "must return a number"),
        ((reads_a_table,), "works on one element"),
        ((outside_the_language,), r"test_operators.py:\d+:12: error"),
        ((heat,), r"take the scalars \(t, nu\), but the call gives \(\)"),
    ],
)
def test_bad_chains(plan, steps, message):
    with pytest.raises(weir.Error, match=message):
        plan.chain(*steps)(plan.empty_output())


def test_what_would_be_wrong_is_refused(comm, plan):
    with pytest.raises(
        weir.Error, match="would alias: axis 0 keeps 12 modes, and its 12 points allow 7"
    ):
        plan.convolve(plan.empty_output(), plan.empty_output())
    walls = weir.mpi.Plan(comm, (4, 4), float, ("none", "dct2"))
    with pytest.raises(weir.Error, match="turns cosines into sines"):
        walls.derivative(walls.empty_input(), 1)
    with pytest.raises(weir.Error, match="axis 0 is not transformed"):
        walls.derivative(walls.empty_input(), 0)
    sines = weir.mpi.Plan(comm, (12, 12), float, ("dct2", "dst2"), prune="2/3")
    with pytest.raises(weir.Error, match="two waves of dst2, as along axis 1, is no sum"):
        sines.convolve(sines.empty_output(), sines.empty_output())
    integers = weir.mpi.Plan(comm, (4, 4), int, "none")
    with pytest.raises(weir.Error, match="takes floats or complex numbers, not int64"):
        integers.chain("product")(integers.empty_output())


def damp(u, kx, ky, kz, nu=0.1):
    return u * nu


@pytest.mark.parametrize("kernel", [damp, weir.parse(inspect.getsource(damp))])
def test_a_second_variable_is_not_taken_for_a_wavenumber(plan, kernel):
    with pytest.raises(weir.Error, match="nu has a default, but .* first 5 parameters"):
        plan.chain(kernel)([plan.empty_output()] * 2)


def test_scalars_that_are_ambiguous_or_complex(plan):
    both = plan.chain(heat, damp)
    with pytest.raises(weir.Error, match=r"take the scalars \(t, nu\), but the call gives \(t\)"):
        both(plan.empty_output(), t=1)
    with pytest.raises(weir.Error, match="the scalar nu must be real"):
        both(plan.empty_output(), t=1, nu=np.complex128(1j))


def test_product_of_spectra(plan):
    a, b = (field(seed, plan.output_shape, np.complex128) for seed in (0, 1))
    got = plan.chain("product")([a[plan.output_box], b[plan.output_box]])
    serial.assert_part(got, a * b, plan.output_box)


def test_wavenumbers_whose_squares_pass_the_range_of_float32(comm):
    length = 3e22
    plan = weir.mpi.Plan(comm, (8, 8), np.float32, domain=(length, length))
    wave = np.outer(np.ones(8), np.cos(np.arange(8) * np.pi / 4))
    got = plan.inverse_laplacian((1e-20 * wave).astype(np.float32)[plan.input_box])
    exact = -1e-20 * (length / (2 * np.pi)) ** 2 * wave
    serial.assert_part(got, exact.astype(np.float32), plan.input_box)
