"""What a function takes from around it is never stale, and its errors point at its own lines."""

import collections
import functools
import itertools
import math
import re
import runpy
import sys
import types

import numba
import numpy as np
import pytest
import weir
from checks import check, kernels_of, numbers
from IPython.core.interactiveshell import InteractiveShell
from numpy import float32, newaxis, sqrt
from numpy.fft import fft as spectrum

HERE = sys.modules[__name__]
FACTOR = 2.0
WEIGHTS = np.array([1.0, 2.0, 3.0])
OFFSETS = [1, (2, np.float32(3))]
xp = np


def helper(x):
    return x * FACTOR


@weir.program
def weigh(x):
    return helper(x) * WEIGHTS + OFFSETS[1][1] + len(OFFSETS)


def test_changed_globals(monkeypatch):
    x = numbers(3, dtype=np.float32)
    check(weigh, x)
    for name, value in [
        ("FACTOR", 3.0),
        ("FACTOR", np.float64(3.0)),
        ("FACTOR", numbers(3)),
        ("WEIGHTS", numbers(2, 6)[:, ::2]),
        ("helper", lambda x: -x),
        ("helper", weir.program(lambda x: x + 1)),
        ("len", lambda items: 7),
        ("OFFSETS", [0, [0, 1]]),
    ]:
        monkeypatch.setattr(HERE, name, value, raising=False)
        check(weigh, x)
    WEIGHTS[0] = 100
    check(weigh, x)
    OFFSETS[1][1] = 5
    check(weigh, x)
    monkeypatch.delattr(HERE, "WEIGHTS")
    with pytest.raises(weir.Error, match="'WEIGHTS' is not defined"):
        weigh(x)


def test_a_list_is_not_a_tuple():
    pick = weir.program(lambda x, index: (x[index], index, isinstance(index, list)))
    check(pick, numbers(2, 2), (1, 0))
    check(pick, numbers(2, 2), [1, 0])


def test_pythons_lists_cannot_be_extended():
    def passed(items):
        items += [1]

    def captured(_):
        items = OFFSETS
        items += [1]

    for function in (passed, captured):
        with pytest.raises(weir.Error, match="another name may refer to this list"):
            weir.program(function)([0])


def test_replaced_code(monkeypatch):
    check(weigh, numbers(3))
    monkeypatch.setattr(helper, "__code__", (lambda x: x - 1).__code__)
    check(weigh, numbers(3))


def test_a_zero_changes_its_sign():
    zero = 0.0
    signed = weir.program(lambda x: np.copysign(x, zero))
    check(signed, 1.0)
    zero = -0.0
    check(signed, 1.0)


def test_a_number_that_keeps_changing_stops_making_kernels():
    advance = weir.program(lambda x: x + time * step)
    for step in range(10):
        time = step / 10
        check(advance, numbers(3))
    assert kernels_of(advance) == 3


def test_a_global_array_is_written_through_two_functions(monkeypatch):
    def bump():
        WEIGHTS[0] += 1

    @weir.program
    def twice():
        bump()
        WEIGHTS[1] = WEIGHTS[0]

    monkeypatch.setattr(HERE, "WEIGHTS", np.zeros(2))
    twice()
    twice()
    assert WEIGHTS.tolist() == [2, 2]


def test_the_librarys_names_and_aliases():
    kind, inner = np.dtype(np.complex64), np.s_[1:-1, ...]

    @weir.program
    def mixed(x):
        y = sqrt(x[inner]).astype(float32)[:, newaxis] * math.pi
        return xp.zeros(2, kind) + y, spectrum(x)

    check(mixed, numbers(6))


def test_closures_of_one_function_are_kept_apart():
    def make(k):
        return lambda x: k * x

    double, triple = make(2), make(3)
    check(weir.program(lambda x: double(x) + 10 * triple(x)), numbers(3))


def test_lambdas_on_one_line():
    pair = [lambda x, é=2: x * é, lambda x: x - 1, (lambda: lambda x: x / 4)(), lambda x: 5]
    for function in pair:
        check(weir.program(function), 3.0)


def test_attributes_of_settings():
    settings = types.SimpleNamespace(grid=collections.namedtuple("Grid", "dx")(0.5))
    slope = weir.program(lambda x: x / settings.grid.dx)
    check(slope, 1.0)
    settings.grid = settings.grid._replace(dx=0.25)
    check(slope, 1.0)


@pytest.mark.parametrize(
    "members",
    [
        {"total": property(lambda self: WEIGHTS.sum())},
        {"total": functools.cached_property(lambda self: WEIGHTS.sum())},
        {"__getattr__": lambda self, name: WEIGHTS.sum()},
        {"total": 0, "__getattribute__": lambda self, name: object.__getattribute__(self, name)},
    ],
)
def test_an_attribute_that_runs_code_is_refused(members):
    with pytest.raises(weir.Error, match="'lazy.total' is a property"):
        weir.program(lambda lazy: lazy.total)(type("Lazy", (), members)())


def test_attributes_that_only_bind():
    class Model:
        __slots__ = ("reduce",)
        one = staticmethod(lambda: 1)
        two = classmethod(lambda cls: 2 * cls.one())

    model = Model()
    model.reduce = np.sum
    check(weir.program(lambda x: model.reduce(x) + model.one() + model.two()), numbers(3))


def test_the_iterators_of_itertools_and_numba():
    @weir.program
    def fill(x):
        for i in numba.prange(3):
            for j, k in itertools.product(range(2), range(4)):
                x[i] += i + j * k

    check(fill, numbers(3))


def test_other_modules(write_module):
    physics = write_module(
        "physics",
        """
        import numpy
        FACTOR = 10
        def helper(x, power=2):
            return numpy.abs(x) ** power * FACTOR
        """,
    )
    both = weir.program(lambda x: physics.helper(x) + helper(x) + physics.FACTOR)
    check(both, numbers(3))
    physics.FACTOR = 11
    check(both, numbers(3))


FAULTY = """
    import numpy as np

    class Tools:
        def pick(x, i):
            return x[i[0]]

    def shuffle(x):
        return np.random.rand(3) + x

    def forever(x):
        return forever(x)
    """


def test_errors_name_the_helpers_file_and_line(write_module):
    faulty = write_module("faulty", FAULTY)
    place = re.escape(faulty.__file__)
    with pytest.raises(weir.Error, match=rf"{place}:8:12: error: .*\n    return np.random.rand"):
        weir.program(lambda x: faulty.shuffle(x))(1.0)
    with pytest.raises(weir.Error, match=rf"{place}:11:12: error: forever calls itself"):
        weir.program(faulty.forever)(1.0)
    pick = weir.program(lambda x, i: faulty.Tools.pick(x, i))
    with pytest.raises(weir.Error, match=rf"{place}:5:16: error: .*\n        return x\[i\[0\]\]"):
        pick(np.ones(3), np.array([3, 3]))
    assert pick(np.ones(3), np.array([2, 2])) == 1


def test_a_file_that_was_edited_after_its_import(write_module):
    text = "import weir\n{}\ndef f(x):\n    return x {} 1\n"
    decorated = write_module("decorated", text.format("@weir.program", "+"))
    plain = write_module("plain", text.format("", "+"))
    write_module("decorated", text.format("@weir.program", "-"))
    write_module("plain", text.format("", "-"))
    assert decorated.f(1) == 2
    with pytest.raises(weir.Error, match="plain.py has changed since f was defined"):
        weir.program(plain.f)(1)


def test_a_script_that_is_edited_and_run_again(tmp_path):
    script = tmp_path / "script.py"
    for value in (1, 22, 333):
        script.write_text(f"import weir\nf = weir.program(lambda: {value})\n")
        assert runpy.run_path(script)["f"]() == value


def test_a_wrapper_is_not_taken_for_what_it_wraps():
    @functools.wraps(np.sum)
    def total(x):
        return np.sum(x) + 1

    check(weir.program(lambda x: total(x)), numbers(3))


def test_a_wrapper_is_not_taken_for_the_program_that_it_wraps():
    inner = weir.program(lambda x: x + 1)

    @weir.program
    @functools.wraps(inner)
    def doubled(x):
        return 2 * inner(x)

    assert doubled(1) == 4


def test_errors_in_a_lambda_name_its_line():
    for function in (lambda x: x.nothing, lambda x: "text"):
        place = rf"{re.escape(__file__)}:{function.__code__.co_firstlineno}:"
        with pytest.raises(weir.Error, match=place):
            weir.program(function)(1.0)


@pytest.mark.parametrize(
    ("encoding", "newline", "indent"),
    [("utf-8-sig", "\r\n", "    "), ("latin-1", "\n", "\t")],
)
def test_encodings_and_line_ends(tmp_path, encoding, newline, indent):
    coding = encoding.removesuffix("-sig")
    text = f"# coding: {coding}\nif True:\n>def f(é):\n>>return é.size  # ü\n"
    script = tmp_path / "script.py"
    script.write_text(text.replace(">", indent), encoding, newline=newline)
    check(weir.program(runpy.run_path(script)["f"]), numbers(3))


def test_a_function_without_source():
    with pytest.raises(weir.Error, match="the source of <lambda> cannot be found"):
        weir.program(eval("lambda x: x"))(1)
    with pytest.raises(weir.Error, match="a function written in Python"):
        weir.program(np.sin)


def test_notebook_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell()

    def run(cell):
        outcome = shell.run_cell(cell, store_history=True)
        outcome.raise_error()
        return outcome.result

    run("import numpy as np, weir\n%precision 3\ndef inner(x): return np.sum(x) + 1")
    run("%xmode Plain\n@weir.program\ndef outer(x):\n    return 2 * inner(x)")
    assert run("outer(np.ones(3))") == 8
    run("def inner(x): return np.sum(x) - 1")
    assert run("outer(np.ones(3))") == 4
    run("def inner(x):\n    return x.nothing")
    with pytest.raises(weir.Error, match=r":2:12: error: .*\n    return x.nothing"):
        run("outer(np.ones(3))")
