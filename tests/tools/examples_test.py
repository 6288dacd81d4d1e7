"""Every example agrees with the interpreter, under every schedule that it comes with."""

import ast
import itertools
import json
import unittest

import numpy as np
from harness import ROOT, CommandTest

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


def entries(path):
    """The functions of a file that no other calls."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    functions = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    return [f"{path}:{name}" for name in functions if name not in used]


class Examples(CommandTest):
    def check(self, entry, schedule):
        names = json.loads(self.weir("inspect", entry, "--format", "json"))["sizes"]
        sizes = [f"{name}={size}" for name, size in zip(names, itertools.cycle([19, 37, 13]))]
        summary = self.weir("run", entry, *sizes, "--schedule", schedule, "--random", "--check")
        self.assertIn("check passed", summary)

    def test_examples(self):
        self.assertTrue(EXAMPLES)
        for path in EXAMPLES:
            schedules = ["auto", "none", *path.parent.glob(f"{path.stem}.schedule")]
            for entry, schedule in itertools.product(entries(path), schedules):
                with self.subTest(entry=entry, schedule=schedule):
                    self.check(entry, schedule)

    def test_plain_ffts(self):
        x = np.random.default_rng(0).uniform(-1, 1, (256, 2)) @ [1, 1j]
        for name in ["fft_radix2", "fft_stockham"]:
            with self.subTest(name):
                self.weir("run", ROOT / f"examples/{name}.py", *self.save(X=x), "--out", "out")
                np.testing.assert_allclose(self.load("Y"), np.fft.fft(x), atol=1e-13)

    def test_split_step_turns_a_plane_wave_by_its_energy(self):
        wave = np.exp(3j * np.linspace(0, 2 * np.pi, 24, endpoint=False))
        arguments = self.save(psi=wave, V=np.full(24, 2.0))
        self.weir("run", ROOT / "examples/split_step.py", *arguments, "--out", "out")
        np.testing.assert_allclose(self.load("psi"), wave * np.exp(-0.1j * (3**2 / 2 + 2)))


if __name__ == "__main__":
    unittest.main()
