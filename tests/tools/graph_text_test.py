"""No string or name of a graph file can become code."""

import json
import unittest

import numpy as np
from harness import WEIR, CommandTest

TARGETS = ["cpu", "cuda-sim"]
TEXT = "\" ' */ /* ??/ %n %s {0} {} é \u202e \r \\\n#error\n#error \\"
# Errors show a control character as a question mark.
SHOWN = TEXT.replace("\r", "?")

PLACES = "program size array result stream index counter label let items count"
NO_NAMES = ["", "a b", 'a"', "a\\", "a\r", "a*/", "a??/", "%n", "{0}", "a\n#error", "a\u202e", "1a"]
AWKWARD_NAMES = """
    vector_size linux errno NULL EOF INFINITY offsetof stdin INT8_MAX WEIR_FENCE weir_complex64 dim3
    warpSize cudaMalloc __x _X state stream restrict _Bool weir_sim_gap_0 ω
    """


def block(*nodes, **more):
    return {"nodes": list(nodes), **more}


def state(*nodes):
    return {"kind": "state", "nodes": list(nodes)}


def store(target, value):
    return state({"kind": "tasklet", "writes": [{"target": target, "value": value}]})


def graph(text="text", **names):
    """Sums `array[P[:]]`, unless `mode` is 1 or 2. Each place for a name has one from `names`."""
    n = {place: f"the_{place}" for place in PLACES.split()} | names
    subject = "".join(f"\\x{byte:02x}" for byte in text.encode())
    element = f'{n["array"]}[checked(P[{n["index"]}], {n["size"]}, "{subject}", 1, 1)]'
    gather = {
        "kind": "map",
        "parameters": [{"index": n["index"], "begin": "0", "end": n["size"]}],
        "body": block({"kind": "push", "stream": n["stream"], "value": element}),
    }
    add = store(n["result"], f"{n['result']} + {n['items']}[{n['counter']}]")
    adds = {"kind": "for", "index": n["counter"], "begin": "0", "end": n["count"]}
    drain = {"kind": "drain", "stream": n["stream"], "items": n["items"], "count": n["count"]}
    drain["body"] = block(adds | {"body": block(add)})
    leave = {"kind": "exit", "label": n["label"]}
    work = block({"kind": "if", "condition": f"{n['let']} < 0", "then": block(leave)})
    work["nodes"].append(state(gather, drain))
    region = {"kind": "region", "label": n["label"], "body": work}
    return {
        "format": "weir-graph",
        "version": 1,
        "name": n["program"],
        "sizes": [n["size"]],
        "parameters": [
            {"name": n["array"], "type": "float64", "shape": [n["size"]]},
            {"name": "P", "type": "int64", "shape": [n["size"]]},
            {"name": "mode", "type": "int64", "shape": [], "by_value": True},
        ],
        "results": [{"name": n["result"], "type": "float64", "shape": []}],
        "requirements": [{"condition": "mode != 1", "message": f"needs {text}", "location": "1:1"}],
        "body": block(
            store(n["result"], "0.0"),
            {
                "kind": "check",
                "condition": "mode != 2",
                "message": f"not {text}",
                "location": "1:1",
            },
            {"kind": "let", "name": n["let"], "value": "mode + 1", "body": block(region)},
            locals=[{"name": n["stream"], "type": "float64", "shape": [], "storage": "stream"}],
        ),
        "source": {"name": f"file {text}", "text": f"line {text}"},
    }


class GraphText(CommandTest):
    def build(self, document):
        self.write("k.json", json.dumps(document))
        self.weir("compile", "k.json", "-o", "k.cpp")
        strict = ["-Wall", "-Wtrigraphs", "-Werror", "-fsyntax-only"]
        self.execute("c++", *strict, "-fopenmp", "-include", "k.h", "k.cpp")
        self.write("caller.c", '#include "k.h"\n')
        self.execute("cc", *strict, "-std=c99", "caller.c")

    def call(self, target, array="the_array", indices=(2, 0, 0), mode=0, status=0):
        inputs = self.save(**{array: np.array([1.0, 2.0, 40.0]), "P": np.array(indices)})
        arguments = ["run", "k.json", "--target", target, *inputs, f"mode={mode}"]
        return self.execute(WEIR, *arguments, status=status)

    def test_every_string_comes_back_as_text(self):
        self.build(graph(TEXT))
        faults = [("needs", {"mode": 1}), ("not", {"mode": 2}), ("for", {"indices": (0, 3, 0)})]
        for target in TARGETS:
            self.assertIn("= 42", self.call(target).stdout)
            for word, arguments in faults:
                error = self.call(target, status=1, **arguments).stderr
                error = error.replace(" (got 3, but the size is 3)", "")
                self.assertIn(f"file {SHOWN}:1:1: error: ", error)
                self.assertIn(f"{word} {SHOWN}", error)
                self.assertIn("line " + SHOWN.splitlines()[0], error)

    def test_what_is_no_identifier_is_refused_in_every_place(self):
        for place in PLACES.split():
            for name in NO_NAMES:
                with self.subTest(place=place, name=name):
                    self.write("k.json", json.dumps(graph(**{place: name})))
                    self.refused(["compile", "k.json", "-o", "k.cpp"], "error: ")

    def test_a_name_that_means_something_in_the_code_works_in_any_place(self):
        places, awkward = PLACES.split(), AWKWARD_NAMES.split()
        for first in range(0, len(awkward), len(places) // 2):
            names = {place: awkward[(first + i) % len(awkward)] for i, place in enumerate(places)}
            with self.subTest(**names):
                self.build(graph(**names))
                for target in TARGETS:
                    self.assertIn("= 42", self.call(target, names["array"]).stdout)


if __name__ == "__main__":
    unittest.main()
