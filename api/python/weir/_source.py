"""Finds the text of a function, and makes sure that it is what Python is running."""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import NamedTuple


class Definition(NamedTuple):
    file: str
    text: str
    """One `def`, with each token on the line and in the column that it has in the file."""


_remembered: dict[str, list[str]] = {}


def lines_of(function: FunctionType) -> list[str]:
    """The file or cell that defines the function, as Python last read it."""
    return linecache.getlines(function.__code__.co_filename, function.__globals__)


def remember(function: FunctionType) -> None:
    """Keeps the source as it is now, so that the file may be edited while the program runs."""
    _remembered[function.__code__.co_filename] = lines_of(function)


def definition(function: FunctionType) -> Definition | str:
    """The function's source, or else the reason that there is none."""
    code = function.__code__
    found_text = False
    for lines in _versions(function):
        found_text = found_text or bool(lines)
        if node := _node_of(function, "".join(lines)):
            text = (
                _def_text(node, lines) if not isinstance(node, ast.Lambda) else _as_def(node, lines)
            )
            return Definition(code.co_filename.encode(errors="replace").decode(), text)
    if found_text:
        return (
            f"{code.co_filename} has changed since {code.co_qualname} was defined; "
            "import it again, with `importlib.reload`"
        )
    return (
        f"the source of {code.co_qualname} cannot be found in {code.co_filename}; "
        "define it in a file or a notebook, or give its text to `weir.parse`"
    )


def _versions(function: FunctionType) -> Iterator[list[str]]:
    file = function.__code__.co_filename
    yield _remembered.get(file, [])
    yield lines_of(function)
    linecache.checkcache(file)
    yield lines_of(function)


_Node = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def _node_of(function: FunctionType, text: str) -> _Node | None:
    code = function.__code__
    # Notebooks and test runners change the code that they compile, so theirs cannot be compared.
    is_plain = type(function.__globals__.get("__loader__")) is SourceFileLoader
    try:
        with warnings.catch_warnings(action="ignore"):  # Python has given them once
            if is_plain and code not in _codes_in(text):
                return None
            candidates = _functions_in(text).get((code.co_firstlineno, code.co_name), [])
    except (SyntaxError, ValueError):
        return None
    # Of the lambdas on a line, it is the innermost whose body holds all of its instructions.
    fitting = [
        node for node in candidates if not isinstance(node, ast.Lambda) or _holds(node, code)
    ]
    return max(fitting, key=lambda node: node.col_offset, default=None)


@functools.lru_cache(maxsize=8)
def _codes_in(text: str) -> frozenset[CodeType]:
    codes = [compile(text, "", "exec", dont_inherit=True)]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return frozenset(codes)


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


def _def_text(node: ast.FunctionDef | ast.AsyncFunctionDef, lines: list[str]) -> str:
    opening = "if True:" if node.col_offset else ""
    return opening + "\n" * (node.lineno - 1) + "".join(lines[node.lineno - 1 : node.end_lineno])


def _as_def(node: ast.Lambda, lines: list[str]) -> str:
    body = node.body
    opening = f"def anonymous({ast.unparse(node.args)}): return (" + "\n" * (body.lineno - 1)
    indent = len(lines[body.lineno - 1].encode()[: body.col_offset].decode())
    padding = " " * (indent - len(opening) if body.lineno == 1 else indent)
    return f"{opening}{padding}{ast.get_source_segment(''.join(lines), body)}\n)\n"
