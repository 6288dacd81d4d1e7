"""What the command says where a GPU, its toolkit or the program is at fault."""

import unittest

import numpy as np
from harness import AXPY, BUILD, CommandTest

RUN = ["run", "k.py", "N=5", "--random"]
DOUBLES = BUILD / "tests/runtime/doubles"
SIMULATORS = ["cuda-sim", "hip-sim"]

SCATTER = """
    def scatter(A: float64[N], P: int64[N], B: float64[N]):
        for i in map[0:N]:
            B[P[i]] = A[i]
    """


class Gpu(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.py", AXPY)

    def test_without_a_device_nothing_runs_and_info_gives_the_same_reason(self):
        self.environment.update(CUDA_VISIBLE_DEVICES="-1", HIP_VISIBLE_DEVICES="-1")
        info = self.weir("info")
        for target in ["cuda", "hip"]:
            reason = info.partition(f"\n  {target} ")[2].splitlines()[0].strip()
            self.assertRegex(reason, r"^missing: .*(: install |there is no \w+ device)")
            self.refused([*RUN, "--target", target], reason.removeprefix("missing: "))

    def test_a_device_runs_only_its_own_architecture(self):
        self.environment["LD_LIBRARY_PATH"] = str(DOUBLES)
        self.refused([*RUN, "--target", "cuda", "--arch", "sm_80"], "sm_80: A double is sm_90")
        self.refused([*RUN, "--target", "hip", "--arch", "gfx908"], "A double is gfx90a")

    def test_architectures_that_are_unknown_or_of_another_target(self):
        self.refused([*RUN, "--target", "cuda", "--arch", "sm_9"], "'sm_9' for CUDA", "sm_90")
        self.refused([*RUN, "--target", "hip-sim", "--arch", "sm_90"], "for HIP", "gfx90a")
        self.refused(["compile", "k.py", "-o", "k.cu", "--arch", "gfx90a"], "for CUDA")
        self.refused([*RUN, "--arch", "sm_90"], "needs the target cuda, not cpu")

    def test_outputs_that_do_not_suit_the_target(self):
        for output, target, phrase in [
            ("k.cu", "hip", "a .cu file is for the target cuda"),
            ("k.cpp", "cuda", "a .cpp file is for the target cpu"),
            ("k.so", "hip-sim", "a simulator runs only inside Weir"),
        ]:
            self.refused(["compile", "k.py", "-o", output, "--target", target], phrase, status=2)

    def test_source_needs_no_toolkit(self):
        self.environment["PATH"] = str(self.folder)
        for output, header in [("k.cu", "<cuda_runtime.h>"), ("k.hip", "<hip/hip_runtime.h>")]:
            self.weir("compile", "k.py", "-o", output)
            self.assertIn(f"#include {header}", self.read(output))
            self.assertIn("void* /* stream */", self.read("k.h"))

    def test_too_little_device_memory(self):
        self.write("k.py", "def f():\n    big = np.ones((N, N))\n    return big[N - 1, 0]\n")
        for target in SIMULATORS:
            run = ["run", "k.py", f"N={2**20}", "--schedule", "none", "--target", target]
            self.refused(run, "k.py:2:", "temporary big in device memory", f"{8 * 2**40} bytes")

    def test_a_simulator_blames_the_author_for_a_broken_promise(self):
        self.write("k.py", SCATTER)
        for target in SIMULATORS:
            run = ["run", "k.py", "--target", target, *self.save(A=np.arange(3.0))]
            self.refused([*run, *self.save(P=[0, 1, 0])], "k.py:2:5: error", "a data race")
            run += self.save(P=[0, 1, 3])
            self.refused(run, "k.py:3:", "index out of range")
            self.refused([*run, "--unchecked"], "a stray store of 8 bytes", "run it with checks")

    def test_bench_leaves_the_data_on_the_device(self):
        report = self.weir("bench", *RUN[1:], "--target", "hip-sim", "--seconds", "0.01", "--check")
        self.assertIn("with the data already on the device", report)
        self.assertIn("check passed", report)


if __name__ == "__main__":
    unittest.main()
