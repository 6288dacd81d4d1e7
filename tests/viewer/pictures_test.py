"""`weir inspect --format dot|svg`, read back as Graphviz and an XML parser understand them."""

import json
import unittest
from xml.etree import ElementTree

from harness import CommandTest
from samples import AWKWARD, AWKWARD_FILE, DFT, EXAMPLES, MARKUP, require


def texts_of(picture):
    return [text.text.strip() for text in ElementTree.fromstring(picture).findall(".//{*}text")]


def label_of(item):
    return " | ".join(line.strip() for line in item.get("label", "").split("\\n"))


class Pictures(CommandTest):
    def graph(self, *arguments):
        """The visible nodes and clusters by label, and the edges as (tail, label, head, style)."""
        self.weir("inspect", *arguments, "--format", "dot", "-o", "graph.dot")
        done = self.execute("dot", "-Tdot_json", "graph.dot")
        self.assertEqual(done.stderr, "")
        graph = json.loads(done.stdout)
        objects = graph["objects"]
        edges = [
            (
                label_of(objects[e["tail"]]),
                label_of(e),
                label_of(objects[e["head"]]),
                e.get("style"),
            )
            for e in graph["edges"]
            if e.get("style") != "invis"
        ]
        return {label_of(each): each for each in objects if each.get("style") != "invis"}, edges

    def test_the_notation(self):
        nodes, edges = self.graph(DFT)
        entry, tasklet = "i = 0:N, j = 0:M, k = 0:N", "tmp[i, j, k] = F[i, k] * X[k, j]"
        self.assertEqual(
            [nodes[label]["shape"] for label in ("F", entry, tasklet, "i, j, k", "tmp", "Reduce")],
            ["ellipse", "trapezium", "octagon", "invtrapezium", "ellipse", "note"],
        )
        self.assertTrue(nodes["state 0"]["name"].startswith("cluster"))
        self.assertIn(("F", "F[0:N, 0:N] | volume: M * N * N", entry, None), edges)
        self.assertIn((entry, "F[i, k]", tasklet, None), edges)
        self.assertIn((tasklet, "tmp[i, j, k]", "i, j, k", None), edges)

    def test_a_step_turns_the_temporary_into_a_dashed_edge(self):
        self.write("fuse.schedule", "MapReduceFusion(tmp)\n")
        nodes, edges = self.graph(DFT, "--schedule", "fuse.schedule")
        self.assertNotIn("tmp", nodes)
        self.assertEqual(
            sorted(label for _, label, _, style in edges if style == "dashed"),
            ["Y[0:N, 0:M] | volume: M * N * N | WCR: sum", "Y[i, j] | WCR: sum"],
        )

    def test_streams_and_control_flow(self):
        nodes, _ = self.graph(EXAMPLES / "bfs.py")
        self.assertEqual(nodes["found"]["style"], "filled,dashed")
        self.assertTrue(nodes["while 0 < size"]["name"].startswith("cluster"))

    def test_an_index_is_shown_as_it_was_written(self):
        header = "def k(x: float64[N], at: int64[M], y: float64[M]):\n    for i in map[0:M]:\n"
        self.write("k.py", header + "        y[i] = x[at[i]] + x[0 if at[i] < 0 else at[i]]\n")
        nodes, edges = self.graph("k.py")
        self.assertIn("y[i] = x[at[i]] + x[0 if at[i] < 0 else at[i]]", nodes)
        self.assertNotIn("checked", str(edges))

    def test_work_is_ordered_where_no_data_flows(self):
        self.write(
            "k.py", "def k(q: float64[N], B: float64[N]):\n    B[:] = 10 * q\n    q[:] = 7\n"
        )
        _, edges = self.graph("k.py")
        ordered = [(tail, head) for tail, _, head, style in edges if style == "dotted"]
        self.assertIn(("B_0", "q_0 = 0:N"), ordered)

    def test_a_long_run_of_statements_is_one_tasklet(self):
        statements = "".join(f"        B[i, {n}] = A[i, {n}] * {n}.5\n" for n in range(20))
        header = "def k(A: float64[N, 20], B: float64[N, 20]):\n    for i in map[0:N]:\n"
        self.write("k.py", header + statements)
        nodes, _ = self.graph("k.py")
        (tasklet,) = (label for label, node in nodes.items() if node.get("shape") == "octagon")
        self.assertIn("20 in all", tasklet)

    def test_every_example(self):
        sizes = {"convolution": ["-D", "N=64"], "split_step": ["-D", "N=64"]}
        for path in sorted(EXAMPLES.glob("*.py")):
            with self.subTest(path.name):
                picture = self.weir("inspect", path, *sizes.get(path.stem, []), "--format", "svg")
                self.assertIn("state 0", texts_of(picture))

    def test_a_kernel_that_does_nothing(self):
        self.write("k.py", "def k():\n    pass\n")
        self.assertEqual(texts_of(self.weir("inspect", "k.py", "--format", "svg")), [])

    def test_names_stay_text(self):
        self.write(AWKWARD_FILE, AWKWARD)
        texts = texts_of(self.weir("inspect", AWKWARD_FILE, "--format", "svg"))
        self.assertLessEqual({"ω", "graph", "node", "индекс = 0:Ν"}, set(texts))
        self.assertIn("< 1", " ".join(texts))

    def test_messages_stay_text(self):
        self.write("k.py", "def k(A: float64[N]):\n    assert A[0] > 0, 'MESSAGE'\n")
        self.weir("compile", "k.py", "-o", "k.json")
        message = json.dumps(MARKUP + "\x01\uffff")[1:-1]
        self.write("k.json", self.read("k.json").replace("MESSAGE", message))
        texts = " ".join(texts_of(self.weir("inspect", "k.json", "--format", "svg")))
        for part in "</script><!--", "<b>", "&amp;", "N", "]]>", "日本語":
            self.assertIn(part, texts)

    def test_without_graphviz(self):
        self.environment["PATH"] = str(self.folder)
        self.write("kept", "as it was")
        for format in "svg", "html":
            self.refused(["inspect", DFT, "--format", format, "-o", "kept"], "apt install graphviz")
        self.assertIn("digraph", self.weir("inspect", DFT, "--format", "dot"))

    def test_a_graphviz_that_fails(self):
        self.environment["PATH"] = str(self.folder)
        self.write("dot", "#!/bin/sh\necho out of ink >&2\nexit 1\n")
        (self.folder / "dot").chmod(0o755)
        for format in "svg", "html":
            self.refused(
                ["inspect", DFT, "--format", format, "-o", "new"], "Graphviz", "out of ink"
            )


if __name__ == "__main__":
    require("dot")
    unittest.main()
