"""Masks, bins and sparse rows, on the data at which they are most easily wrong."""

import itertools

import numpy as np
import pytest
import weir
from checks import check, numbers


def test_a_selection_is_counted_and_collected_by_one_mask():
    @weir.program
    def late(k, step, start, wait, out):
        t = step * k
        kept = t[t - start > wait]
        out[: len(kept)] = kept
        return len(kept)

    k, out = np.arange(100.0), np.empty(100)
    for start, wait in itertools.product(np.arange(1, 20) / 10, repeat=2):
        count = late(k, 0.1, start, wait, out)
        np.testing.assert_array_equal(out[:count], (0.1 * k)[100 - count :])
        assert abs(count - np.sum(0.1 * k - start > wait)) <= 1
    with pytest.raises(weir.Error, match=r"got 99, but the size is 5"):
        late(k, 0.1, 0.0, 0.0, out[:5])


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
def test_any_byte_but_zero_is_true(target):
    @weir.program(target=target)
    def clear(mask, old):
        for i in weir.map[0 : len(mask)]:
            old[i] = weir.atomic_cas(mask[i // 2], True, False)

    mask, old = np.tile(np.array([2, 0, 128], np.uint8), 3000).view(bool), np.zeros(9000, int)
    clear(mask, old)
    assert old.sum() == 3000
    assert not mask[:4500].any()

    @weir.program(target=target)
    def masked(mask, a):
        kept = a[mask]
        return len(kept), kept.sum(), mask.sum(), mask == (a > 0), mask[0] + 1

    for size in 2, 33, 2049:
        mask = np.resize(np.array([255, 0, 2], np.uint8), size).view(bool)
        a = np.arange(size) + 1.0
        for got, wanted in zip(masked(mask, a), masked.__wrapped__(mask != 0, a), strict=True):
            np.testing.assert_array_equal(got, wanted)


def test_a_sparse_matrix_may_have_no_rows():
    @weir.program
    def row_sums(starts, values, y):
        for i in range(len(y)):
            for k in range(starts[i], starts[i + 1]):
                y[i] += values[k]

    check(row_sums, np.zeros(1, int), np.zeros(0), np.zeros(0))
    with pytest.raises(weir.Error, match="out of range for axis 0 of starts"):
        row_sums(np.zeros(1, int), np.zeros(0), np.zeros(2))


def test_an_unsigned_offset_never_counts_from_the_end():
    total = weir.program(lambda ends, values: values[ends[0] : ends[1]].sum())
    for ends in [1, 2**64 - 1], [2**63, 3], [1, 3]:
        check(total, np.array(ends, np.uint64), numbers(4))


def test_bins_may_be_narrower_than_the_spacing_of_their_numbers():
    x, y = (50 + 2e-4 * np.random.default_rng(0).random((2, 3000))).astype(np.float32)
    check(weir.program(lambda x, y: np.histogram2d(x, y, 200)[0]), x, y)
    with pytest.raises(weir.Error, match="too many bins"):
        weir.program(lambda x: np.histogram(x, 200)[0])(x)
