"""Most of the fuzzer's seeds get through their readers, and what it once found is no bug now."""

import unittest
from pathlib import Path

import seeds
from harness import BUILD, CommandTest

FOUND = Path(__file__).with_name("found")


class Seeds(CommandTest):
    def refusals(self, reader, files):
        self.environment["WEIR_FUZZ_READER"] = reader
        return self.execute(BUILD / "bin/weir_fuzz", *files).stdout.splitlines()

    def test_seeds_are_sound(self):
        seeds.write(self.folder)
        for folder in self.folder.iterdir():
            with self.subTest(folder.name):
                files = sorted(folder.iterdir())[::3]
                self.assertLess(len(self.refusals(folder.name, files)), len(files) / 2)

    def test_what_was_found(self):
        for path in FOUND.glob("*/*"):
            with self.subTest(path.name):
                self.refusals(path.parent.name, [path])


if __name__ == "__main__":
    unittest.main()
