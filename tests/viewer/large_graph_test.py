"""A graph of 2,000 nodes opens collapsed, and responds at once. Prints what each action took."""

import statistics
import time
import unittest

from browser import BrowserTest
from samples import chain, require
from selenium.webdriver import Keys

# Far beyond what docs/performance.md has, so that a busy machine passes and a quadratic loop fails.
LONGEST_SECONDS = 3

NOTE_INPUTS = """
    for (const type of ["keydown", "pointerup"]) {
      addEventListener(type, (event) => (window.lastInput = event.timeStamp), { capture: true });
    }
"""
# From the last input, or else from the start of loading, to the end of the next frame.
SECONDS_TO_FRAME = """
    const done = arguments[0];
    requestAnimationFrame(() =>
      setTimeout(() => done((performance.now() - (window.lastInput ?? 0)) / 1000)),
    );
"""


class LargeGraph(BrowserTest):
    def measure(self, name, action):
        samples = []
        for _ in range(3):
            action()
            samples.append(self.browser.execute_async_script(SECONDS_TO_FRAME))
        print(f"{name}: {statistics.median(samples):.2f} s")
        self.assertLess(min(samples), LONGEST_SECONDS, name)

    def test_two_thousand_nodes(self):
        self.write("chain.py", chain(667))
        start = time.perf_counter()
        self.weir("inspect", "chain.py", "--format", "html", "-o", "page.html")
        megabytes = (self.folder / "page.html").stat().st_size / 1e6
        print(f"write: {time.perf_counter() - start:.1f} s, {megabytes:.1f} MB")

        self.measure("open", lambda: self.visit("page.html"))
        self.script(NOTE_INPUTS)
        self.assertGreaterEqual(int(self.text("#size").split()[0].replace(",", "")), 2000)
        self.assertEqual(self.texts("#graph .tasklet"), [])
        self.assertTrue(self.is_in_view(self.find("#graph .map", "T0_0"), "#graph"))

        self.measure("select", lambda: self.click("#source .row", "T9 = "))
        self.click("#graph .map.current")
        self.measure("open or close a map", lambda: self.press(Keys.ENTER))
        self.measure("zoom", lambda: self.press("-"))
        self.measure("expand all", lambda: self.press("e"))
        self.assertIn(len(self.texts("#graph .tasklet")), range(1, 100))  # those near the view
        self.measure("show all of it, expanded", lambda: self.press("e0"))
        self.assertEqual(len(self.texts("#graph .tasklet")), 667)
        self.measure("collapse all", lambda: self.press("c"))

        self.press("/")
        keys = iter("T50")
        self.measure("search, for each key", lambda: self.press(next(keys)))
        self.measure("go to a match", lambda: self.press(Keys.ENTER))
        self.assertIn("T50", self.text("#graph .current"))
        self.assertTrue(self.is_in_view(self.find("#graph .current"), "#graph"))


if __name__ == "__main__":
    require("dot", "chromium", "chromedriver")
    unittest.main()
