"""Weir and its peers: how each is given a program, and set up to do its best."""

import importlib.util
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from catalogue import Function
from inputs import Arguments


def reached(function: Function) -> dict[str, Function]:
    """The function and the helpers that it calls."""
    found = {function.__name__: function}
    for name in function.__code__.co_names:
        helper = function.__globals__.get(name)
        if inspect.isfunction(helper) and name not in found:
            found |= reached(helper)
    return found


def source_of(function: Function) -> str:
    return "\n\n".join(
        ["import numpy as np\n", *map(inspect.getsource, reached(function).values())]
    )


def decorate_all(function: Function, decorator: Callable[[Function], Any], folder: Path) -> Any:
    """Decorates a copy of the source, whose path and date, unlike a checkout's, never change."""
    path = folder / "kernel.py"
    if not path.exists():
        path.write_text(source_of(function))
    specification = importlib.util.spec_from_file_location("kernel", path)
    assert specification and specification.loader
    module = sys.modules["kernel"] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    for name in reached(function):
        setattr(module, name, decorator(getattr(module, name)))
    return getattr(module, function.__name__)


def with_weir(function: Function, arguments: Arguments, folder: Path) -> Any:
    os.environ["WEIR_CACHE_DIR"] = str(folder)
    return importlib.import_module("weir").program(function)


def with_numpy(function: Function, arguments: Arguments, folder: Path) -> Any:
    return function


def with_numba(function: Function, arguments: Arguments, folder: Path, parallel: bool) -> Any:
    import numba

    njit = numba.njit(cache=True, fastmath=True, error_model="numpy", parallel=parallel)
    return decorate_all(function, njit, folder)


def with_dace(function: Function, arguments: Arguments, folder: Path) -> Any:
    """Types and shapes come from the arguments, so DaCe knows the sizes when it compiles."""
    import dace
    from dace.codegen.compiler import load_precompiled_sdfg
    from dace.transformation.auto.auto_optimize import auto_optimize

    finished = folder / "compiled"
    if finished.exists():
        compiled = load_precompiled_sdfg(folder / "build")
    else:
        sdfg = decorate_all(function, dace.program, folder).to_sdfg(*arguments)
        auto_optimize(sdfg, dace.DeviceType.CPU)
        sdfg.build_folder = str(folder / "build")
        # Its cache of a precompiled header and of CMake's findings starts empty too.
        with tempfile.TemporaryDirectory() as toolchain:
            os.environ["DACE_BUILD_CACHE_DIR"] = toolchain
            compiled = sdfg.compile()
        finished.touch()
    names = list(inspect.signature(function).parameters)
    # DaCe may ask for a value of a loop's index, which it then never reads.
    leaked = {name: 0 for name in compiled.sdfg.free_symbols if name not in names}
    return lambda *values: compiled(**leaked, **dict(zip(names, values, strict=True)))


@dataclass(frozen=True)
class Contender:
    name: str
    package: str
    prepare: Callable[[Function, Arguments, Path], Function]
    # Imported before any clock starts.
    imports: tuple[str, ...] = ()
    # Whether its code, and the fate of its first call, are kept between runs.
    cached: bool = False


NUMBA_IMPORTS = ("numba", "scipy.linalg")
DACE_IMPORTS = ("dace", "dace.codegen.compiler", "dace.transformation.auto.auto_optimize")

WEIR = Contender("Weir", "weir", with_weir, ("weir",))
NUMPY = Contender("NumPy", "numpy", with_numpy)
NUMBA = Contender("Numba", "numba", partial(with_numba, parallel=False), NUMBA_IMPORTS, True)
PARALLEL_NUMBA = Contender(
    "Numba, parallel", "numba", partial(with_numba, parallel=True), NUMBA_IMPORTS, True
)
DACE = Contender("DaCe", "dace", with_dace, DACE_IMPORTS, True)
PEERS = [NUMPY, NUMBA, PARALLEL_NUMBA, DACE]


def is_installed(contender: Contender) -> bool:
    return importlib.util.find_spec(contender.package) is not None


def import_packages(contender: Contender) -> None:
    for name in contender.imports:
        importlib.import_module(name)
