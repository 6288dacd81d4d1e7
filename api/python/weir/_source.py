"""Finds the text of a function, and makes sure that it is what Python is running."""

import __future__

import ast
import functools
import linecache
import os
import time
import warnings
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import NamedTuple


class Definition(NamedTuple):
    file: str
    text: str
    """One `def`, with each token on the line and in the column that it has in the file."""


_Node = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_started = time.time()
_remembered: dict[str, list[str]] = {}


def remember(function: FunctionType) -> None:
    """Keeps the source as it is now, so that the file may be edited while the program runs."""
    _remembered[function.__code__.co_filename] = _current_lines(function)


def definition(function: FunctionType) -> Definition | str:
    """The function's source, or else the reason that there is none."""
    code = function.__code__
    current = _current_lines(function)
    with warnings.catch_warnings(action="ignore"):  # Python has given them once
        for lines in (_remembered.get(code.co_filename, []), current):
            if _compiles_to(lines, code) or (lines is current and _is_trusted(function)):
                node = _node_of(code, lines)
                if node is not None:
                    file = code.co_filename.encode(errors="replace").decode()
                    return Definition(file, _text_of(node, lines))
    if current:
        return (
            f"{code.co_filename} has changed since {code.co_qualname} was defined; "
            "import it again, with `importlib.reload`"
        )
    return (
        f"the source of {code.co_qualname} cannot be found in {code.co_filename}; "
        "define it in a file or a notebook, or give its text to `weir.parse`"
    )


def _current_lines(function: FunctionType) -> list[str]:
    linecache.checkcache(function.__code__.co_filename)
    return linecache.getlines(function.__code__.co_filename, function.__globals__)


def _compiles_to(lines: list[str], code: CodeType) -> bool:
    return code in _codes_in("".join(lines), code.co_flags & __future__.annotations.compiler_flag)


@functools.lru_cache(maxsize=8)
def _codes_in(text: str, flags: int) -> frozenset[CodeType]:
    try:
        codes = [compile(text, "", "exec", flags, dont_inherit=True)]
    except (SyntaxError, ValueError):
        return frozenset()
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return frozenset(codes)


def _is_trusted(function: FunctionType) -> bool:
    """Notebooks and test runners change the code that they compile, so it cannot be compared."""
    file = function.__code__.co_filename
    is_cell = linecache.cache.get(file, ())[1:2] == (None,)  # it has no time of change
    if is_cell or not os.path.isfile(file):
        return True
    loader = function.__globals__.get("__loader__")
    return not isinstance(loader, SourceFileLoader | None) and os.path.getmtime(file) < _started


def _node_of(code: CodeType, lines: list[str]) -> _Node | None:
    try:
        candidates = _functions_in("".join(lines)).get((code.co_firstlineno, code.co_name), [])
    except (SyntaxError, ValueError):
        return None
    # Of the lambdas on a line, it is the innermost whose body holds all of its instructions.
    fitting = [
        each for each in candidates if not isinstance(each, ast.Lambda) or _holds(each, code)
    ]
    return max(fitting, key=lambda node: node.col_offset, default=None)


@functools.lru_cache(maxsize=8)
def _functions_in(text: str) -> dict[tuple[int, str], list[_Node]]:
    """By the first line and the name, as their code has them."""
    functions: dict[tuple[int, str], list[_Node]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Lambda):
            functions.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min([node.lineno] + [each.lineno for each in node.decorator_list])
            functions[first, node.name] = [node]
    return functions


def _holds(node: ast.Lambda, code: CodeType) -> bool:
    body = node.body
    ends = [(line, column) for _, line, _, column in code.co_positions() if line and column]
    return bool(ends) and all(
        (body.lineno, body.col_offset) < end <= (node.end_lineno, node.end_col_offset)
        for end in ends
    )


def _text_of(node: _Node, lines: list[str]) -> str:
    if isinstance(node, ast.Lambda):
        return _as_def(node, lines)
    opening = "if True:" if node.col_offset else ""
    return opening + "\n" * (node.lineno - 1) + "".join(lines[node.lineno - 1 : node.end_lineno])


def _as_def(node: ast.Lambda, lines: list[str]) -> str:
    """The body keeps its lines, and also its first column if the opening leaves room."""
    body = node.body
    above = "\n" * (node.lineno - 1)
    opening = f"def anonymous({ast.unparse(node.args)}): return ("
    indent = len(lines[body.lineno - 1].encode()[: body.col_offset].decode())
    below = body.lineno - node.lineno
    opening = opening + "\n" * below + " " * indent if below else opening.ljust(indent)
    return f"{above}{opening}{ast.get_source_segment(''.join(lines), body)}\n)\n"
