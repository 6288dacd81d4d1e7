"""Input past a limit is refused by name, and a failing machine loses nothing. All under 2 GB."""

import os
import signal
import subprocess
import unittest

import numpy as np
from harness import AXPY, WEIR, CommandTest

MIB = 1 << 20
HEAD = "def f(x: float64[N], n: int64):\n"
OPERATIONS = "limit of 200000 operations"
NESTING = "nesting exceeds the limit of 200"
GRAPH = """{"format": "weir-graph", "version": 1, "name": "f", "parameters":
    [{"name": "x", "type": "float64", "shape": ["4"]}], "body": {"nodes": [%s]}}"""
TASKLET = '{"kind": "tasklet", "writes": [{"target": "x[0]", "value": "%s"}]}'


def filling(unit, mib):
    return unit * ((mib * MIB - 1000) // len(unit))


class Limits(CommandTest):
    limits = "ulimit -v 2000000"

    def execute(self, *command, status=0):
        return super().execute(
            "bash", "-c", f'{self.limits}; exec "$@"', "-", *command, status=status
        )

    def past(self, name, text, phrase, *options):
        with self.subTest(text[:70]):
            (self.folder / name).write_text(text)
            self.refused(["compile", *(options or [name]), "-o", "k.cpp"], phrase)

    def test_kernels(self):
        calls = "".join(f"def g{i}(x):\n    g{i + 1}(x)\n    g{i + 1}(x)\n" for i in range(40))
        for text, phrase in [
            (HEAD + " pass #" + "a" * 4 * MIB, "limit of 4 MiB"),
            (HEAD + " x[0] += 1\n" * 200_001, OPERATIONS),
            (HEAD + f" x[:] = np.array([{filling('1,', 4)}])", OPERATIONS),
            (HEAD + " t = [0] * 10**10", OPERATIONS),
            (HEAD + " g0(x)\n" + calls + "def g40(x): x[0] += 1", OPERATIONS),
            (HEAD + " x[0] = " + "(" * 201 + "1" + ")" * 201, NESTING),
            (HEAD + " x[0] = " + "-" * 100_000 + "1", NESTING),
            (HEAD + " x[0] = x" + ".T" * 100_000, NESTING),
            (
                HEAD + "".join(" " * i + "if n:\n" for i in range(1, 202)) + " " * 202 + "pass",
                NESTING,
            ),
            (HEAD + f" t = x[{'None, ' * 32}]", "rank of 33 exceeds the limit of 32"),
            (f"def f(x: float64[{'1, ' * 33}]): pass", "rank of 33 exceeds the limit of 32"),
        ]:
            self.past("k.py", text, phrase)

    def test_schedules(self):
        self.write("k.py", AXPY)
        for text, phrase in [
            ("#" + "a" * 4 * MIB + "\nVectorize(i)", "limit of 4 MiB"),
            ("Unroll(i, by=1000000000)", OPERATIONS),
            ("MapTiling(i=2)\n" * 2000, "tiled 32 times, which is the limit"),
        ]:
            self.past("steps", text, phrase, "k.py", "--schedule", "steps")

    def test_graphs(self):
        wide = TASKLET % ("x[1]" + "+x[1]" * 200 + " * 2.0")
        for text, phrase in [
            ("{" + " " * 64 * MIB + "}", "limit of 64 MiB"),
            ('{"a": ' + "[" * MIB, NESTING),
            (GRAPH % (filling('{"":{}},', 64) + "{}"), "limit of 5000000 JSON values"),
            (GRAPH % (TASKLET % (filling("x[1] + ", 64) + "x[1]")), "limit of 4 MiB"),
            (GRAPH % (filling(wide + ",", 64) + wide), OPERATIONS),
        ]:
            self.past("k.json", text, phrase)

    def test_a_kernel_runs_within_the_cap(self):
        self.write("k.py", AXPY)
        self.environment |= {"WEIR_CACHE_DIR": "cache", "OMP_NUM_THREADS": "2"}
        self.assertIn("check passed", self.weir("run", "k.py", "N=9", "--random", "--check"))
        self.refused(["run", "k.py", f"N={2**28}", "--random"], "cannot allocate x")

    def test_a_disk_that_fills(self):
        self.write("k.py", "def k(x: float64[N]):\n    return x[:2] + 1, x * 2\n")
        inputs = self.save(x=np.ones(100_000))
        self.weir("run", "k.py", *inputs, "--out", "out")
        inputs = self.save(x=np.zeros(100_000))
        self.limits += "; ulimit -f 100"
        self.refused(["run", "k.py", *inputs, "--out", "out"], "cannot write", "return_1.npy")
        self.refused(["run", "k.py", *inputs, "--out", "new/out"], "cannot write", "return_1.npy")

    def test_a_kill_in_mid_write(self):
        """The second output is a pipe, at which the command waits with the first one pending."""
        self.write("k.py", "def k(x: float64[N]):\n    return x + 1, x * 2\n")
        inputs = self.save(x=np.ones(100_000))
        (self.folder / "out").mkdir()
        self.write("out/return_0.npy", "kept")
        os.mkfifo(self.folder / "out/return_1.npy")
        before = self.contents()
        command = [WEIR, "run", "k.py", *inputs, "--out", "out"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment) as process:
            with open(self.folder / "out/return_1.npy", "rb") as pipe:
                pipe.read(1)
                process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
        self.assertEqual(self.contents(), before)

    def test_a_cache_that_cannot_be_used(self):
        self.write("k.py", AXPY)
        for folder in "missing/parents/too", "k.py/cache", "/proc/self":
            self.environment["WEIR_CACHE_DIR"] = folder
            self.assertIn("check passed", self.weir("run", "k.py", "N=9", "--random", "--check"))
        self.environment |= {"WEIR_CACHE_DIR": "none", "WEIR_CACHE_MIB": "0"}
        self.weir("run", "k.py", "N=9", "--random")
        self.assertEqual(list((self.folder / "none").iterdir()), [])

    def test_a_header_of_the_users_own_is_kept(self):
        self.write("k.py", AXPY)
        self.write("solver.h", "void solve(void);\n")
        self.refused(["compile", "k.py", "-o", "solver.cpp"], "solver.h, which Weir did not write")
        for size in 3, 4:
            self.weir("compile", "k.py", "-D", f"N={size}", "-o", "k.cpp")


if __name__ == "__main__":
    unittest.main()
