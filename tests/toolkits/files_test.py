"""The files that `weir compile` writes build without a warning. Usage: files_test.py nvcc|hipcc"""

import re
import sys
import unittest

from harness import AXPY, ROOT, CommandTest, find_tool

NAME = sys.argv.pop(1)
COMPILER = find_tool(NAME)
TARGET, EXTENSION, ARCH, OPTIONS = {
    "nvcc": ("cuda", "cu", "sm_90", "-arch=sm_90 -Werror=all-warnings -Xcompiler=-Wall,-Werror"),
    "hipcc": ("hip", "hip", "gfx90a", "--offload-arch=gfx90a -Wall -Wextra -Werror"),
}[NAME]

# What the examples lack: checks, locks, narrow atomics, control flow on the host, scalar results,
# and streams of every kind.
ASSORTED = """
    def f(A: weir.strided(float32[N]), P: int32[N], H: int8[M], Z: complex128[M], z: complex64,
          K: bool[N]):
        for i in map[0:N]:
            H[P[i]] += 1
            Z[P[i]] *= np.sqrt(z * A[i])
        while np.max(A) > 1:
            A /= 2
        numbers, flags = weir.stream(complex128), weir.stream(bool)
        numbers.push(Z)
        for w in weir.consume(numbers):
            if weir.atomic_add(A[0], w.real) < weir.atomic_min(P[0], 3):
                numbers.push(w / 2)
            flags.push(weir.atomic_cas(H[0], 0, 1) == weir.atomic_cas(A[1], A[2], 1))
        flags.drain(H)
        return np.sum(Z), np.any(H), ~K
    """

PARTITION = """
    def f(A: float32[N], B: int32[N]):
        s, t = weir.stream(int32), weir.stream(int32)
        for i in map[0:N]:
            if A[i] > 0:
                s.push(1)
            else:
                t.push(2)
        return s.drain(B), t.drain(B)
    """
# The option for assembly, and the instructions that compare floats and that find a push's lanes.
ASSEMBLY, COMPARES, VOTES = {
    "nvcc": ("-ptx", r"setp\.\w+\.f32", "activemask"),
    "hipcc": ("-S --cuda-device-only -w", r"v_cmp_\w+_f32", r"s_ff1_i32"),
}[NAME]

CLASHING = """
    max float4 threadIdx warpSize y0 I new ω EOF stdin cudaFree hipFree device_failure linux unix
    errno NULL INFINITY NAN offsetof INT8_MAX WEIR_FENCE weir_complex64 dim3 cudaMalloc hipMalloc
    __x _X state stream restrict _Bool vector_size
    """

CALLER = """
    #include "libk.h"

    #include <stdio.h>

    int main(void) {
      double x = 0, y = 0;
      return puts(axpy_error(axpy(1, &x, &y, 1))) < 0;
    }
    """


class Files(CommandTest):
    def build(self, kernel, *options):
        source = f"k.{EXTENSION}"
        self.weir("compile", kernel, *options, "--arch", ARCH, "-o", source)
        self.execute(COMPILER, *OPTIONS.split(), "-c", source)

    def test_every_example(self):
        examples = sorted({*(ROOT / "examples").rglob("*.py")} - {*ROOT.glob("examples/mpi/*")})
        self.assertTrue(examples)
        for example in examples:
            with self.subTest(example.name):
                has_lengths = "np.fft" in example.read_text(encoding="utf-8")
                self.build(example, *(["-D", "N=256"] if has_lengths else []))

    def test_assorted_constructs(self):
        self.write("k.py", ASSORTED)
        self.build("k.py")
        self.write(f"whole.{EXTENSION}", f'#include "k.h"\n#include "k.{EXTENSION}"\n')
        self.execute(COMPILER, *OPTIONS.split(), "-c", f"whole.{EXTENSION}")

    def test_lanes_that_push_are_found_after_they_part(self):
        self.write("k.py", PARTITION)
        source = f"k.{EXTENSION}"
        self.weir("compile", "k.py", "--schedule", "none", "--arch", ARCH, "-o", source)
        self.execute(COMPILER, OPTIONS.split()[0], *ASSEMBLY.split(), source, "-o", "k.s")
        before, after = re.split(COMPARES, self.read("k.s"))
        self.assertNotRegex(before, VOTES)
        self.assertGreaterEqual(len(re.findall(VOTES, after)), 2)

    def test_names_that_the_toolkit_uses(self):
        names = CLASHING.split()
        parameters = ", ".join(f"{name}: float32[N]" for name in names)
        self.write("k.py", f"def norm({parameters}):\n    return np.sum({' + '.join(names)})\n")
        self.build("k.py")
        self.assertIn("int weir_norm(", self.read("k.h"))

    def test_a_library_loads_and_reports_that_there_is_no_device(self):
        self.write("k.py", AXPY)
        self.weir("compile", "k.py", "--target", TARGET, "--arch", ARCH, "-o", "libk.so")
        self.environment.update(CUDA_VISIBLE_DEVICES="-1", HIP_VISIBLE_DEVICES="-1")
        self.write("caller.c", CALLER)
        self.execute("cc", "-std=c99", "-Wall", "-Werror", "caller.c", "./libk.so", "-o", "caller")
        self.assertIn("error: the GPU failed: ", self.execute("./caller").stdout)


if __name__ == "__main__":
    unittest.main()
