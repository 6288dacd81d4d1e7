"""Annotations, sizes, steps, graphs and pickles."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import weir
from checks import check, numbers
from kernels import annotated
from weir import reduce

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
AXPY = """
def axpy(x: float64[N], y: float64[N], a: float64 = 2.0):
    for i in map[0:N]:
        y[i] += a * x[i]
    return np.sum(y)
"""


def check_dft(program, n=8):
    matrix = np.exp(-2j * np.pi * np.outer(np.arange(n), np.arange(n)) / n)
    x, y = numbers(n, 5, dtype=complex), np.empty((n, 5), complex)
    program(matrix, x, y)
    np.testing.assert_allclose(y, np.fft.fft(x, axis=0))


def test_the_dft_from_a_function_a_file_and_a_graph(tmp_path):
    check_dft(annotated.dft)
    check_dft(weir.load(f"{EXAMPLES / 'dft.py'}:dft").compile(sizes={"N": 8}))
    graph = annotated.dft.apply("MapReduceFusion(tmp)").to_json()
    (tmp_path / "dft.json").write_text(graph)
    assert weir.load(tmp_path / "dft.json").to_json() == graph
    check_dft(weir.parse(graph))


def test_formulas_of_sizes_and_programs_as_helpers():
    x = np.arange(7.0) ** 2
    steps, half = annotated.differences(x)
    assert steps.tolist() == (2 * np.diff(x)).tolist() and half.tolist() == [0, 1, 4]
    with pytest.raises(weir.Error, match=r"annotated.py:\d+.*must be float64\[N \+ 1\]"):
        annotated.differences(x.astype(np.float32))
    with pytest.raises(weir.Error, match="argument x must be an array or a number"):
        annotated.differences([1.0])


def test_planar_and_split_arrays():
    planes, parts = numbers(2, 3), np.zeros((3, 2))
    annotated.layouts(planes, parts[:, 0], S_im=parts[:, 1], w=np.full(3, 2.0))
    np.testing.assert_allclose(parts.T, 2 * planes)
    weir.parse(annotated.layouts.to_json())(planes, *parts.T, np.full(3, 3.0))
    np.testing.assert_allclose(parts.T, 3 * planes)


def test_sizes_by_keyword_or_position():
    x = np.zeros(3)
    assert annotated.last(np.arange(3.0), 3) == 2
    assert annotated.ramp(x, M=2).tolist() == [3, 3]
    assert annotated.ramp(x, 1).tolist() == [3]
    assert annotated.ramp(x, N=3, M=np.int32(4)).tolist() == [3] * 4
    for sizes, message in [
        ({}, "no argument gives the size M"),
        ({"M": 2, "N": 4}, "where N = 4$"),
        ({"M": -1}, "size M cannot be negative"),
    ]:
        with pytest.raises(weir.Error, match=f"(?m){message}"):
            annotated.ramp(x, **sizes)


def test_tasklets_in_daces_style():
    a, y = numbers(3, 4), np.zeros(3)
    annotated.row_sums(a, y)
    np.testing.assert_allclose(y, a.sum(axis=1))


def test_the_languages_words_work_in_python_too():
    assert list(weir.map[0:2, 1:4:2]) == [(0, 1), (0, 3), (1, 1), (1, 3)]
    assert np.zeros(1, weir.int8).dtype == weir.int8(3).dtype == np.int8
    for mistake in (
        lambda: weir.symbol("N); import os"),
        lambda: weir.symbol("x", weir.float64),
        lambda: weir.float64[1.5],
        lambda: weir.planar(weir.float64),
    ):
        with pytest.raises(weir.Error):
            mistake()


def test_reduce_may_be_imported_and_works_in_python_too():
    @weir.program
    def extremes(x, lows):
        reduce(lambda a, b: min(a, b), x, lows, axis=(0, 2), identity=3)
        return reduce(lambda a, b: max(a, b), x)

    x = np.arange(24.0).reshape(2, 3, 4)
    for function in extremes, extremes.__wrapped__:
        lows = np.empty(3)
        assert function(x, lows) == 23
        assert list(lows) == [0, 3, 3]


def test_reduce_computes_in_one_type_in_a_kernel_and_in_python():
    @weir.program
    def totals(x, wide):
        reduce(lambda a, b: a + b, x, wide, axis=[0, 1], identity=0)
        return reduce(lambda a, b: a + b, x)

    x = np.full((2, 2, 1), 100, np.uint8)
    for function in totals, totals.__wrapped__:
        wide = np.empty(1, np.int64)
        with np.errstate(over="ignore"):
            assert function(x, wide) == 400 - 256
        assert wide[0] == 400
    with pytest.raises(weir.Error, match="needs a slice"):
        reduce(max, x, wide[0])


def test_every_listed_step_applies():
    program = weir.parse(AXPY)
    assert "Vectorize(i)" in program.steps()
    for step in program.steps():
        assert program.apply(step).compile(target="interp")(np.ones(5), np.ones(5)) == 15
    assert "i_tile" in program.apply(["MapTiling(i=4)"]).to_json()
    assert "i_tile" not in program.to_json()
    assert json.loads(program.fix({"N": 3}).to_json())["sizes"] == []


def test_a_text_without_annotations():
    program = weir.parse("def f(x, axis=0): return x.sum(axis)\ndef g(): pass", entry="f")
    assert program(np.ones((2, 3)), axis=1).tolist() == [3, 3]
    assert json.loads(program.to_json(np.ones(2)))["sizes"] == ["x_dim0"]
    with pytest.raises(weir.Error, match="the type of 'x' is unknown"):
        program.steps()


def test_schedules(tmp_path):
    def double(x):
        for i in weir.map[0 : x.size]:
            x[i] *= 2

    path = tmp_path / "double.schedule"
    path.write_text("MapTiling(i=3)\n")
    for schedule in ("none", "auto", "MapTiling(i=3)", path):
        program = weir.program(double, schedule=schedule)
        check(program, numbers(7))
        assert ("i_tile" in program.to_json(numbers(7))) == (schedule not in ("none", "auto"))
    with pytest.raises(weir.Error, match="MapTiling"):
        weir.program(schedule="MapTiling(j=3)")(double)(numbers(7))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: weir.parse("def f(x: float64[N]):\n    x[N] = 1"), "<source>:2:5: error"),
        (lambda: weir.parse("def f(:"), "<source>:1"),
        (lambda: weir.parse("def f(): '\0'"), "null byte"),
        (lambda: weir.load("nowhere.py"), "nowhere.py"),
        (lambda: weir.parse(AXPY).apply("Shuffle(i)"), "Shuffle"),
        (lambda: weir.parse(AXPY).compile(target="abacus"), "abacus"),
        (lambda: weir.parse(AXPY).compile(sizes={"K": 1}), "no size named K"),
        (lambda: weir.parse(AXPY).fix({"N": 1}).fix({"N": 2}), "already fixed at 1"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(weir.Error, match=message):
        mistake()


def test_pickles():
    assert pickle.loads(pickle.dumps(annotated.dft)) is annotated.dft
    for program in (annotated.dft.fix({"N": 8}), weir.load(EXAMPLES / "dft.py").fix({"N": 8})):
        copy = pickle.loads(pickle.dumps(program))
        assert copy.to_json() == program.to_json()
    assert pickle.loads(pickle.dumps(weir.Error("text"))).args == ("text",)
