"""The effort `measure`, with one cold cache for all ranks."""

import ctypes

import numpy as np
import serial
import weir


def test_all_ranks_follow_one_choice_and_remember_it(comm, monkeypatch, tmp_path):
    monkeypatch.setenv("WEIR_CACHE_DIR", comm.bcast(str(tmp_path)))
    sent = ctypes.c_int64.in_dll(ctypes.CDLL(None), "counted_bytes")
    x = serial.random_array(np.random.default_rng(0), (4, 4, 4), np.complex128)

    before = sent.value
    plan = weir.mpi.Plan(comm, x.shape, effort="measure")
    assert sent.value > before
    exchanges = [line for line in plan.explain().splitlines() if "among" in line]
    assert comm.allgather((plan.input_layout, exchanges)) == [(plan.input_layout, exchanges)] * 4
    y = plan.forward(x[plan.input_box])
    serial.assert_part(y, np.fft.fftn(x), plan.output_box)
    serial.assert_part(plan.backward(y), x, plan.input_box)

    before = sent.value
    assert weir.mpi.Plan(comm, x.shape, effort="measure").explain() == plan.explain()
    assert sent.value == before
