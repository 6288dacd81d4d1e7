import importlib
import os
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Writes a module and imports it."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def write(name, text):
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        importlib.invalidate_caches()
        names.append(name)
        return importlib.import_module(name)

    yield write
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def run_script(tmp_path):
    """Runs a script in a Python of its own, and gives what it prints."""

    def run(text):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(text), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, script],
            env=os.environ | {"OMP_NUM_THREADS": "2"},
            capture_output=True,
            encoding="utf-8",
            timeout=200,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
