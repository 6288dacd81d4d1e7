"""Pictures, profiles and tuning."""

import signal
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import weir
from IPython.core.formatters import DisplayFormatter


def smooth(u, weight, steps=3):
    for _ in range(steps):
        u[1:-1] = weight * (u[:-2] + u[2:])
    return u.sum()


def shown(thing):
    return DisplayFormatter().format(thing)[0]


def test_a_notebook_shows_the_graph_once_there_is_one():
    program = weir.program(smooth)
    assert list(shown(program)) == ["text/plain"]
    program(np.ones(8), 0.5)
    assert "weight" in "".join(ET.fromstring(shown(program)["image/svg+xml"]).itertext())

    annotated = weir.parse("def twice(sample: float32[N]):\n    sample *= 2")
    assert shown(annotated)["image/svg+xml"] == annotated.to_svg()
    assert annotated.to_dot().startswith("digraph")
    assert "def twice" in annotated.to_html()


def test_a_notebook_without_graphviz_is_told_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.warns(UserWarning, match="(?i)graphviz"):
        assert list(shown(weir.parse("def f(x: int32[N]):\n    x[:] = 0"))) == ["text/plain"]


def test_a_profile_leaves_its_arguments_alone():
    @weir.program
    def scale(x, factor):
        x *= factor

    x = np.ones((30, 40), np.float32).T[::2]
    profile = scale.profile(x, factor=2.0, seconds=0)
    assert (x == 1).all()
    [row] = profile.maps
    assert (row.file, row.line) == (__file__, scale.__wrapped__.__code__.co_firstlineno + 2)
    assert (row.operations, row.bytes) == (600, 2 * 4 * 600)
    assert f"measure_test.py:{row.line}" in str(profile)
    assert "share_of_roofline" in profile.to_html()
    with pytest.raises(weir.Error, match="seconds"):
        scale.profile(x, 2.0, seconds=float("nan"))


def test_a_profile_takes_arrays_on_a_device():
    program = weir.program(smooth, target="cuda-sim")
    profile = program.profile(weir.to_device(np.ones(66), "cuda-sim"), 0.5, seconds=0)
    assert sum(row.operations for row in profile.maps) == 3 * 2 * 64 + 66


def test_a_tuned_program_gives_the_same_results_and_an_ordinary_schedule():
    u = np.random.default_rng(0).random(5000)
    given = u.copy()
    tuned = weir.program(smooth).tune(given, 0.5, seconds=1, progress=False)
    np.testing.assert_array_equal(given, u)
    replayed = weir.program(smooth, schedule=tuned.schedule)
    for program in (tuned, replayed):
        assert program(u.copy(), 0.5) == pytest.approx(smooth(u.copy(), 0.5))


def test_a_call_gives_the_lengths_for_drawing_a_scheduled_transform():
    def spectrum(x):
        return np.fft.fft(x)

    x = np.ones((3, 16), complex)
    program = weir.program(spectrum, schedule="Auto()")
    program(x)
    assert shown(program)["image/svg+xml"] == program.to_svg(x)
    assert "must be fixed" not in weir.program(spectrum).to_html(x)


def test_a_search_without_gain_leaves_the_lengths_of_transforms_open():
    def spectrum(x):
        return np.fft.fft(x)

    tuned = weir.program(spectrum).tune(np.ones(16, complex), seconds=0, progress=False)
    np.testing.assert_allclose(tuned(np.ones(3, complex)), [3, 0, 0], atol=1e-15)


def test_ctrl_c_ends_a_search_with_the_best_so_far():
    reports = []

    def interrupt(now):
        reports.append(now)
        signal.raise_signal(signal.SIGINT)

    tuned = weir.program(smooth).tune(np.ones(100), 0.5, seconds=86400, progress=interrupt)
    assert tuned(np.ones(100), 0.5) == 100
    assert reports[0].auto_seconds > 0
