"""Bad input gets its message and its exit status, and changes no file."""

import unittest

import numpy as np
from harness import AXPY, CommandTest


class BadInput(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.py", AXPY)
        self.inputs = ["a=2", *self.save(x=np.ones(3), y=np.ones(3))]

    def test_faults_in_a_kernel(self):
        self.write("old.cpp", "kept")
        for body, *phrases in [
            ("A[0] = (1 +", "bad.py:2:", "error:", "^"),
            ("A[0] = 1j", "bad.py:2:", "complex"),
            ("A[0] = missing", "bad.py:2:12: error:", "missing", "A[0] = missing\n           ^"),
            ("for i in map[0:4]: A[0] = i", "bad.py:2:", "race", "A[0]"),
            ("A[4] = 1", "bad.py:2:", "out of range"),
        ]:
            with self.subTest(body):
                self.write("bad.py", f"def bad(A: float64[4]):\n    {body}\n")
                self.refused(["compile", "bad.py", "-o", "old.cpp"], *phrases)

    def test_an_index_out_of_range_as_it_runs(self):
        self.write(
            "g.py", "def g(x: float64[N], p: int64[1], n: int64):\n    return x[p[0]] + x[n]\n"
        )
        for target in "cpu", "interp":
            for p, n in (3, 0), (0, -4):
                inputs = [*self.save(p=np.array([p])), "x=x.npy", f"n={n}", "--target", target]
                self.refused(["run", "g.py", *inputs, "--out", "out"], "g.py:2:", "out of range")

    def test_wrong_arguments(self):
        self.save(single=np.ones(3, np.float32), long=np.ones(4), matrix=np.ones((3, 1)))
        for arguments, phrase in [
            (
                "a=2 x=single.npy",
                "k.py:1:22: error: argument x must be float64[N], but is float32[3]",
            ),
            ("a=2 x=matrix.npy", "x must be float64[N], but is float64[3, 1]"),
            ("a=2 x=x.npy y=long.npy", "but is float64[4], where N = 3 from axis 0 of x"),
            ("a=2 x=x.npy N=5", "but is float64[3], where N = 5"),
            ("a=2 x=x.npy -D N=5", "x must be float64[5], but is float64[3]"),
            ("a=2 x=x.npy N=3 -D N=5", "N=3 contradicts -D N=5"),
            ("a=2 x=1", "x must be float64[N], but is int64"),
            ("a=x.npy x=x.npy", "a must be float64, but is float64[3]"),
            ("a=1j x=x.npy", "a must be float64, but is complex128"),
            ("a=two x=x.npy", "a=two is neither a number nor a .npy file"),
            ("x=x.npy", "argument a is missing; give a=VALUE"),
            ("a=2 y=y.npy", "argument x is missing; give x=FILE.npy"),
            ("a=2 x=x.npy z=1", "axpy has no parameter or size z; it has a, x, y, N"),
            ("a=2 x=absent.npy", "absent.npy"),
            ("--random", "no argument gives the size N"),
            ("--random N=-1", "size N cannot be negative"),
            ("--random N=1.5", "size N must be int64, but is float64"),
            ("--random -D M=1", "M"),
        ]:
            with self.subTest(arguments):
                self.refused(["run", "k.py", *arguments.split(), "--out", "out"], phrase)

    def test_an_array_that_is_read_and_written_is_an_input(self):
        for body in "x[:] = 2 * x", "x *= 2", "x[0] = x[1] + 1":
            self.write("k.py", f"def k(x: float64[4]):\n    {body}\n")
            self.refused(["run", "k.py"], "argument x is missing")

    def test_sizes_that_make_a_dimension_negative(self):
        self.write("k.py", "def k(x: float64[N], y: float64[N - 2]):\n    y[:] = x[1:-1]\n")
        self.refused(["run", "k.py", "N=1", "--random"], "k.py:1:22:", "but N - 2 is -1")

    def test_a_refused_step(self):
        self.write("s", "MapTiling(i=4)\nVectorize(q)\n")
        self.refused(["transform", "k.py", "--schedule", "s", "-o", "k.json"], "s:2:", "q")
        self.refused(["transform", "k.py", "--apply", "Fly(i)", "-o", "k.json"], "Fly")
        self.refused(["run", "k.py", *self.inputs, "--schedule", "absent"], "absent")

    def test_damaged_files(self):
        self.weir("transform", "k.py", "-o", "k.json")
        self.write("cut.json", self.read("k.json")[:200])
        self.write("wrong.json", self.read("k.json").replace("x[i]", "x[i + N]"))
        (self.folder / "cut.npy").write_bytes((self.folder / "x.npy").read_bytes()[:-5])
        self.save(half=np.ones(3, np.float16))
        self.refused(["run", "cut.json", *self.inputs], "cut.json", "error:")
        self.refused(["run", "wrong.json", *self.inputs], "out of range")
        self.refused(["run", "k.json", *self.inputs, "-D", "M=1"], "axpy has no size M; it has N")
        self.refused(["run", "k.py", "a=1", "x=cut.npy"], "cut.npy", "truncated")
        self.refused(["run", "k.py", "a=1", "x=half.npy"], "half.npy", "float16")
        self.refused(["inspect", "absent.py"], "absent.py", "No such file")

    def test_memory_that_is_not_to_be_had(self):
        self.refused(["run", "k.py", "--random", f"N={2**50}"], "cannot allocate x")
        self.write(
            "t.py",
            """
            def t(p: int64[1]):
                big = np.zeros((N, N))
                big[p[0], p[0]] = 1
                return np.sum(big)
            """,
        )
        self.refused(["run", "t.py", "--random", f"N={2**25}"], "big", str(8 * 2**50))

    def test_outputs_never_replace_inputs(self):
        self.refused(["run", "k.py", *self.inputs, "--out", "."], "would replace the input y.npy")
        self.refused(["inspect", "k.py", "-o", "./k.py"], "would replace the input k.py")

    def test_files_are_written_all_or_none(self):
        self.write("k.cpp", "kept")
        (self.folder / "k.h").mkdir()
        self.refused(["compile", "k.py", "-o", "k.cpp"], "k.h")
        self.refused(["run", "k.py", *self.inputs, "--out", "k.cpp/out"], "cannot make the folder")

    def test_what_is_not_built_in(self):
        self.refused(["compile", "k.py", "-o", "k.cpp", "--arch", "vax"], "vax")

    def test_names_and_paths_that_cannot_be_used(self):
        self.refused(["compile", "k.py", "-o", "k.cpp", "--name", "a b"], "name of a C function")
        self.refused(["compile", "k.py", "-o", "k.json", "--name", "a b"], "not an identifier")
        self.refused(["run", "k.py", *self.inputs, "--out", ""], "path is empty", status=2)

    def test_wrong_usage(self):
        for arguments, phrase in [
            ("", "give a command"),
            ("fly", "fly"),
            ("run", "FILE is required"),
            ("run k.py --fast", "--fast"),
            ("run k.py x", "expected NAME=VALUE"),
            ("run k.py a=1 a=2", "a is given twice"),
            ("run k.py -D N=big", "a size is a 64-bit integer"),
            ("run k.py --target tpu", "tpu"),
            ("launch k.py", "'launch' is unknown; give a command: run, bench"),
            ("compile k.py", "--output is required"),
            ("compile k.py -o k.txt", "end it in .json, .cpp, .cu, .hip or .so"),
            ("transform k.py", "nothing to do"),
            ("inspect k.py --format pdf", "pdf"),
        ]:
            with self.subTest(arguments):
                self.refused(arguments.split(), phrase, status=2)


if __name__ == "__main__":
    unittest.main()
