"""Follows the tutorial, and checks whatever it shows that does not depend on the machine."""

import json
import os
import re
import unittest
from xml.etree import ElementTree

from harness import ROOT, WEIR, CommandTest

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)


def labels(picture):
    return sorted(text.text for text in ElementTree.parse(picture).findall(".//{*}text"))


class Tutorial(CommandTest):
    def follow(self, commands):
        hurried = re.sub(r"--seconds \d+", "--seconds 1", commands)
        return self.execute("bash", "-euo", "pipefail", "-c", hurried).stdout

    def test_every_command_works(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        self.environment["PATH"] = f"{WEIR.parent}{os.pathsep}{os.environ['PATH']}"
        printed = "".join(self.follow(text) for language, text in BLOCKS if language == "sh")

        self.assertIn("check passed", printed)
        for drawn, shown in ("naive.svg", "dft-before.svg"), ("hand.svg", "dft-after.svg"):
            self.assertEqual(labels(self.folder / drawn), labels(ROOT / "docs" / "images" / shown))
        self.assertIn("share_of_roofline", self.read("auto.html"))
        self.assertIn("int dft(", self.read("dft.h"))
        self.assertEqual(json.loads(self.read("tuned.json"))["format"], "weir-graph")
        for remark in set(re.findall(r"^dft\.py:\d+: .*", TUTORIAL, re.MULTILINE)):
            self.assertIn(remark, printed)


if __name__ == "__main__":
    unittest.main()
