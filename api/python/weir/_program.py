"""Programs: what `weir.program`, `weir.parse` and `weir.load` give."""

from __future__ import annotations

import functools
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from types import FunctionType, MethodType
from typing import Any, NamedTuple, overload

from weir import _core, _source
from weir._core import Error
from weir._language import ArrayType, ElementType
from weir._profile import Profile, Progress, ProgressPrinter

_Schedule = str | os.PathLike[str] | None
_Type = ArrayType | ElementType
_Call = tuple[tuple[Any, ...], tuple[str, ...]]

_MOST_KERNELS = 64
_MOST_SECONDS = 86400

# One thread compiles at a time, and a fork waits for it: the child could not finish its work.
_compiling = threading.RLock()
os.register_at_fork(
    before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
)


class _Text(NamedTuple):
    """A kernel file or a graph."""

    name: bytes
    text: bytes
    entry: bytes


class _Settings(NamedTuple):
    sizes: Mapping[str, int] = {}
    steps: str = ""
    target: str = "cpu"
    arch: str = "native"
    checked: bool = True
    optimise: bool = True


class Program(_core.Dispatcher):
    """A kernel. Call it like a function: it is compiled for each new combination of types.

    A program never changes. Its methods return new ones.
    """

    def __init__(self, origin: FunctionType | _Text | Program, settings: _Settings) -> None:
        self._origin: FunctionType | _Text = (
            origin._origin if isinstance(origin, Program) else origin
        )
        self._settings = settings
        self._compiler = _core.Compiler(self._origin, **settings._asdict())
        if isinstance(self._origin, FunctionType):
            # A function that wraps another program has that program's attributes among its own.
            functools.update_wrapper(self, self._origin, updated=())

    def fix(self, sizes: Mapping[str, int]) -> Program:
        """The program with these sizes constant."""
        return self._with(sizes=self._sizes_with(sizes))._checked()

    def apply(self, steps: str | Iterable[str] | os.PathLike[str]) -> Program:
        """The program after a step, a schedule or a file of one. The optimiser then leaves it."""
        steps = _read_schedule(steps) if isinstance(steps, os.PathLike) else steps
        lines = [self._settings.steps, *([steps] if isinstance(steps, str) else steps)]
        return self._with(steps="\n".join(filter(None, lines)))._checked()

    def steps(self, /, *args: Any, **kwargs: Any) -> list[str]:
        """The steps that apply. A program without annotations needs a call's arguments."""
        with _compiling:
            return self._compiler.steps(_example(args, kwargs)).splitlines()

    def to_json(self, /, *args: Any, **kwargs: Any) -> str:
        """Its graph. A program without annotations needs a call's arguments."""
        with _compiling:
            return self._compiler.to_json(_example(args, kwargs))

    def to_dot(self, /, *args: Any, **kwargs: Any) -> str:
        """That graph, for Graphviz."""
        with _compiling:
            return self._compiler.to_dot(_example(args, kwargs))

    def to_svg(self, /, *args: Any, **kwargs: Any) -> str:
        """That graph, as Graphviz draws it."""
        with _compiling:
            return self._compiler.to_svg(_example(args, kwargs))

    def to_html(self, /, *args: Any, **kwargs: Any) -> str:
        """A page with its source, its graph, the steps that a call would take, and its code."""
        with _compiling:
            return self._compiler.to_html(_example(args, kwargs))

    @property
    def schedule(self) -> str:
        """The steps that were applied to it, as the text of a schedule."""
        return self._settings.steps

    def profile(self, /, *args: Any, seconds: float = 1.0, **kwargs: Any) -> Profile:
        """Times each map of this call for about so many seconds, on copies of the arguments."""
        with _compiling:
            workload = self._compiler.workload(_call(args, kwargs))
            return Profile(workload.profile(_checked_seconds(seconds)))

    def tune(
        self,
        /,
        *args: Any,
        seconds: float = 60.0,
        progress: Callable[[Progress], object] | bool = True,
        **kwargs: Any,
    ) -> Program:
        """The program under the fastest schedule found for this call, on copies of the arguments.

        Ctrl-C ends the search early. `progress` is a function, or whether to print some.
        """
        show = ProgressPrinter() if progress is True else progress
        with _compiling:
            workload = self._compiler.workload(_call(args, kwargs))
            steps, bugs = workload.tune(
                _checked_seconds(seconds), lambda *now: show and show(Progress(*now))
            )
        if bugs:
            warnings.warn(f"this is a bug in Weir: {bugs}", RuntimeWarning, stacklevel=2)
        return self._with(steps=steps, optimise=False)

    def compile(
        self,
        *,
        sizes: Mapping[str, int] | None = None,
        target: str | None = None,
        arch: str | None = None,
        checked: bool | None = None,
        optimise: bool | None = None,
    ) -> Program:
        """The program with these options. If it is annotated, it is compiled now."""
        options = {"target": target, "arch": arch, "checked": checked, "optimise": optimise}
        given = {name: value for name, value in options.items() if value is not None}
        compiled = self._with(sizes=self._sizes_with(sizes or {}), **given)
        with _compiling:
            if compiled._compiler.is_annotated():
                compiled._compiler.prepare()
        return compiled

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # Pickle finds a function by its name, which a decorator has given to a program.
        named = _named_like(self._origin)
        if named is self:
            return str(self.__dict__["__qualname__"])
        stands_in = isinstance(named, Program) and named._origin is self._origin
        return Program, (named if stands_in else self._origin, self._settings)

    def __repr__(self) -> str:
        origin = self._origin
        name = origin.__qualname__ if isinstance(origin, FunctionType) else os.fsdecode(origin.name)
        return f"<weir.Program {name} for {self._settings.target}>"

    def _repr_svg_(self) -> str | None:
        """What a notebook shows. Without annotations, there is a graph only after a call."""
        try:
            with _compiling:
                compiler = self._compiler
                return compiler.to_svg(None) if compiler.is_annotated() else compiler.latest_svg()
        except Error as error:
            warnings.warn(str(error), stacklevel=2)
            return None

    def _with(self, **changes: Any) -> Program:
        return Program(self, self._settings._replace(**changes))

    def _sizes_with(self, more: Mapping[str, int]) -> dict[str, int]:
        sizes = dict(self._settings.sizes)
        for name, value in more.items():
            if sizes.setdefault(str(name), value) != value:
                raise Error(f"error: size {name} is already fixed at {sizes[str(name)]}")
        return sizes

    def _checked(self) -> Program:
        """Raises now whatever does not have to wait for a call."""
        with _compiling:
            if self._compiler.is_annotated():
                self._compiler.check()
        return self

    def _specialise(
        self, values: tuple[Any, ...], keywords: tuple[str, ...]
    ) -> _core.Specialisation | None:
        """The dispatcher asks for this when no kernel serves a call. With None, it looks again."""
        newest = self._known[:1]
        with _compiling:
            if self._known[:1] != newest:
                return None
            made = self._compiler.specialise((values, keywords))
            self._known[:] = [made, *self._known[: _MOST_KERNELS - 1]]
        return made


def _call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
    return (*args, *kwargs.values()), tuple(kwargs)


def _example(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call | None:
    return _call(args, kwargs) if args or kwargs else None


def _checked_seconds(seconds: float) -> float:
    if not 0 <= seconds <= _MOST_SECONDS:
        raise Error(f"error: seconds must lie between 0 and {_MOST_SECONDS}, but is {seconds}")
    return float(seconds)


def _named_like(origin: FunctionType | _Text) -> object:
    if not isinstance(origin, FunctionType):
        return None
    found: object = sys.modules.get(origin.__module__)
    for name in origin.__qualname__.split("."):
        found = getattr(found, name, None)
    return found


def _read_schedule(path: os.PathLike[str]) -> str:
    _, text, _ = _core.read_source(os.fsencode(path))
    return text.decode("utf-8-sig", errors="replace")


def _with_schedule(settings: _Settings, schedule: _Schedule) -> _Settings:
    if schedule is None:
        return settings
    if isinstance(schedule, os.PathLike):
        return settings._replace(steps=_read_schedule(schedule), optimise=False)
    if schedule.endswith(".schedule") and schedule.isprintable() and "#" not in schedule:
        raise Error(f"error: a string is a schedule's text; for a file, pass Path({schedule!r})")
    steps = "" if schedule in ("auto", "none") else schedule
    return settings._replace(steps=steps, optimise=schedule == "auto")


def _decorate(
    function: Callable[..., Any],
    types: tuple[_Type, ...],
    target: str | None,
    schedule: _Schedule,
) -> Program:
    if isinstance(function, FunctionType):
        _source.remember(function)
        if types:
            function.__annotations__ |= zip(function.__code__.co_varnames, types, strict=False)
        settings = _Settings()
    elif isinstance(function, Program) and not types:
        settings = function._settings
    else:
        raise Error(f"error: weir.program takes a function written in Python, not {function!r}")
    settings = settings._replace(target=settings.target if target is None else target)
    return Program(function, _with_schedule(settings, schedule))


@overload
def program(  # type: ignore[overload-overlap]  # an ElementType is callable too
    *types: _Type, target: str | None = None, schedule: _Schedule = None
) -> Callable[[Callable[..., Any]], Program]: ...
@overload
def program(
    function: Callable[..., Any], /, *, target: str | None = None, schedule: _Schedule = None
) -> Program: ...
def program(
    *arguments: Any, target: str | None = None, schedule: _Schedule = None
) -> Program | Callable[[Callable[..., Any]], Program]:
    """Makes a program of a NumPy function. Nothing is compiled until it is called.

    `target` is "cpu", "cuda", "hip", "cuda-sim", "hip-sim" or "interp". `schedule` is "auto",
    "none", the text of some steps, or the `Path` of a file of them. As in DaCe, the decorator may
    list the parameters' types.
    """
    decorate = functools.partial(_decorate, target=target, schedule=schedule)
    if all(isinstance(argument, _Type) for argument in arguments):
        return functools.partial(decorate, types=arguments)
    if len(arguments) > 1:
        raise Error("error: weir.program takes one function, or the types of its parameters")
    return decorate(arguments[0], ())


def parse(source: str, entry: str = "") -> Program:
    """The program in a kernel's text, or in a graph's JSON."""
    text = _Text(b"<source>", source.encode(errors="surrogatepass"), entry.encode())
    return Program(text, _Settings())._checked()


def load(path: str | os.PathLike[str]) -> Program:
    """The program in `k.py`, `k.py:entry` or `k.json`."""
    return Program(_Text(*_core.read_source(os.fsencode(path))), _Settings())._checked()
