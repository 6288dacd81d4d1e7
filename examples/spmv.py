"""The product of a matrix in compressed sparse rows and a vector."""


def spmv(starts: int32[H + 1], cols: int32[Z], data: float32[Z], x: float32[W], y: float32[H]):
    for i in map[0:H]:
        y[i] = 0
        for k in map[starts[i] : starts[i + 1]]:
            y[i] += data[k] * x[cols[k]]
