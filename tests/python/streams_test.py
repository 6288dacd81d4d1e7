"""Streams mean the same in a kernel and in Python, and atomic operations solve graph problems."""

import numpy as np
import pytest
import scipy.sparse
import weir
from checks import check, numbers


@weir.program
def halvings(values, limit, out):
    work, small = weir.stream(values.dtype), weir.stream(weir.float32)
    work.push(values)
    for value in weir.consume(work):
        if value > limit:
            work.push(value / 2)
        else:
            small.push(value)
    count = small.drain(out)
    out[:count] = np.sort(out[:count])
    return count


@weir.program
def distances(starts, heads, lengths, source):
    distance = np.full(len(starts) - 1, np.inf)
    distance[source] = 0
    work = weir.stream(np.int32)
    work.push(source)
    for tail in weir.consume(work):
        for edge in weir.map[starts[tail] : starts[tail + 1]]:
            offer = distance[tail] + lengths[edge]
            if offer < weir.atomic_min(distance[heads[edge]], offer):
                work.push(heads[edge])
    return distance


def test_a_stream_runs_in_python_too():
    check(halvings, numbers(100), 1.5, np.zeros(103, np.float32))
    for function in halvings, halvings.__wrapped__:
        with pytest.raises(weir.Error, match=r"got 100, but the size is 99"):
            function(numbers(100), 1.5, np.zeros(99, np.float32))


def test_shortest_paths_agree_with_scipy():
    graph = scipy.sparse.random_array((3000, 3000), density=0.002, format="csr", random_state=1)
    found = distances(graph.indptr, graph.indices, graph.data, 3)
    np.testing.assert_allclose(found, scipy.sparse.csgraph.dijkstra(graph, indices=3))
    with pytest.raises(weir.Error, match="runs only in a kernel"):
        distances.__wrapped__(graph.indptr, graph.indices, graph.data, 3)
