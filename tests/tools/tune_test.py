"""`weir tune`: what it writes, and what it does on Ctrl-C and with candidates that go wrong."""

import re
import shlex
import signal
import subprocess
import time
import unittest

from harness import AXPY, WEIR, CommandTest, find_tool

ROWS = """
    def rows(A: float64[N, M], B: float64[N, M]):
        for i, j in map[0:N, 0:M]:
            B[i, j] = A[i, j] + 0.125
    """
CALL = ["k.py", "N=40", "M=50", "--random"]

# Stands in for the compiler. It lets the baseline and the search's start pass, and passes the
# text of each later candidate through a command.
SABOTEUR = """
    for word; do case $word in *.cpp) source=$word ;; esac; done
    if grep -q 'the call was stopped' "$source"; then
        echo >> candidates
        [ "$(wc -l < candidates)" -eq 1 ] || {command} "$source"
    fi
    exec {compiler} "$@"
    """


class Tune(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.py", ROWS)

    def interrupted(self, is_time, status=0):
        """Tunes with all the time in the world, and presses Ctrl-C when it is time."""
        with subprocess.Popen(
            [WEIR, "tune", *CALL, "--seconds", "3600", "-o", "k.schedule"],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as search:
            while search.poll() is None and not is_time(search):
                time.sleep(0.02)
            search.send_signal(signal.SIGINT)
            report, errors = search.communicate(timeout=300)
        self.assertEqual(search.returncode, status, report + errors)
        self.assertIn("until interrupted", report)
        return report, errors

    def sabotaged(self, command, status=0):
        """On one thread a round has three candidates, so the fifth build follows their verdicts."""
        compiler = shlex.quote(find_tool("system compiler"))
        self.write("cxx", SABOTEUR.format(command=command, compiler=compiler))
        self.write("candidates", "")
        self.environment.update(
            CXX="sh cxx",
            WEIR_JIT="0",
            OMP_NUM_THREADS="1",
            WEIR_CACHE_DIR=str(self.folder / "cache"),
        )
        outcome = self.interrupted(lambda _: len(self.read("candidates")) >= 5, status)
        self.assertIn("nothing beat auto", outcome[0])
        self.assert_replays()
        return outcome

    def assert_replays(self):
        self.environment.pop("CXX", None)
        self.assertIn(
            "check passed", self.weir("run", *CALL, "--schedule", "k.schedule", "--check")
        )

    def test_writes_a_schedule_that_replays(self):
        done = self.execute(WEIR, "tune", *CALL, "--seconds", 1.5, "-o", "k.schedule")
        self.assertRegex(done.stdout, r"tuned rows on cpu, with M = 50, N = 40 .*\n  \d+ candidate")
        self.assertRegex(done.stderr, r"s: \d+ tried; the best takes")
        self.assertTrue(self.read("k.schedule").startswith("# rows on cpu"))
        self.assert_replays()

    def test_without_a_file_standard_output_is_just_the_schedule(self):
        done = self.execute(WEIR, "tune", *CALL, "--seconds", 0)
        self.assertIn("0 candidates", done.stderr)
        self.write("k.schedule", done.stdout)
        self.assert_replays()

    def test_ctrl_c_keeps_the_best_so_far(self):
        self.interrupted(lambda search: search.stderr.readline())
        self.assert_replays()

    def test_candidates_that_do_not_compile_are_counted(self):
        report, _ = self.sabotaged("sed -i '1i #error'")
        self.assertRegex(report, r"[3-9] failed to compile, 0 too slow, 0 unverified, 0 wrong")

    def test_candidates_that_run_too_long_are_stopped_and_counted(self):
        wait = r"s/\*(const volatile bool\*)0x[0-9a-f]*/[]{ while (!&); return true; }()/"
        report, _ = self.sabotaged(f"sed -i '{wait}'")
        self.assertRegex(report, r"0 failed to compile, [1-9] too slow, 0 unverified, 0 wrong")

    def test_a_wrong_result_is_a_bug_in_weir_and_comes_with_its_schedule(self):
        report, errors = self.sabotaged("sed -i 's/0[.]125/0.25/g'", status=70)
        self.assertRegex(report, r"[1-9] wrong")
        self.assertIn("bug in Weir", errors)
        self.assertRegex(errors, r"B\[\d+, \d+\] is .*, but Auto\(\) gives")
        self.write("wrong.schedule", re.findall(r"The steps were:\n((?:.+\n)*)", errors)[0])
        self.weir("transform", "k.py", "--schedule", "wrong.schedule")

    def test_bad_input_is_refused_before_the_search(self):
        tune = ["tune", *CALL, "--seconds", 3600]
        self.refused([*tune, "-o", "k.py"], "k.py")
        self.refused([*tune, "-o", "missing/k.schedule"], "missing/k.schedule")
        self.refused([*tune, "-o", "."], "directory")
        self.refused([*tune, "--target", "interp"], "nothing to tune")
        self.write("bad.schedule", "Vectorize(nothing)")
        self.refused([*tune, "--schedule", "bad.schedule"], "is refused")
        self.refused(["tune", *CALL, "--seconds", -1], "--seconds", status=2)
        self.write("k.py", AXPY.replace("y[i] =", "y[i + 1] ="))
        self.refused(["tune", "k.py", "N=9", "--random"], "error")


if __name__ == "__main__":
    unittest.main()
