"""Threads and worker processes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import weir
from checks import kernels_of, numbers


def test_threads_share_one_kernel():
    @weir.program
    def smooth(x, steps):
        for _ in range(steps):
            x = (x + x[::-1] * 3) / 4
        return x

    def work(n):
        for size in range(n + 2, n + 200):
            x = numbers(size)
            np.testing.assert_allclose(smooth(x, n), smooth.__wrapped__(x, n))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert kernels_of(smooth) == 1


def test_python_runs_during_a_call():
    @weir.program(schedule="none")
    def count(counter, n):
        for _ in range(n):
            counter[counter[1]] += 1
        return counter[0]

    n = 100_000_000
    counter = np.zeros(2, np.int64)
    count(counter, 0)
    thread = threading.Thread(target=count, args=(counter, n))
    thread.start()
    while counter[0] == 0 and thread.is_alive():
        pass
    seen = counter[0]
    thread.join()
    assert 0 < seen < n


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_after_threaded_calls(run_script, method):
    run_script(f"""
        import multiprocessing, warnings
        import numpy as np
        import weir

        @weir.program
        def norm(x):
            return np.sqrt(np.sum(x * x))

        if __name__ == "__main__":
            warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
            x = np.ones((1024, 1024))
            assert norm(x) == 1024 and weir.fft.fft2(x)[0, 0] == x.size
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                assert pool.map(norm, [x, 2 * x, x.astype(np.float32)]) == [1024, 2048, 1024]
                assert pool.apply(weir.fft.fft2, [x])[0, 0] == x.size
                try:
                    pool.apply(norm, ["text"])
                except weir.Error:
                    pass
                else:
                    raise AssertionError
        """)


def test_python_ends_while_a_daemon_thread_calls(run_script):
    run_script("""
        import threading, time
        import numpy as np
        import weir

        double = weir.program(lambda x: 2 * x)
        double(np.ones(9))

        def work():
            while True:
                double(np.ones(9))

        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.05)
        """)
