"""Generated code builds with nothing of Weir, and C calls it through its header."""

import ctypes
import platform
import re
import shutil
import unittest

from harness import AXPY, CommandTest

CLANG = shutil.which("clang++-19") or shutil.which("clang++")
COMPILERS = [compiler for compiler in (shutil.which("g++"), CLANG) if compiler]
STRICT = ["-Wall", "-Werror"]

KERNELS = """
    def rows(A: weir.strided(float64[N, M]), scale: float32):
        return np.sum(A, axis=1) * scale, np.max(A)

    def turn(X: weir.split(complex128[N]), Y: weir.planar(complex128[N])):
        Y[:] = X * 1j

    def gather(x: float64[N], p: int32[M], y: float64[M]):
        for i in map[0:M]:
            y[i] = np.exp(x[p[i]])
    """

CALLER = r"""
    #include "gather.h"
    #include "rows.h"
    #include "turn.h"

    #include <stdio.h>

    int main(void) {
      const double a[6] = {1, 2, 9, 3, 4, 9};
      double sums[2], largest;
      int code = rows(a, 3, 1, 0.5f, sums, &largest, 2, 2);
      printf("%d: %g %g %g\n", code, sums[0], sums[1], largest);

      const double re[2] = {1, 2}, im[2] = {3, 4};
      double planes[4];
      code = turn(re, im, planes, 2);
      printf("%d: %g %g %g %g\n", code, planes[0], planes[1], planes[2], planes[3]);

      const double x[2] = {0, 1};
      const int32_t bad[3] = {0, 2, 0}, good[3] = {1, 0, -1};
      double y[3];
      gather_state* state;
      code = gather_create(&state, 2);
      const int fault = gather_run(state, x, bad, y);
      code |= gather_run(state, x, good, y);
      gather_destroy(state);
      printf("%d %d: %.3f %.3f %.3f\n", fault != 0, code, y[0], y[1], y[2]);
      return 0;
    }
    """

CLASHING = ["double", "new", "new_", "main", "y0", "I", "threadIdx", "ω"]
TAKEN = """
    linux unix errno NULL EOF INFINITY NAN offsetof stdin INT8_MAX WEIR_FENCE weir_complex64 __x _X
    restrict _Bool fadd uint M_PI
    """
FREE = "va state stream start destroy handle State dim3 warpSize cudaMalloc vector_size"

EVERY_TYPE = """
    def f(Z: complex128[N], W: complex64[N], K: bool[N], B: int8[N], U: uint64[N], n: int64):
        W[:] = Z * n
        return np.sum(Z), np.sum(B + U * K)
    """
CALLER_OF_EVERY_TYPE = """
    #include "f.h"

    int main(void) {
      weir_complex128 z[1] = {3}, sum = 0;
      weir_complex64 w[1] = {0};
      const bool k[1] = {true};
      const int8_t b[1] = {1};
      const uint64_t u[1] = {4};
      double other = 0;
      void* state;
      const int code = f_create(&state, 1) || f_run(state, z, w, k, b, u, 2, &sum, &other);
      f_destroy(state);
      return code || w[0] != 6.0F || sum != 3.0 || other != 5;
    }
    """


class GeneratedCode(CommandTest):
    def outputs_of(self, caller, sources):
        """What the C program prints when its kernels are built by each compiler."""
        self.write("caller.c", caller)
        self.execute("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-c", "caller.c")
        for compiler in COMPILERS:
            self.execute(compiler, "-fopenmp", *sources, "caller.o", "-o", "caller")
            yield self.execute("./caller").stdout

    def test_every_kind_of_parameter(self):
        self.write("k.py", KERNELS)
        self.weir("compile", "k.py:rows", "-o", "rows.cpp")
        self.weir("compile", "k.py:turn", "-o", "turn.cpp")
        self.weir("compile", "k.py:gather", "-D", "M=3", "-o", "gather.cpp")
        expected = "0: 1.5 3.5 4\n0: -3 -4 1 2\n1 0: 2.718 1.000 2.718\n"
        for printed in self.outputs_of(CALLER, ["rows.cpp", "turn.cpp", "gather.cpp"]):
            self.assertEqual(printed, expected)

    @unittest.skipUnless(CLANG and platform.machine() == "x86_64", "needs Clang for x86-64")
    def test_spilled_vectors_are_aligned(self):
        self.write("k.py", "def f(x: complex64[512, 16]):\n    return np.fft.fft(x, axis=1)\n")
        self.weir("compile", "k.py", "--arch", "x86-64-v3", "-o", "k.cpp")
        self.execute(CLANG, "-O2", "-march=x86-64-v3", "-S", "k.cpp")
        spills = re.findall(r"^\t(\w+)\t.*32-byte Spill", self.read("k.s"), re.MULTILINE)
        self.assertLessEqual(set(spills), {"vmovaps", "vmovapd", "vmovdqa"})
        self.assertTrue(spills)

    def test_names_that_clash_all_work_and_are_distinct(self):
        parameters = ", ".join(f"{name}: int64" for name in CLASHING)
        digits = " + ".join(f"{name} * {10**place}" for place, name in enumerate(CLASHING))
        values = [f"{name}={digit + 1}" for digit, name in enumerate(CLASHING)]
        for name in CLASHING:
            self.write("k.py", f"def {name}({parameters}):\n    return {digits}\n")
            self.assertIn("= 87654321", self.weir("run", "k.py", *values))
            self.weir("compile", "k.py", "-o", f"{name}.cpp")
        reserved = ["double", "new", "main", "y0", "I"]
        caller = "#include <complex.h>\n#include <math.h>\n#include <stdio.h>\n"
        caller += "".join(f'#include "{name}.h"\n' for name in CLASHING)
        caller += "int main(void) {\n  int64_t result;\n"
        for function in [f"weir_{name}" for name in reserved] + ["new_"]:
            caller += f"  result = 0;\n  {function}(1, 2, 3, 4, 5, 6, 7, 8, &result);\n"
            caller += '  printf("%d\\n", (int)result);\n'
        for printed in self.outputs_of(caller + "}\n", [f"{name}.cpp" for name in CLASHING]):
            self.assertEqual(printed, "87654321\n" * 6)

    def test_a_kernel_may_have_the_name_of_a_macro_or_of_what_the_code_declares(self):
        exported = {name: f"weir_{name}" for name in TAKEN.split()}
        exported |= {name: name for name in FREE.split()}
        for number, (name, function) in enumerate(exported.items()):
            self.write("k.py", f"def {name}({name}: complex64[N]):\n    {name}[:] = 1\n")
            self.weir("compile", "k.py", "-o", f"k{number}.cpp")
            self.assertIn(f"int {function}(", self.read(f"k{number}.h"))
        numbers = range(len(exported))
        self.execute("c++", *STRICT, "-fopenmp", "-fsyntax-only", *(f"k{n}.cpp" for n in numbers))
        includes = ["<errno.h>", "<math.h>", "<stdarg.h>", "<stddef.h>", "<stdio.h>"]
        includes += [f'"k{number}.h"' for number in numbers]
        self.write("caller.c", "".join(f"#include {header}\n" for header in includes))
        for language in ["c", "c++"]:
            self.execute("cc", *STRICT, "-fsyntax-only", "-x", language, "caller.c")

    def test_the_definitions_have_the_types_of_the_header(self):
        self.write("k.py", EVERY_TYPE)
        self.weir("compile", "k.py", "-o", "f.cpp")
        self.write("caller.c", CALLER_OF_EVERY_TYPE)
        self.write("whole.cpp", '#include "caller.c"\n#include "f.cpp"\n')
        for compiler in COMPILERS:
            self.execute(compiler, *STRICT, "-fopenmp", "whole.cpp", "-o", "caller")
            self.execute("./caller")
        linked = [*STRICT, "-O1", "-flto", "-fstrict-aliasing", "-fopenmp"]
        self.execute("g++", *linked, "-c", "f.cpp")
        for language in ["c", "c++"]:
            self.execute("gcc", *linked, "-x", language, "-c", "caller.c")
            self.execute("g++", *linked, "caller.o", "f.o", "-o", "caller")
            self.execute("./caller")

    def test_a_shared_library_under_another_name(self):
        self.write("k.py", AXPY)
        self.weir("compile", "k.py", "--name", "update", "-o", "libk.so")
        self.assertIn("int update(", self.read("libk.h"))
        x, y = (ctypes.c_double * 2)(1, 2), (ctypes.c_double * 2)(10, 20)
        update = ctypes.CDLL(str(self.folder / "libk.so")).update
        self.assertEqual(update(ctypes.c_double(3), x, y, ctypes.c_int64(2)), 0)
        self.assertEqual(list(y), [13, 26])


if __name__ == "__main__":
    unittest.main()
