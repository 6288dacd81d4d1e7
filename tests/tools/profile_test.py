"""`weir profile`, in each of its formats."""

import json
import os
import unittest

from harness import AXPY, GPU_TARGETS, CommandTest

QUICK = ["N=1000", "a=2", "--random", "--seconds", "0"]


class Profile(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k.py", AXPY)

    def test_the_table_is_printed_beside_a_file(self):
        table = self.weir("profile", "k.py", *QUICK, "--check", "-o", "k.json")
        self.assertRegex(table, r"\n  i +k\.py:2 +1 .* 24 kB +2 k ")
        self.assertIn("check passed", table)
        profile = json.loads(self.read("k.json"))
        [row] = profile["maps"]
        self.assertEqual((row["file"], row["line"]), ("k.py", 2))
        self.assertEqual((row["bytes"], row["operations"]), (24000, 2000))
        self.assertEqual(profile["roofline"]["memories"][-1]["name"], "memory")

    def test_json_on_a_gpu_target(self):
        text = self.weir("profile", "k.py", *QUICK, "--format", "json", "--target", GPU_TARGETS[0])
        [row] = json.loads(text)["maps"]
        self.assertEqual((row["bytes"], row["operations"], row["memory"]), (24000, 2000, "memory"))
        self.assertGreater(row["share_of_roofline"], 0)

    def test_a_page_keeps_a_file_name_as_text(self):
        name = "<b>\"é'.py"
        self.write(name, AXPY)
        self.assertIn(f"{name}:2", self.weir("profile", name, *QUICK, "-o", "k.html"))
        page = self.read("k.html")
        self.assertIn("share_of_roofline", page)
        self.assertNotIn('<b>"é', page)

    def test_threads_that_share_cores_are_noticed(self):
        self.environment["OMP_NUM_THREADS"] = str(2 * os.cpu_count())
        self.assertIn("The roofs are too low", self.weir("profile", "k.py", *QUICK))

    def test_bad_input(self):
        self.refused(["profile", "k.py", *QUICK, "-o", "k.py"], "would replace the input")
        self.refused(["profile", "k.py", *QUICK, "--target", "interp"], "compiled code")
        self.refused(["profile", "k.py", *QUICK, "--format", "svg"], "svg", status=2)
        self.refused(["profile", "k.py", *QUICK, "-o", "k.svg"], "no format svg", status=2)
        self.refused(["profile", "k.py", "N=4"], "argument a is missing")


if __name__ == "__main__":
    unittest.main()
