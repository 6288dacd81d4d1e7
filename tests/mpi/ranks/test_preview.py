"""Plans for more ranks than there are."""

import numpy as np
import pytest
import weir
from weir.mpi import Layout, preview


def test_a_machine_of_16384_ranks():
    outline = preview(16_384, (4096,) * 3, np.float64, rank=129, chunks=1)
    # The 2,049 modes of the real axis divide more evenly by 64 than by 128.
    assert outline.input_layout == Layout((256, 64), (0, 1), (0, 1, 2))
    assert outline.input_box == (slice(32, 48), slice(64, 128), slice(0, 4096))
    assert outline.output_box == (slice(0, 4096), slice(32, 48), slice(33, 65))
    assert outline.cost().messages == 255 + 63


def test_sizes_past_32_bits():
    outline = preview(2, (8192,) * 3, exchange="alltoall")
    assert outline.cost().bytes_sent == 8192**3 * 16 // 4
    assert "p2p among 2 ranks" in outline.explain()


def test_explanation():
    pencils = {"input": Layout((2, 2)), "output": Layout((2, 2), (1, 2))}
    outline = preview(4, (256, 256, 256), np.float64, prune="2/3", rank=3, **pencils)
    assert outline.explain().splitlines() == [
        "[128:256, 128:256, 0:256] of (2, 2) ranks on the axes (0, 1): r2c along 2",
        "  p2p among 2 ranks, in 8 chunks",
        "[128:256, 0:256, 43:86] of (2, 2) ranks on the axes (0, 2): c2c along 1",
        "  p2p among 2 ranks, in 1 chunk",
        "[0:256, 86:171, 43:86] of (2, 2) ranks on the axes (1, 2): c2c along 0",
    ]


@pytest.mark.parametrize("variables", [1, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize("grid", [(1,), (2,), (16,), (4, 4), (2, 8), (2, 2, 4)])
def test_workspace_is_two_copies_and_a_tile(grid, dtype, variables):
    ranks = int(np.prod(grid))
    for output in None, Layout(grid):
        outline = preview(ranks, (1024,) * 3, dtype, input=Layout(grid), output=output)
        # A real axis has one more mode than half its points, which the first rank takes.
        share = variables * 1024**3 * np.dtype(dtype).itemsize / ranks * (1 + ranks / 512)
        for backward in False, True:
            used = outline.cost(variables, backward=backward).workspace_bytes
            assert used <= 2 * share + 2**21


@pytest.mark.parametrize("order", [(), (2, 1, 0)])
def test_a_tile_is_no_third_copy(order):
    outline = preview(4, (256, 256, 64), input=Layout((2, 2)), output=Layout(order=order), chunks=1)
    assert outline.cost().workspace_bytes <= 2 * 2**24 + 2**22


@pytest.mark.parametrize(
    ("kind", "length", "modes"),
    [("c2c", 12, 7), ("c2c", 13, 9), ("c2c", 1, 1), ("r2c", 12, 4), ("r2c", 256, 86)]
    + [("dct1", 13, 8), ("dct2", 12, 8), ("dst1", 11, 7), ("dst2", 12, 7), ("dct4", 12, 8)],
)
def test_the_two_thirds_rule(kind, length, modes):
    dtype = np.complex128 if kind == "c2c" else np.float64
    assert preview(1, (5, length), dtype, ("none", kind), prune="2/3").output_shape == (5, modes)


def test_wavenumbers():
    outline = preview(1, (6, 4, 3, 2), float, ("c2c", "r2c", "dst2", None), domain=(2, 1, 3, 9))
    expected = np.fft.fftfreq(6, 1 / 6) * np.pi, [0, 2 * np.pi, 4 * np.pi], np.r_[1:4] * np.pi / 3
    for got, wanted in zip(outline.wavenumbers(), [*expected, [0, 1]], strict=True):
        np.testing.assert_allclose(got.ravel(), wanted)


def test_boxes_are_refused():
    with pytest.raises(weir.Error, match="cannot know the other ranks' boxes"):
        preview(2, (4, 4), input=Layout(box=np.s_[0:2, 0:4]))
