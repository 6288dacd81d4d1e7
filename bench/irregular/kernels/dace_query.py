"""The query in DaCe, which pushes straight into `out` when it sees this pattern."""

import dace

N = dace.symbol("N", positive=True)


@dace.program
def query(A: dace.float32[N], threshold: dace.float32, out: dace.float32[N], size: dace.uint32[1]):
    kept = dace.define_stream(dace.float32, N)
    for i in dace.map[0:N]:
        with dace.tasklet:
            a << A[i]
            t << threshold
            push >> kept(-1)
            count >> size(-1, lambda x, y: x + y, 0)
            if a > t:
                push = a  # noqa: F841
            count = a > t  # noqa: F841
    kept >> out
