"""What each subcommand does with good input."""

import json
import subprocess
import unittest

import numpy as np
from harness import AXPY, ROOT, WEIR, CommandTest
from numpy.testing import assert_allclose, assert_array_equal


class Run(CommandTest):
    def test_writes_only_what_the_kernel_wrote(self):
        self.write("k.py", AXPY)
        inputs = self.save(x=np.array([1.0, 2, 3]), y=np.array([10.0, 20, 30]))
        before = self.contents()
        for target in "cpu", "interp":
            summary = self.weir("run", "k.py", "a=2", *inputs, "--out", "out", "--target", target)
            self.assertIn("y: float64[3] = [12, 24, 36]", summary)
            assert_array_equal(self.load("y"), [12, 24, 36])
        self.assertEqual([path.name for path in (self.folder / "out").iterdir()], ["y.npy"])
        self.assertLessEqual(before.items(), self.contents().items())

    def test_an_array_that_is_stored_before_it_is_read_may_be_left_out(self):
        inputs = self.save(x=np.array([[1.0, 2], [3, 4]]))
        for body in (
            "weir.reduce(lambda a, b: a * b, x, y, axis=1)",
            "y[:] = np.prod(x, axis=1)",
            "for i in range(2): y[i] = x[i, 0]; y[i] *= x[i, 1]",
        ):
            self.write("k.py", f"def k(x: float64[2, 2], y: float64[2]):\n    {body}\n")
            self.assertIn("y: float64[2] = [2, 12]", self.weir("run", "k.py", *inputs))

    def test_defaults(self):
        self.write("k.py", "def k(a: float32 = 2, n: int = -3, b=0.5):\n    return a * n + b\n")
        self.assertIn("return: float32 = -5.5", self.weir("run", "k.py", "--random"))
        self.assertIn("return: float32 = 2.5", self.weir("run", "k.py", "n=1"))

    def test_results_and_entries(self):
        self.write(
            "k.py",
            """
            def one(x: int32[N]):
                return x[::-1] * 2

            def two(x: int32[N]):
                return np.max(x), x / 2
            """,
        )
        inputs = self.save(x=np.array([1, 5, 2], np.int32))
        self.weir("run", "k.py:one", *inputs, "--out", "out")
        self.weir("run", "k.py:two", *inputs, "--out", "out")
        assert_array_equal(self.load("return"), [4, 10, 2])
        self.assertEqual((self.load("return_0").shape, self.load("return_0")), ((), 5))
        assert_array_equal(self.load("return_1"), [0.5, 2.5, 1])

    def test_scalars_of_every_kind(self):
        self.write(
            "k.py",
            """
            def k(z: complex64, b: bool, u: uint64, f: float32):
                return z, b, u, f
            """,
        )
        summary = self.weir("run", "k.py", "z=-1.5+2e1j", "b=True", f"u={2**64 - 1}", "f=0.1")
        for line in "complex64 = -1.5+20j", "bool = True", f"= {2**64 - 1}", "float32 = 0.1\n":
            self.assertIn(line, summary)

    def test_outputs_may_be_left_out(self):
        self.write(
            "k.py",
            """
            def k(b: int64[N], h: int64[M], twice: int64[M], total: int64[1]):
                for i in map[0:N]:
                    h[b[i]] += 1
                twice[:] = 1
                twice[:] = twice * 2
                for i in range(N):
                    total[0] = total[0] + b[i]
            """,
        )
        self.weir("run", "k.py", *self.save(b=np.array([0, 2, 2])), "M=4", "--out", "out")
        assert_array_equal(self.load("h"), [1, 0, 2, 0])
        assert_array_equal(self.load("twice"), [2, 2, 2, 2])
        assert_array_equal(self.load("total"), [4])

    def test_an_output_may_be_left_out_of_a_scheduled_graph(self):
        self.write(
            "k.py",
            """
            def k(A: float64[N, K], B: float64[K, M], C: float64[N, M]):
                for i, j, k in map[0:N, 0:M, 0:K]:
                    C[i, j] += A[i, k] * B[k, j]
            """,
        )
        a, b = np.arange(35.0).reshape(5, 7), np.arange(21.0).reshape(7, 3)
        matmul = ROOT / "examples/matmul.py"
        for source in ["k.py"], [matmul, "--schedule", matmul.with_suffix(".schedule")]:
            self.weir("compile", *source, "-o", "k.json")
            self.weir("run", "k.json", *self.save(A=a, B=b), "--out", "out")
            assert_array_equal(self.load("C"), a @ b)

    def test_planar_and_split(self):
        self.write(
            "k.py",
            """
            def k(X: weir.planar(complex128[N]), Y: weir.split(complex128[N])):
                Y[:] = X * 1j
            """,
        )
        self.weir(
            "run", "k.py", *self.save(X=np.array([[1.0, 2], [3, 4]])), "--out", "out", "--check"
        )
        assert_array_equal(self.load("Y_re"), [-3, -4])
        assert_array_equal(self.load("Y_im"), [1, 2])

    def test_unannotated_parameters_take_their_arguments_types(self):
        self.write("k.py", "def scale(a, x):\n    return a * x\n")
        x = np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3))
        self.weir("run", "k.py", "a=0.5", *self.save(x=x), "--out", "out")
        self.assertEqual(self.load("return").dtype, np.float32)
        assert_array_equal(self.load("return"), x / 2)
        self.weir("run", "k.py", *self.save(a=np.float64(0.5), x=x), "--out", "out")
        self.assertEqual(self.load("return").dtype, np.float64)

    def test_random_inputs_are_seeded_and_serve_as_indices(self):
        self.write(
            "k.py",
            """
            def k(p: int32[N], x: float32[N], y: float32[N], n: int64):
                for i in map[0:N]:
                    y[p[i]] = np.log(x[i]) * n
            """,
        )
        arguments = "run", "k.py", "-D", "N=500", "--random", "--check", "--out", "out"
        summary = self.weir(*arguments)
        self.assertIn("check passed", summary)
        self.assertTrue(np.all(self.load("y") < 0))
        self.assertEqual(self.weir(*arguments), summary)

    def test_bench(self):
        self.write("k.py", AXPY)
        report = self.weir("bench", "k.py", "N=1000", "--random", "--check", "--seconds", "0.02")
        self.assertRegex(report, r"[\d.]+ [num]s per call")
        self.assertIn("GFLOP/s", report)
        self.assertIn("check passed", report)


class Graphs(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.py", AXPY)

    def test_listed_steps_apply(self):
        steps = self.weir("transform", "k.py", "--list").splitlines()
        self.assertGreater(len(steps), 1)
        for step in steps:
            self.assertEqual(self.weir("transform", "k.py", "--apply", step), step + "\n")

    def test_steps_apply_in_the_order_given(self):
        self.write("s", "MapTiling(i=8)  # first\n")
        options = "--schedule", "s", "--apply", "MapTiling(i_tile=2)", "--apply", "Vectorize(i)"
        printed = self.weir("transform", "k.py", *options, "-o", "k.json")
        self.assertEqual(printed, "MapTiling(i=8)\nMapTiling(i_tile=2)\nVectorize(i)\n")
        self.assertIn("i_tile_tile", self.weir("inspect", "k.json"))
        self.assertIn("check passed", self.weir("run", "k.json", "-DN=37", "--random", "--check"))

    def test_the_automatic_schedule_replays_to_the_same_code(self):
        self.write("s", self.weir("transform", "k.py", "--apply", "Auto()", "-o", "k.json"))
        self.assertIn("Vectorize", self.read("s"))
        self.weir("compile", "k.py", "-o", "k.cpp")
        automatic = self.read("k.cpp")
        for source in ["k.py", "--schedule", "s"], ["k.json"]:
            self.weir("compile", *source, "-o", "k.cpp")
            self.assertEqual(self.read("k.cpp"), automatic)

    def test_inspected_json_loads_as_the_plain_graph(self):
        self.weir("inspect", "k.py", "--format", "json", "-o", "inspected.json")
        self.assertEqual(json.loads(self.read("inspected.json"))["format"], "weir-graph")
        self.weir("transform", "k.py", "-o", "plain.json")
        self.weir("transform", "inspected.json", "-o", "inspected.json")
        self.assertEqual(self.read("inspected.json"), self.read("plain.json"))


class Cache(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["WEIR_CACHE_DIR"] = str(self.folder / "cache")

    def result(self, constant=2, callee="x + C"):
        self.write(
            "k.py", f"C = {constant}\ndef f(x): return {callee}\ndef k(x: int64): return f(x)"
        )
        return int(self.weir("run", "k.py", "x=10").split("=")[-1])

    def test_an_edit_gives_the_new_result(self):
        self.assertEqual([self.result(), self.result()], [12, 12])
        self.assertIn("1 entry", self.weir("cache"))
        self.assertEqual([self.result(constant=3), self.result(callee="x * C")], [13, 20])
        self.assertIn("removed 3 entries", self.weir("cache", "clear"))
        self.assertIn("removed 0 entries", self.weir("cache", "--clear"))

    def test_a_damaged_entry_is_a_miss(self):
        self.result()
        for damage in lambda data: data[: len(data) // 2], lambda data: data[::-1]:
            [entry] = [path for path in (self.folder / "cache").rglob("*") if path.is_file()]
            entry.write_bytes(damage(entry.read_bytes()))
            self.assertEqual(self.result(), 12)

    def test_errors_name_the_file_that_was_run(self):
        for name in "first.py", "second.py":
            self.write(name, "def k(x: float64[N], i: int64[1]):\n    return x[i[0]]\n")
            inputs = self.save(x=np.zeros(2), i=np.array([2]))
            self.assertIn(f"{name}:2:", self.execute(WEIR, "run", name, *inputs, status=1).stderr)

    def test_cold_processes_at_once(self):
        self.write("k.py", AXPY)
        command = [WEIR, "run", "k.py", "a=2", *self.save(x=np.ones(3))]
        runs = [
            subprocess.Popen(
                [*command, "--out", f"out/{i}"],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.DEVNULL,
            )
            for i in range(8)
        ]
        self.assertEqual([run.wait() for run in runs], [0] * 8)
        for i in range(8):
            assert_allclose(self.load(f"{i}/y"), [2, 2, 2])


class About(CommandTest):
    def test_help_version_and_info(self):
        self.assertIn("transform", self.weir("--help"))
        self.assertIn("--random", self.weir("run", "--help"))
        self.assertRegex(self.weir("--version"), r"^weir \d+\.\d+\.\d+\n$")
        self.assertRegex(self.weir("info"), r"cpu +available(.|\n)*cuda-sim +available")


if __name__ == "__main__":
    unittest.main()
