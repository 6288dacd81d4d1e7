"""The package is installed away from the checkout, and runs where there is no compiler."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("WEIR_BUILD", ROOT / "build")).resolve()
SCRIPT = """
import importlib.metadata
import numba
import numpy as np
import weir

@numba.njit
def before(x):
    return 2 * x

assert before(2) == 4
n = 64
matrix = np.exp(-2j * np.pi * np.outer(np.arange(n), np.arange(n)) / n)
x = np.random.default_rng(0).random((n, 128)) + 0j
y = np.empty_like(x)
weir.load("dft.py")(matrix, x, y)
np.testing.assert_allclose(y, np.fft.fft(x, axis=0), atol=1e-10)
np.testing.assert_allclose(y, weir.fft.fft(x, axis=0), atol=1e-10)
assert weir.program(before.py_func)(1.5) == before(1.5)
assert weir.__version__ == importlib.metadata.version("weir-compiler")
print(open("/proc/self/maps").read())
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the checkout as it is now."""
    copy = tmp_path_factory.mktemp("repository")
    for entry in ROOT.iterdir():
        if entry.is_file():
            shutil.copy(entry, copy)
        elif not entry.name.startswith((".", "build")):
            shutil.copytree(entry, copy / entry.name)
    git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot")
    return copy


@pytest.fixture(scope="module")
def building():
    """The environment of a build, which takes its objects from the one under test."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    settings = dict(re.findall(r"^(CMAKE_\w+):\w+=(.*)$", cache, re.MULTILINE))
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": "",
        "CC": settings["CMAKE_C_COMPILER"],
        "CXX": settings["CMAKE_CXX_COMPILER"],
        "LDFLAGS": settings["CMAKE_EXE_LINKER_FLAGS"],
        "CMAKE_CXX_COMPILER_LAUNCHER": str(HERE / "reuse_object"),
        "WEIR_BUILD": str(BUILD),
    }


def install(folder, requirement, environment):
    """Into a new virtual environment, which borrows this one's NumPy, Numba and build tools."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [folder / "venv/bin/python", "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    run(*pip, requirement, env=environment)
    return packages


def use(folder):
    """Runs the DFT from Python and from the command. Gives the files that Python had loaded."""
    shutil.copy(ROOT / "examples/dft.py", folder)
    (folder / "script.py").write_text(SCRIPT)
    bare = {"PATH": str(folder / "venv/bin"), "WEIR_CACHE_DIR": str(folder / "cache")}
    arguments = ["dft.py", "N=16", "M=8", "--random", "--check"]
    assert "check passed" in run("weir", "run", *arguments, cwd=folder, env=bare)
    maps = run("python", "script.py", cwd=folder, env=bare)
    return {Path(path) for path in re.findall(r" (/.*)$", maps, re.MULTILINE)}


def test_a_wheel_holds_all_that_it_needs(repository, building, tmp_path):
    run(repository / "tools/wheel", tmp_path, env=building)
    (wheel,) = tmp_path.glob("weir_compiler-*manylinux*.whl")
    packages = install(tmp_path, wheel, building)
    loaded = use(tmp_path)
    for stem in ("libweir_clang", "libisl", "libgmp", "libfmt", "libutf8proc", "libxxhash"):
        assert [path.is_relative_to(packages) for path in loaded if stem in path.name] == [True]
    assert not [path for path in loaded if path.name.startswith(("libLLVM", "libclang"))]
    for name in ("py.typed", "_core.pyi", "lib/weir/libgomp.so.1"):
        assert (packages / "weir" / name).is_file()
    (licences,) = packages.glob("weir_compiler-*.dist-info/licenses")
    for name in (
        "libgmp10/copyright",
        "common-licenses/LGPL-3",
        "nanobind/LICENSE",
        "robin-map/LICENSE",
    ):
        assert (licences / name).is_file()


def test_installing_from_a_git_url(repository, building, tmp_path):
    packages = install(tmp_path, f"git+{repository.as_uri()}", building)
    assert packages / "weir/lib/weir/libweir_clang.so" in use(tmp_path)
