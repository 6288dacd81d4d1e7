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


def test_atomic_operations_compare_before_they_narrow():
    @weir.program
    def lower(place, value):
        return weir.atomic_min(place[0], value[0])

    @weir.program
    def swap(place, expected):
        return weir.atomic_cas(place[0], expected[0], 1)

    for kernel, element, operand, after in [
        (lower, np.uint8(100), np.int32(300), 100),
        (lower, np.uint8(100), np.int32(7), 7),
        (lower, np.int32(5), np.uint64(2**63 + 2), 5),
        (swap, np.int8(0), np.int64(256), 0),
        (swap, np.int8(-3), np.int64(-3), 1),
        (swap, np.uint32(2**32 - 1), np.int8(-1), 2**32 - 1),
        (swap, np.float32(0.1), np.float64(0.1), np.float32(0.1)),
        (swap, np.float32(0.5), np.float64(0.5), 1),
    ]:
        place = np.array([element])
        assert kernel(place, np.array([operand])) == element
        assert place[0] == after
    with pytest.raises(weir.Error, match="out of range for uint8"):
        lower(np.ones(1, np.uint8), np.array([-1], np.int32))
