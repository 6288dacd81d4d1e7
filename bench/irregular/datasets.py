"""Seeded inputs, with the right answer to each. `scale` multiplies the size."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from inputs import Arguments, Array, Random
from scipy.sparse import csgraph, csr_array

NON_ZEROS = 2**25


@dataclass(frozen=True)
class Data:
    inputs: Arguments
    answer: Array


Generator = Callable[[Random, int], Data]


def load(name: str, generate: Generator, scale: int, cache: Path) -> Data:
    """Only the plain size is worth its room on disk."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    path = cache / f"{name}-{version}.npz"
    if scale == 1 and path.exists():
        with np.load(path) as saved:
            answer, *inputs = (array if array.ndim else array[()] for array in saved.values())
        return Data(tuple(inputs), answer)
    data = generate(np.random.default_rng(2048), scale)
    if scale == 1:
        np.savez(cache / "unfinished.npz", data.answer, *data.inputs)
        (cache / "unfinished.npz").rename(path)
    return data


def fingerprint(values: Array) -> Array:
    """Of a multiset of floats: the same in any order, and cheaper than a sort."""
    bits = values.view(np.uint32)
    return np.array([len(bits), bits.sum(), np.einsum("i,i", bits, bits, dtype=np.uint64)], "u8")


def uniform_floats(random: Random, scale: int) -> Data:
    values, threshold = random.random(scale * 2**26, np.float32), np.float32(0.5)
    return Data((values, threshold), fingerprint(values[values > threshold]))


def counted(image: Array) -> Data:
    return Data((image,), sum(np.bincount(row, minlength=256) for row in image))


def noise(random: Random, scale: int) -> Data:
    return counted(random.integers(256, size=(scale * 8192, 8192), dtype=np.uint8))


def one_level(random: Random, scale: int) -> Data:
    return counted(np.full((scale * 8192, 8192), 77, np.uint8))


def starts_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def product(random: Random, lengths: Array, width: int, scale: int, dtype: type) -> Data:
    """Each of a row's columns is drawn from a range of its own, so they ascend and differ."""
    starts, length = starts_of(lengths), np.repeat(lengths, lengths)
    place = np.arange(starts[-1]) - np.repeat(starts[:-1], lengths)
    cols = random.integers(place * width // length, (place + 1) * width // length, dtype=np.int32)
    data, x = random.random(len(cols)).astype(dtype), random.random(width).astype(dtype)
    y = csr_array((data, cols, starts), (len(lengths), width)) @ x.astype(np.float64)
    stacked = starts_of(np.tile(lengths, scale)), np.tile(cols, scale), np.tile(data, scale)
    return Data((*stacked, x), np.tile(y.astype(dtype), scale))


def even_rows(random: Random, scale: int, dtype: type) -> Data:
    return product(random, random.multinomial(NON_ZEROS, [1 / 8192] * 8192), 8192, scale, dtype)


def power_law(count: int) -> Array:
    """Shares that fall with rank, as the degrees of a graph with the exponent 2.25 do."""
    weights = np.arange(1, count + 1) ** -0.8
    return weights / weights.sum()


def power_law_rows(random: Random, scale: int, dtype: type, shuffled: bool) -> Data:
    lengths = random.multinomial(NON_ZEROS, power_law(2**20))
    return product(
        random, random.permutation(lengths) if shuffled else lengths, 2**20, scale, dtype
    )


def search(vertices: int, tails: Array, heads: Array) -> Data:
    """Edges go both ways, and the source is a vertex of the highest degree."""
    ends = np.concatenate([tails, heads]), np.concatenate([heads, tails])
    graph = csr_array((np.ones(len(ends[0]), bool), ends), (vertices, vertices))
    source = np.argmax(np.diff(graph.indptr))
    distance = csgraph.dijkstra(graph, indices=source, unweighted=True)
    depth = np.where(np.isinf(distance), -1, distance).astype(np.int32)
    return Data((graph.indptr.astype(np.int32), graph.indices.astype(np.int32), source), depth)


def roads(random: Random, scale: int) -> Data:
    """A square grid that lacks a fifth of its edges."""
    side = round(2048 * scale**0.5)
    grid = np.arange(side**2, dtype=np.int32).reshape(side, side)
    tails = np.concatenate([grid[:-1].ravel(), grid[:, :-1].ravel()])
    heads = np.concatenate([grid[1:].ravel(), grid[:, 1:].ravel()])
    kept = random.random(len(tails)) < 0.8
    return search(side**2, tails[kept], heads[kept])


def power_law_graph(random: Random, scale: int) -> Data:
    vertices = scale * 2**20
    degrees = random.permutation(random.multinomial(16 * vertices, power_law(vertices)))
    ends = random.permutation(np.repeat(np.arange(vertices, dtype=np.int32), degrees))
    return search(vertices, ends[0::2], ends[1::2])
