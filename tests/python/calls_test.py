"""Arguments and results are what they would be without the decorator."""

import dataclasses
import enum
import gc
import weakref
from types import SimpleNamespace

import numpy as np
import numpy.typing as npt
import pytest
import weir
from checks import check, kernels_of, numbers


@weir.program
def scale(a, x):
    return a * x


@pytest.mark.parametrize(
    ("a", "dtype"),
    [
        (2.5, np.float32),
        (np.float64(2.5), np.float32),
        (3, np.int8),
        (np.int64(3), np.int8),
        (True, np.uint16),
        (np.True_, np.longlong),
        (2j, np.float32),
        (np.array(2.5), np.complex64),
        (2**63, np.uint64),
    ],
)
def test_python_scalars_are_weak_and_numpy_scalars_are_not(a, dtype):
    check(scale, a, numbers(5, dtype=dtype))


def test_results_have_pythons_types():
    @weir.program
    def results(x, n):
        return x + 1, x.sum(), x[0] > 2, n + 1, float(x[0]), n > 2, 1j * n, (None, (x[1],)), ()

    check(results, numbers(4, dtype=np.float32), 3)
    check(weir.program(lambda x: x), np.zeros(()))
    check(weir.program(lambda x: None), 1.0)
    check(weir.program(lambda x: [x + 1, (x[0], [])]), numbers(3))


def test_a_result_is_numpys_own_and_is_not_reused():
    first = scale(2.0, np.ones(3))
    second = scale(2.0, first)
    assert first.tolist() == [2, 2, 2] and second.tolist() == [4, 4, 4]
    assert first.flags.owndata and first.flags.writeable


def test_new_sizes_and_values_need_no_new_kernel():
    @weir.program
    def power_sum(x, a, n):
        total = np.zeros(n)
        for i in range(n):
            total[i] = np.sum(x * a) + i
        return total

    for n in (5, 0, 2, 1, 9):
        check(power_sum, numbers(n + 2, 3), n / 2, n)
    check(power_sum, numbers(0, 3), 1.0, 2)
    assert kernels_of(power_sum) == 1


def test_a_dimension_of_1_broadcasts():
    for shapes in [((3, 4), (3, 4)), ((3, 1), (3, 4)), ((1, 4), (3, 1)), ((3, 4), (3, 4))]:
        check(scale, *(numbers(*shape) for shape in shapes))


def test_keywords_and_defaults():
    @weir.program
    def affine(x, /, a=2, *, b=np.arange(3.0), c=None):  # noqa: B008
        return a * x + b if c is None else c

    x = numbers(3)
    check(affine, x)
    check(affine, x, 3)
    check(affine, x, b=1.5, a=4)
    check(affine, x, a=1.5, b=4)
    check(affine, x, c=7)
    affine.__wrapped__.__defaults__ = (9,)
    affine.__wrapped__.__kwdefaults__["b"][1] = 100
    check(affine, x)


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ((1.0,), {}, "argument x is missing"),
        ((1.0, 2.0, 3.0), {}, "scale takes 2 positional arguments, but got 3"),
        ((1.0, 2.0), {"a": 3.0}, "argument a is given twice"),
        ((1.0, 2.0), {"b": 3.0}, "no parameter or size that takes the keyword b"),
        ((1.0, {"x": 1}), {}, "'x' is of type dict"),
        ((1.0, "a\n"), {}, "'x' must be plain ASCII"),
        ((10**30, 1.0), {}, "'a' does not fit in 64 bits"),
        ((1.0, [1.0] * 1000), {}, "make it an array"),
    ],
)
def test_bad_calls_are_refused(args, kwargs, message):
    with pytest.raises(weir.Error, match=message):
        scale(*args, **kwargs)


def test_flags_strings_and_dtypes_choose_a_kernel():
    @weir.program
    def make(n, dtype, fill, both):
        x = np.ones(n, dtype) if fill == "one" else np.zeros(n, dtype=dtype)
        if both:
            return x, n
        return x

    for dtype in (np.float32, np.dtype("int16"), float, "complex64"):
        check(make, 3, dtype, "one", False)
    check(make, 3, float, "zero", True)


def test_tuples_hold_arrays_and_numbers():
    @weir.program
    def step(fields, shape, inner):
        u, (v, dt) = fields
        u[inner] += dt * v[inner]
        return np.ones(shape)

    check(step, (numbers(5), (numbers(5), 0.5)), (2, 3), slice(1, -1))
    check(step, (numbers(7), (numbers(7), 0.1)), (4, 2), slice(2, 5))
    assert kernels_of(step) == 1
    check(step, [numbers(7), (numbers(7), 0.1)], (4,), slice(None, 3))


def test_a_number_that_must_be_constant_is_compiled_in_and_the_others_are_not():
    @weir.program
    def total(x, axis, start):
        return x[start:].sum(axis)

    for axis, start in [(0, 0), (1, 0), (0, 1), (1, 2)]:
        check(total, numbers(3, 4), axis, start)
    assert kernels_of(total) == 2


def test_functions_as_arguments():
    @weir.program
    def euler(slope, y):
        y += 0.1 * slope(y)

    for k in range(6):
        check(euler, lambda y: k * y, numbers(3))  # noqa: B023
    check(euler, np.sin, numbers(3))
    assert kernels_of(euler) == 4  # for k = 0, k = 1, any k, and the sine


class Edge(enum.Enum):
    KEEP = 1
    CLEAR = 2


@dataclasses.dataclass
class Rod:
    u: np.ndarray
    rate: float
    edge: Edge = Edge.KEEP

    def change(self, factor=1):
        return factor * self.rate * (self.u[2:] - 2 * self.u[1:-1] + self.u[:-2])

    @weir.program
    def step(self):
        self.u[1:-1] += self.change()
        if self.edge == Edge.CLEAR:
            self.u[0] = 0


def test_methods_read_attributes():
    for rate, edge in [(0.1, Edge.KEEP), (0.2, Edge.CLEAR), (0.3, Edge.KEEP)]:
        got, wanted = Rod(numbers(6), rate, edge), Rod(numbers(6), rate, edge)
        got.step()
        Rod.step.__wrapped__(wanted)
        np.testing.assert_allclose(got.u, wanted.u)
    assert kernels_of(Rod.step) == 2


def test_objects_that_define_equality_are_not_compared_by_identity():
    with pytest.raises(weir.Error, match="second object of a class that defines `==`"):
        weir.program(lambda a, b: a == b)(SimpleNamespace(), SimpleNamespace())


def test_type_hints_change_nothing():
    @weir.program
    def hinted(x: npt.NDArray[np.float64], n: int, a: "float | int", b: "Later") -> "np.ndarray":  # type: ignore[name-defined]  # noqa: F821
        return x * n * a * b

    check(hinted, numbers(3, dtype=np.float32), 2.5, 2, 3)


def test_a_program_keeps_no_argument_alive_and_is_collected():
    class Holder:
        pass

    holder = Holder()
    holder.program = (lambda own: weir.program(lambda x: x * own.factor))(holder)
    holder.factor = 2
    x = numbers(3)
    holder.program(x)
    array, program = weakref.ref(x), weakref.ref(holder.program)
    del x
    assert array() is None
    del holder
    gc.collect()
    assert program() is None
