"""`weir inspect --format html`, and the page of `weir profile`, in a browser."""

import json
import unittest

from browser import BrowserTest
from samples import AWKWARD, AWKWARD_FILE, DFT, EXAMPLES, MARKUP, require
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

PRODUCT = "tmp[i, j, k] = F[i, k] * X[k, j]"
STEPS = ["MapReduceFusion(tmp)", "MapTiling(j=16)", "Vectorize(j)"]
TWO_MAPS = """\
def two(A: float64[N], B: float64[N], H: int64[8], bins: int64[N]):
    for i in map[0:N]:
        B[i] = np.exp(A[i]) + np.sin(A[i])
    for j in map[0:N]:
        H[bins[j] % 8] += 1
"""

# The labels that overlap another, or stick out of their shape.
MISPLACED_LABELS = """
    const box = (element) => element.getBoundingClientRect();
    const labels = [...document.querySelectorAll("#drawing :is(.shape, .arrow) > text")];
    const meet = (a, b) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    const sticksOut = (label) => {
      const outline = label.parentNode.querySelector(".outline");
      const { left, right } = box(outline ?? label);
      return box(label).left < left || box(label).right > right;
    };
    const overlaps = (label) =>
      labels.some((other) => other.parentNode !== label.parentNode && meet(box(label), box(other)));
    return labels.filter((label) => sticksOut(label) || overlaps(label)).map((l) => l.textContent);
"""


class Selecting(BrowserTest):
    def setUp(self):
        super().setUp()
        self.inspect(DFT)

    def test_a_node_marks_its_source_and_its_code(self):
        self.click(".tasklet", PRODUCT)
        self.assertEqual(self.texts("#source .related"), [f"        {PRODUCT}"])
        self.assertIn("F[", self.text("#code .related"))
        self.assertNotIn("Y[", self.text("#code .related"))
        self.assertTrue(self.is_in_view(self.find("#code .named"), "#code"))
        self.assertIn("dft.py:4", self.text("#details"))
        self.press(Keys.ESCAPE)
        self.assertEqual(self.texts("#source .related, #code .related, #graph .current"), [])

    def test_a_line_of_source_marks_its_node_and_its_code(self):
        self.click("#source .row", "np.sum")
        self.assertEqual(self.texts("#graph .current"), ["Reduce"])
        self.assertIn("Y[", self.text("#code .related"))
        self.assertNotIn("F[", self.text("#code .related"))

    def test_a_line_of_code_marks_its_node_and_its_source(self):
        self.click("#code .row", "for (i64 k ")
        self.assertIn("k = 0:N", self.text("#graph .map.current"))
        self.assertIn("in map[", self.text("#source .related"))

    def test_a_memlet_marks_its_container_everywhere(self):
        self.click(".arrow text", "X[k, j]")
        self.assertIn("X", self.texts("#graph .argument.related"))
        self.assertIn("X[0:N, 0:M]", self.text("#graph .arrow.related"))
        self.assertEqual(len(self.texts("#source .related")), 2)

    def test_the_steps_listed_are_those_that_apply(self):
        applicable = self.weir("transform", DFT, "--list").splitlines()
        self.assertEqual(self.texts("#next-steps code"), applicable)
        self.click(".temporary", "tmp")
        about_tmp = [step for step in applicable if "(tmp" in step]
        self.assertEqual(self.texts("#next-steps code"), about_tmp)

    def test_a_step_is_copied(self):
        self.click("#next-steps [aria-label='Copy MapReduceFusion(tmp)']")
        self.click("#search")
        self.press("v", holding=Keys.CONTROL)
        self.assertEqual(self.find("#search").get_property("value"), "MapReduceFusion(tmp)")


class Moving(BrowserTest):
    def setUp(self):
        super().setUp()
        self.inspect(DFT)

    def test_panning_and_zooming(self):
        node = self.find(".tasklet")
        start = node.rect
        self.mouse().drag_and_drop_by_offset(node, 50, -30).perform()
        self.assertAlmostEqual(node.rect["x"], start["x"] + 50, delta=1)
        self.assertAlmostEqual(node.rect["y"], start["y"] - 30, delta=1)
        self.assertEqual(self.texts("#graph .current"), [])
        self.mouse().scroll_from_origin(ScrollOrigin.from_element(node), 0, -200).perform()
        self.assertGreater(node.rect["width"], 1.2 * start["width"])
        self.click("#fit")
        self.assertEqual(node.rect, start)
        self.press("-")
        self.assertLess(node.rect["width"], start["width"])

    def test_a_column_is_widened(self):
        code = self.find("#code")
        width = code.rect["width"]
        self.mouse().drag_and_drop_by_offset(self.find("[data-side=right]"), -100, 0).perform()
        self.assertAlmostEqual(code.rect["width"], width + 100, delta=2)

    def test_scopes_collapse_and_a_selection_opens_them(self):
        self.click(".map .sign")
        self.assertEqual(self.texts("#graph .tasklet"), [])
        self.click("#source .row", PRODUCT)
        self.assertEqual(self.texts("#graph .tasklet.current"), [PRODUCT])
        self.click("#collapse")
        self.assertEqual(self.texts("#graph .tasklet"), [])
        self.mouse().double_click(self.find(".map")).perform()
        self.assertEqual(self.texts("#graph .tasklet"), [PRODUCT])

    def test_searching(self):
        self.press("c/TMP")
        self.assertEqual(self.text("#found"), "2 found")
        self.press(Keys.ENTER)
        self.assertEqual(self.texts("#graph .current"), [PRODUCT])
        self.press(Keys.ENTER)
        self.assertEqual((self.text("#found"), self.text("#graph .current")), ("2 of 2", "tmp"))
        self.press(Keys.ESCAPE)
        self.assertEqual(self.texts("#graph .found"), [])

    def test_the_keyboard_alone(self):
        def tab_to(pane):
            for _ in range(20):
                if self.browser.switch_to.active_element.get_attribute("id") == pane:
                    return
                self.press(Keys.TAB)
            self.fail(f"Tab does not reach {pane}")

        tab_to("source")
        self.press(Keys.END)
        self.assertEqual(self.texts("#graph .current"), ["Reduce"])
        tab_to("graph")
        self.press(Keys.UP, Keys.UP)
        self.assertEqual(self.texts("#graph .current"), [PRODUCT])
        self.press(Keys.LEFT, Keys.LEFT)
        self.assertEqual(self.texts("#graph .tasklet"), [])
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts("#graph .tasklet"), [PRODUCT])
        self.press("?")
        self.assertTrue(self.find("#help").is_displayed())
        self.press(Keys.ESCAPE)
        self.assertFalse(self.find("#help").is_displayed())

    def test_light_and_dark(self):
        def paper():
            return self.find("body").value_of_css_property("background-color")

        def prefer(scheme):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

        self.addCleanup(prefer, "light")
        white = "rgba(255, 255, 255, 1)"
        self.assertEqual(paper(), white)
        prefer("dark")
        self.assertNotEqual(paper(), white)
        self.click("#theme")
        self.assertEqual(paper(), white)


class Stepping(BrowserTest):
    def setUp(self):
        super().setUp()
        self.write("dft.schedule", "\n".join(STEPS))
        self.inspect(DFT, "--schedule", "dft.schedule")

    def test_each_step_shows_what_it_changed(self):
        self.assertEqual(self.texts("#schedule .row")[1:], STEPS)
        self.click("#schedule .row", "before any step")
        self.assertEqual(self.texts("#graph .temporary"), ["tmp"])
        self.click("#next")
        self.assertEqual(self.texts("#graph .temporary"), [])
        self.assertIn("WCR: sum", self.text("#graph .update"))
        self.assertIn("tmp: complex128[N, M, N]", self.text("#changes .removed"))
        self.assertNotIn("tmp", self.text("#code .row"))
        self.press("]")
        self.assertIn("j_tile", self.text("#graph .changed"))
        self.assertIn("j_tile", self.text("#code .changed"))
        self.assertEqual(self.texts("#graph .argument.changed"), [])
        self.press("[[")
        self.assertEqual(self.texts("#graph .temporary"), ["tmp"])

    def test_the_last_step_has_the_code_that_compile_writes(self):
        self.weir("compile", DFT, "--schedule", "dft.schedule", "-o", "dft.cpp")
        self.assertEqual(self.texts("#code .row"), self.read("dft.cpp").splitlines())
        self.assertFalse(self.find("#next").is_enabled())

    def test_a_node_marks_the_steps_that_name_it(self):
        self.press("[[[")
        self.click(".temporary", "tmp")
        self.assertEqual(self.texts("#schedule .related"), STEPS[:1])


class Programs(BrowserTest):
    def test_labels_are_legible(self):
        for name, *options in (
            ["bfs.py"],
            ["laplace.py"],
            ["convolution.py", "-D", "N=64", "--schedule", "auto"],
        ):
            with self.subTest(name):
                self.inspect(EXAMPLES / name, *options)
                self.press("e")
                self.assertNotEqual(self.texts("#graph .tasklet"), [])
                self.assertEqual(self.script(MISPLACED_LABELS), [])

    def test_gpu_code(self):
        self.inspect(EXAMPLES / "laplace.py", "--target", "cuda", "--arch", "sm_90")
        self.click(".tasklet")
        self.assertIn("__global__", self.text("#code .row"))
        self.assertIn("A[", self.text("#code .related"))

    def test_markup_stays_text(self):
        self.write(AWKWARD_FILE, AWKWARD)
        self.inspect(AWKWARD_FILE)
        self.click("#source .row", "graph[индекс]")
        self.assertEqual(self.browser.title, "変換 · Weir")
        self.assertEqual(self.texts("#source .row"), AWKWARD.splitlines())
        self.assertEqual(self.text("#source .comment"), f"# {MARKUP}")
        self.assertEqual(self.text("#file"), AWKWARD_FILE)
        self.assertIn(f"{AWKWARD_FILE}:3", self.text("#details"))
        self.assertIn("индекс", self.text("#next-steps"))
        self.assertEqual(self.texts("img, main b"), [])

    def test_a_source_from_windows(self):
        lines = ["# \f\u2028", *DFT.read_text().replace("    ", "\t").splitlines()]
        (self.folder / "dft.py").write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
        self.inspect("dft.py")
        self.click(".tasklet")
        self.assertEqual(self.texts("#source .row"), lines)
        self.assertEqual(self.texts("#source .related"), [f"\t\t{PRODUCT}"])

    def test_a_graph_with_no_source(self):
        self.weir("compile", DFT, "--schedule", "none", "-o", "dft.json")
        graph = json.loads(self.read("dft.json"))
        del graph["source"]
        self.write("dft.json", json.dumps(graph))
        self.inspect("dft.json")
        self.click(".tasklet")
        self.assertIn("no source", self.text("#source"))
        self.assertIn("F[", self.text("#code .related"))

    def test_code_that_is_refused(self):
        self.inspect(EXAMPLES / "convolution.py")
        self.click(".library", "Dft")
        self.assertIn("-D N=", self.text("#code"))
        self.assertIn("np.fft", self.text("#source .related"))

    def test_a_kernel_that_does_nothing(self):
        self.write("k.py", "def k():\n    pass\n")
        self.inspect("k.py")
        self.click("#graph")
        self.press(Keys.DOWN, Keys.ENTER, "ec0]")
        self.assertEqual(self.text("#size"), "0 nodes")

    def test_a_profile(self):
        self.write(AWKWARD_FILE, TWO_MAPS)
        arguments = ["N=100000", "--random", "--seconds", "0.05", "--schedule", "none"]
        self.weir("profile", AWKWARD_FILE, *arguments, "-o", "page.html")
        self.visit("page.html")
        shares = [float(text.rstrip("%")) for text in self.texts("#graph .badge")]
        self.assertEqual(len(shares), 2)
        self.assertAlmostEqual(sum(shares), 100, delta=10)
        self.assertEqual(len(self.texts("#source [data-share]")), 2)
        self.assertIn("float64", self.text("#roofline"))

        self.click("#maps tr", f"{AWKWARD_FILE}:4")
        self.assertIn("j = 0:N", self.text("#graph .current"))
        self.assertIn("H[bins[j] % 8] += 1", self.text("#source .related"))
        self.click("#roofline .dot", "i")
        self.assertIn("i = 0:N", self.text("#graph .current"))
        self.assertIn(f"{AWKWARD_FILE}:2", self.text("#maps .related"))


if __name__ == "__main__":
    require("dot", "chromium", "chromedriver")
    unittest.main()
