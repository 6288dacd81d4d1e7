"""Grows a NumPy program from a seed, keeping each statement that NumPy itself accepts.

Values stay small multiples of 1/16, which every order of evaluation computes exactly, so a
comparison or a mask never depends on rounding.
"""

import random
import re
import warnings
from dataclasses import dataclass

import numpy as np

# In a template, each capital word is drawn anew. A `same` is the first ARRAY again.
VIEWS = """
    ARRAY[SLICE] ; ARRAY[SLICE, SLICE] ; ARRAY[INDEX] ; ARRAY[..., INDEX] ; ARRAY[:, None]
    ARRAY[..., SLICE] ; ARRAY.T ; np.flip(ARRAY, AXIS) ; ARRAY.ravel() ; ARRAY.reshape(SHAPE)
    ARRAY.reshape(SIZE, -1) ; np.swapaxes(ARRAY, AXIS, AXIS) ; np.moveaxis(ARRAY, AXIS, AXIS)
    np.expand_dims(ARRAY, AXIS) ; np.real(ARRAY) ; np.rot90(ARRAY) ; np.asarray(ARRAY, TYPE)
    np.einsum('ij->ji', ARRAY) ; np.ascontiguousarray(ARRAY) ; np.atleast_2d(ARRAY)"""
COPIES = """
    (ARRAY OPERATOR ARRAY) ; (ARRAY OPERATOR ARRAY) ; (ARRAY OPERATOR NUMBER)
    (NUMBER OPERATOR ARRAY) ; (ARRAY OPERATOR same[::-1]) ; (-ARRAY) ; ARRAY.astype(TYPE)
    ARRAY.copy() ; np.copy(ARRAY) ; ARRAY.flatten() ; np.zeros_like(ARRAY) ; np.full(SHAPE, NUMBER)
    np.where(ARRAY TEST NUMBER, same, ARRAY) ; np.maximum(ARRAY, ARRAY) ; np.clip(ARRAY, 0, SIZE)
    ARRAY[PICKS] ; ARRAY[:, PICKS] ; ARRAY[PICKS, ..., PICKS] ; ARRAY[INDEX, SLICE, PICKS]
    np.take(ARRAY, PICKS, AXIS) ; np.roll(ARRAY, INDEX, AXIS) ; np.roll(ARRAY, INDEX)
    np.diagonal(ARRAY, INDEX) ; np.diag(ARRAY) ; np.triu(ARRAY, INDEX) ; np.tril(ARRAY)
    np.concatenate((ARRAY, ARRAY), AXIS) ; np.stack((ARRAY, ARRAY), AXIS)
    np.hstack((ARRAY, ARRAY)) ; np.vstack((ARRAY, ARRAY)) ; np.append(ARRAY, ARRAY)
    np.tile(ARRAY, (SIZE, 2)) ; np.repeat(ARRAY, SIZE, AXIS) ; np.pad(ARRAY, (1, SIZE), MODE)
    np.broadcast_to(ARRAY, SHAPE) ; np.diff(ARRAY, axis=AXIS) ; np.cumsum(ARRAY, AXIS)
    np.sort(ARRAY, AXIS) ; np.argsort(ARRAY, AXIS, 'stable') ; np.REDUCE(ARRAY, AXIS)
    np.REDUCE(ARRAY, AXIS, keepdims=True) ; (ARRAY @ ARRAY) ; np.dot(ARRAY, ARRAY)
    np.outer(ARRAY, ARRAY) ; np.add.outer(ARRAY, ARRAY) ; np.tensordot(ARRAY, ARRAY, 1)
    np.einsum('i...,i...->...', ARRAY, ARRAY) ; np.einsum('ij,kj,k', ARRAY, ARRAY, ARRAY)
    np.kron(ARRAY, ARRAY) ; np.convolve(ARRAY, ARRAY, 'valid') ; np.arange(SIZE) ; np.eye(SIZE)
    np.array([row * 2 for row in ARRAY]) ; np.fromfunction(lambda i, j: i - j, SHAPE)"""
# The shapes of these depend on data.
SELECTIONS = """
    ARRAY[same TEST NUMBER] ; ARRAY[ARRAY TEST NUMBER] ; ARRAY[..., ARRAY TEST NUMBER]
    np.nonzero(ARRAY)[-1] ; ARRAY[np.where(same TEST NUMBER)] ; np.unique(ARRAY)"""
# These round, so nothing is computed from them.
SUMMARIES = """
    np.mean(ARRAY, AXIS) ; np.var(ARRAY) ; np.std(ARRAY, AXIS) ; np.linalg.norm(ARRAY, axis=AXIS)
    np.median(ARRAY, AXIS) ; (ARRAY / 3) ; np.gradient(ARRAY, axis=AXIS)"""
WRITES = """
    VIEW[...] = ARRAY ; VIEW[...] = NUMBER ; VIEW[SLICE] = ARRAY ; VIEW[...] UPDATE ARRAY
    VIEW[...] = same[::-1] ; VIEW[1:] UPDATE same[:-1] ; VIEW[...] = same.T
    VIEW[INDEX] UPDATE NUMBER ; VIEW[same TEST NUMBER] = NUMBER ; VIEW[ARRAY TEST NUMBER] UPDATE 2
    VIEW[same > 0] = same[::-1][same > 0] ; VIEW[same > 0] = same[same > 0][::-1]
    VIEW[same[::-1] > 0] UPDATE same[same[::-1] > 0] ; VIEW[PICKS] = ARRAY ; VIEW[PICKS] UPDATE 1
    VIEW[..., PICKS] = same[..., PICKS] ; VIEW.flat[SLICE] = NUMBER ; np.add.at(VIEW, PICKS, ARRAY)
    np.add(ARRAY, ARRAY, out=VIEW) ; np.cumsum(VIEW, AXIS, out=same) ; VIEW.sort(AXIS)
    np.fill_diagonal(VIEW, NUMBER) ; np.sum(ARRAY, AXIS, out=VIEW) ; VIEW[...] = same @ same"""
WORDS = {
    "OPERATOR": "+ + - * * // % & | < >= == !=",
    "UPDATE": "+= -= *=",
    "TEST": "> <= != ==",
    "REDUCE": "sum sum prod min max any all argmin argmax count_nonzero",
    "NUMBER": "0 1 2 -1 3 0.5 -1.5 True n s 1j",
    "INDEX": "0 1 2 -1 -2 (n-3)",
    "SIZE": "2 3 4 n",
    "AXIS": "0 0 1 2 -1",
    "SHAPE": "(3,4) (4,3) (2,2) (12,) (-1,) (n,-1) (2,n,2) (2,1,2) (3,) (2,3,4) (0,n)",
    "SLICE": ": 1: :-1 ::2 ::-1 1:3 -2: :n n: 2::-1 -9:9 3:1 1::3",
    "PICKS": "[0,1] [1,1,0] [-1,0,2] [[0],[1]] p p[:2] (p-2) np.arange(2)",
    "TYPE": "bool np.int16 np.int64 np.float32 np.float64 np.complex128",
    "MODE": "'constant' 'edge' 'wrap' 'reflect' 'symmetric'",
}
TYPES = ["bool", "int8", "uint8", "int32", "int64", "float32", "float64", "float64", "complex64"]
# NumPy orders complex numbers, and Weir does not.
ORDERING = re.compile(r"[<>]|min|max|sort|clip|unique|median")


def templates(text):
    return [template.strip() for template in re.split(r"[;\n]", text) if template.strip()]


class Rejected(Exception):
    """What was drawn is not valid NumPy, or is outside what the test compares."""


@dataclass
class Program:
    source: str
    arguments: dict
    # Some array has a dimension of 1, which may broadcast only if it is known when compiling.
    has_unit_extent: bool


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arguments = {name: self.argument() for name in "abc"}
        self.arguments |= {"p": np.array([2, 0, 2, 1], np.int32), "n": 3, "s": 0.5}
        self.lines = []
        self.arrays = list("abc")
        self.dynamic = set()
        self.values = self.run([])
        self.has_unit_extent = False

    def argument(self):
        extents = self.random.choices(
            [3, 4, 2, 1, 0], [12, 12, 2, 1, 1], k=self.random.randint(1, 3)
        )
        dtype = np.dtype(self.random.choice(TYPES))
        numbers = np.array([self.random.randint(-4, 4) for _ in range(np.prod(extents))])
        by_kind = {"b": numbers > 0, "u": abs(numbers), "f": numbers / 2}
        numbers = numbers + 1j * numbers[::-1] if dtype.kind == "c" else numbers
        numbers = by_kind.get(dtype.kind, numbers)
        return numbers.astype(dtype).reshape(extents)

    def run(self, lines):
        values = {name: np.copy(x) if np.ndim(x) else x for name, x in self.arguments.items()}
        values["np"] = np
        strictly(exec, "\n".join(lines), values)
        for name in self.arrays:
            check_exact(values[name])
        return values

    def fill(self, template, depth):
        drawn = []

        def draw(match):
            word = match[0]
            if word == "same":
                return drawn[0]
            if word in WORDS:
                return self.random.choice(WORDS[word].split())
            drawn.append(self.array(depth, only_views=word == "VIEW"))
            return drawn[-1]

        text = re.sub(r"\b[A-Z]{4,}\b|\bsame\b", draw, template)
        is_complex = "1j" in text or any(np.iscomplexobj(self.evaluate(part)) for part in drawn)
        # An empty mask may index any axis in NumPy, and an empty list forgets its items' shape.
        is_empty = re.search("ARRAY TEST|for row", template) and any(
            self.evaluate(x).size == 0 for x in drawn
        )
        if is_empty or (is_complex and ORDERING.search(text)):
            raise Rejected
        return text

    def evaluate(self, text):
        return strictly(eval, text, self.values)

    def array(self, depth, only_views=False):
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice(self.arrays)
        group = (
            VIEWS if only_views else self.random.choices([VIEWS, COPIES, SELECTIONS], [8, 12, 1])[0]
        )
        template = self.random.choice(templates(group))
        template = template.replace("ARRAY", "VIEW") if only_views else template
        for _ in range(10):
            try:
                text = self.fill(template, depth - 1)
                value = self.evaluate(text)
                check_exact(value)
            except Rejected:
                continue
            self.has_unit_extent |= 1 in value.shape
            if group == SELECTIONS:
                self.dynamic.add(text)
            return text
        return self.random.choice(self.arrays)

    def is_dynamic(self, text):
        return any(part in text for part in self.dynamic)

    def statement(self):
        """Its lines, and the name that it defines, if any."""
        kind = self.random.random()
        if kind < 0.45:
            name = f"v{len(self.lines)}_"
            return [f"{name} = {self.array(3)}"], name
        write = self.fill(self.random.choice(templates(WRITES)), 2)
        if kind < 0.8:
            return [write], None
        self.run([*self.lines, write])  # also where the branch is not taken
        header = self.fill(
            self.random.choice(["for t in range(n):", "if np.any(ARRAY TEST 1):"]), 1
        )
        name = self.random.choice(self.arrays)
        rebinding = [f"{name} = np.roll({name}, 1)"] if kind > 0.92 else []
        return [header, *(f"    {line}" for line in [write, *rebinding])], None

    def grow(self):
        try:
            lines, name = self.statement()
            self.values = self.run(self.lines + lines)
        except Rejected:
            return
        self.lines += lines
        if name:
            self.arrays.append(name)
            if self.is_dynamic(lines[0]):
                self.dynamic.add(name)

    def results(self):
        results = list(self.arrays)
        try:
            summary = self.fill(self.random.choice(templates(SUMMARIES)), 0)
            self.evaluate(summary)
            results += [] if self.is_dynamic(summary) else [summary]
        except Rejected:
            pass
        # A result's shape cannot depend on data.
        digest = "(np.ravel({0}) * np.arange(1, {0}.size + 1)).sum()"
        return [digest.format(text) if self.is_dynamic(text) else text for text in results]


def strictly(function, text, values):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            return function(text, values)
        except (ArithmeticError, IndexError, TypeError, ValueError, Warning) as error:
            raise Rejected from error


def check_exact(value):
    if not isinstance(value, np.ndarray) or value.dtype == np.float16:
        raise Rejected
    if value.ndim not in range(1, 6) or value.size > 300:
        raise Rejected
    scaled = value.astype(complex) * 16
    if np.any(scaled != np.round(scaled)) or np.any(abs(scaled) > 16 * 120):
        raise Rejected


def generate(seed, statements=7):
    generator = Generator(seed)
    while len(generator.lines) < statements:
        generator.grow()
    body = [*generator.lines, f"return {', '.join(generator.results())}"]
    source = f"def kernel({', '.join(generator.arguments)}):\n    " + "\n    ".join(body) + "\n"
    return Program(source, generator.arguments, generator.has_unit_extent)
