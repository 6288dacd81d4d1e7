"""Keeps the values above a threshold, in any order, and says how many there are."""


def query(A: float32[N], threshold: float32, out: float32[N]):
    kept = weir.stream(float32)
    for i in map[0:N]:
        if A[i] > threshold:
            kept.push(A[i])
    return kept.drain(out)
