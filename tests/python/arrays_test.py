"""Arrays pass where they lie, and bad ones are refused before anything changes."""

import os

import numpy as np
import pytest
import weir
from checks import check, kernels_of, numbers
from kernels import annotated

GPU_TARGETS = (os.environ.get("WEIR_TEST_TARGETS") or "cuda-sim,hip-sim").split(",")

VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 2, 0),
    "inner": lambda a: a[1:-1, 1:-1, 1:-1],
    "stepped": lambda a: a[::2, :, ::3],
    "reversed": lambda a: a[::-1, :, ::-2].T,
    "thin": lambda a: a[:, 2:3, :],
    "empty": lambda a: a[:, :0, ::2],
}


@weir.program
def update(x, y):
    x[1:] += y[:-1] * y[1:]
    return x.sum(axis=1)


@pytest.mark.parametrize("program", [update, annotated.update])
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_strides_leave_the_gaps_alone(program, view):
    got = numbers(5, 6, 19, dtype=np.complex64) * (1 + 2j)
    wanted = got.copy()
    y = view(got).copy() - 1j
    result = program(view(got), y)
    np.testing.assert_allclose(result, program.__wrapped__(view(wanted), y), 1e-5)
    np.testing.assert_allclose(got, wanted, 1e-5)


def test_products_and_transforms_of_views():
    a = numbers(40, 64)
    product = weir.program(lambda a, b: a @ b)
    check(product, a.T, a)
    check(product, a[::2, 1:], a.T[1:, ::-1])
    check(weir.program(lambda x: np.fft.fft(x)), a[::8, ::4].T)


def test_a_view_with_gaps_is_not_reshaped_as_if_it_were_dense():
    program = weir.parse("def f(x: float64[N, M]):\n    x.ravel()[0] = 9")
    x = np.zeros((3, 4))
    with pytest.raises(weir.Error, match="layout of x"):
        program(x[:, 1:])
    program(x)
    assert x.sum() == 9


def test_a_broadcast_array_and_parts_of_complex_numbers():
    z = numbers(3, 2, 4) * (1 + 2j)
    wanted = z.copy()
    y = np.broadcast_to(numbers(4), z.shape)
    update(z.imag, y)
    update.__wrapped__(wanted.imag, y)
    np.testing.assert_allclose(z, wanted)


def test_one_kernel_serves_all_gaps_and_dense_arrays_keep_their_own():
    double = weir.program(lambda x: 2 * x)
    x = numbers(24)
    for view in (x[::2], x[::-3], x[1::5]):
        np.testing.assert_array_equal(double(view), 2 * view)
    assert kernels_of(double) == 1
    assert "strided" in double.to_json(x[::2])
    assert "strided" not in double.to_json(x) + double.to_json(x.reshape(4, 6).T)


def test_views_are_not_copied_and_workspace_is_not_hoarded(run_script):
    run_script("""
        import resource
        import numpy as np
        import weir

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

        total = weir.program(lambda x: x.sum())

        @weir.program(schedule="none")
        def reverse(x):
            x[:] = x[::-1]

        x = np.ones(1 << 23)
        total(x[:8:2]), reverse(x[:8])
        before = peak()
        assert total(x[::2]) == x.size / 2
        assert peak() - before < x.nbytes / 4
        for cut in range(8):
            reverse(x[cut:])
        assert peak() - before < x.nbytes * 1.5
        """)


@weir.program
def fill_then_add(first, second, third):
    first[:] = 7
    second += third


def test_refusals_come_before_any_change():
    first, second = np.zeros(3), np.zeros(3)
    frozen = np.zeros(3)
    frozen.flags.writeable = False
    fill_then_add(np.zeros(3), np.zeros(3), frozen)
    for arguments, message in [
        ((frozen, second), "argument second is read-only"),
        ((second, np.ones(4)), "broadcast|shape"),
        ((first[::-1], second), "shares an element"),
    ]:
        with pytest.raises(weir.Error, match=rf"arrays_test.py:\d+:\d+: error: .*({message})"):
            fill_then_add(first, *arguments)
        assert not first.any()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(3, np.float16), "element type"),
        (np.array(["a"]), "element type"),
        (np.array([None]), "element type"),
        (np.ones(3, ">f8"), "byte order"),
        (np.ma.ones(3), "subclass"),
        (np.zeros(3, "f8,i4")["f0"], "strides"),
        (np.zeros(25, np.uint8)[1:].view(np.float64), "aligned"),
        (np.ones([1] * 33), "limit of 32"),
    ],
)
def test_unsupported_arrays(array, message):
    with pytest.raises(weir.Error, match=rf"arrays_test.py:\d+.*{message}"):
        weir.program(lambda x: x + 1)(array)


def test_a_file_in_memory(tmp_path):
    mapped = np.memmap(tmp_path / "data", np.float64, "w+", shape=3)
    fill_then_add(mapped, np.zeros(3), 1.0)
    assert np.fromfile(tmp_path / "data").tolist() == [7, 7, 7]


class Lent:
    """An array that only DLPack reaches."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_dlpack():
    first, second, third = np.zeros((2, 3)), np.zeros(6), np.arange(3.0)
    third.flags.writeable = False
    fill_then_add(Lent(first.T), Lent(second[::2]), Lent(third))
    assert (first == 7).all() and second.tolist() == [0, 0, 1, 0, 2, 0]
    with pytest.raises(weir.Error, match="argument second is read-only"):
        fill_then_add(Lent(first.T), Lent(third), 1.0)


@pytest.mark.parametrize("target", GPU_TARGETS)
def test_arrays_on_a_device(target):
    @weir.program(target=target)
    def axpy(a, x, y):
        y += a * x
        return y * 2, y.sum()

    x, y = numbers(40), numbers(80)[::2]
    wanted = y + 3 * x
    there = weir.to_device(y, target)
    doubled, total = axpy(3, x, Lent(there))
    assert (doubled.shape, doubled.dtype) == ((40,), np.float64)
    np.testing.assert_allclose(there.to_host(), wanted)
    np.testing.assert_allclose(doubled.to_host(), 2 * wanted)
    np.testing.assert_allclose(total, wanted.sum())
    check(axpy, 3, x, y)
    with pytest.raises(weir.Error, match="not compiled for a GPU"):
        axpy.compile(target="cpu")(3, x, there)
