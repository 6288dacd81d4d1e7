"""Every example agrees with the interpreter, under every schedule that it comes with."""

import ast
import itertools
import json
import unittest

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


if __name__ == "__main__":
    unittest.main()
