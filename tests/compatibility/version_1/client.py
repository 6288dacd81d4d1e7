from pathlib import Path

import numpy as np
import weir
from numpy.testing import assert_allclose

HERE = Path(__file__).parent
N = weir.symbol("N")


@weir.program
def scale(a, x):
    return a * x


@weir.program(target="cpu", schedule="MapTiling(i=2)")
def double(x: weir.float64[N]):
    for i in weir.map[0:N]:
        x[i] *= 2


x = np.arange(8.0)
assert_allclose(scale(3, x[::2]), [0, 6, 12, 18])
double(x)
assert x[7] == 14

program = weir.load(f"{HERE}/kernels.py:gram")
again = weir.parse(program.apply(program.steps()[0]).to_json()).compile(sizes={"N": 2})
assert_allclose(again(x.reshape(2, 4)), x.reshape(2, 4).T @ x.reshape(2, 4))
try:
    again(x)
except weir.Error as error:
    assert not error.is_bug
else:
    raise AssertionError("a vector passed for a matrix")

assert_allclose(weir.fft.irfftn(weir.fft.rfftn(x)), x, atol=1e-12)
plan = weir.fft.Plan(x.shape, np.complex128, axes=(-1,), kind="c2c", effort="estimate")
assert_allclose(plan(x + 0j, out=np.empty(8, complex)), np.fft.fft(x), atol=1e-12)

layout = weir.mpi.Layout(grid=(2,))
outline = weir.mpi.preview(2, (8, 6), np.float64, kinds=("c2c", "r2c"), input=layout, rank=1)
assert outline.input_box == (slice(4, 8), slice(0, 6))
assert outline.output_shape == (8, 4)
