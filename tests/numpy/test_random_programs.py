"""Compares Weir with NumPy on generated programs.

WEIR_NUMPY_SEEDS=FIRST:END chooses the seeds. A failure prints its seed and its program.
"""

import os
import subprocess
import unittest

import numpy as np
from comparison import ON_CPU, ComparisonTest, python_namespace
from harness import WEIR
from random_programs import generate

SEEDS = range(*map(int, os.environ.get("WEIR_NUMPY_SEEDS", "0:72").split(":")))
# One program in this many is also optimised and compiled.
COMPILED = 12

# The refusals that the manual describes.
ALIASING = ["only the layout of", "is the same array as"]
UNIT_EXTENTS = ["do not broadcast", "does not fit the shape"]


class RandomPrograms(ComparisonTest):
    def is_refused(self, program):
        words = self.words_for(program.arguments)
        command = [WEIR, "run", "kernel.py", *words, "--target", "interp", "--schedule", "none"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300)
        excuses = ALIASING + (UNIT_EXTENTS if program.has_unit_extent else [])
        return done.returncode == 1 and any(excuse in done.stderr for excuse in excuses)

    def test_generated_programs(self):
        refused = 0
        for seed in SEEDS:
            program = generate(seed)
            self.write("kernel.py", program.source)
            if self.is_refused(program):
                refused += 1
                continue
            arrays = {
                name: f"{x.dtype}{x.shape}" for name, x in program.arguments.items() if np.ndim(x)
            }
            ways = ON_CPU if seed % COMPILED == 0 else ON_CPU[:1]
            with self.subTest(f"seed {seed}, with {arrays}:\n{program.source}"):
                kernel = python_namespace(program.source)["kernel"]
                self.check_kernel("kernel.py", kernel, program.arguments, ways=ways)
        print(f"{refused} of {len(SEEDS)} programs were refused as the manual says")
        self.assertLessEqual(refused, 2 + len(SEEDS) // 4)


if __name__ == "__main__":
    unittest.main()
