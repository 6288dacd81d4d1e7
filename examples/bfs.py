"""Breadth-first search: each vertex's distance from the source, or -1 if it cannot be reached."""


def bfs(starts: int32[V + 1], neighbours: int32[E], source: int64, depth: int32[V]):
    depth[:] = -1
    depth[source] = 0
    frontier = np.empty(V, int32)
    frontier[0] = source
    found = weir.stream(int32)
    size, level = 1, 0
    while size > 0:
        level += 1
        for i in map[0:size]:
            u = frontier[i]
            for v in neighbours[starts[u] : starts[u + 1]]:
                if depth[v] == -1 and weir.atomic_cas(depth[v], -1, level) == -1:
                    found.push(v)
        size = found.drain(frontier)
