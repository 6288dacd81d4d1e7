"""What the command writes follows docs/graph.schema.json, and its dataflow is a sound graph.

Usage: schema_test.py WEIR
"""

import json
import subprocess
import sys
import unittest
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs/graph.schema.json").read_text())
KERNEL = ROOT / "tests/ir/kernels/every_node.py"
WEIR = sys.argv.pop(1)


def inspect(schedule):
    command = [WEIR, "inspect", KERNEL, "--format", "json", "--schedule", schedule]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def objects(value):
    """Every JSON object at any depth, but for those in the derived dataflow."""
    if isinstance(value, dict):
        yield value
        value = [member for key, member in value.items() if key != "dataflow"]
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


class SchemaTest(unittest.TestCase):
    graphs = (inspect("none"), inspect("auto"))
    validator = jsonschema.Draft202012Validator(SCHEMA)

    def test_output_is_valid(self):
        self.validator.check_schema(SCHEMA)
        for graph in self.graphs:
            self.validator.validate(graph)

    def test_the_kernel_has_every_kind_of_node(self):
        kinds = {each["kind"] for each in objects(self.graphs[0]) if "kind" in each}
        self.assertEqual(kinds, set(SCHEMA["$defs"]["node"]["properties"]["kind"]["enum"]))

    def test_damage_is_invalid(self):
        text = json.dumps(self.graphs[0])
        for old, new in [('"wcr": "l', '"wrc": "l'), ('"tasklet"', '"task"'), ('"int32"', "32")]:
            self.assertFalse(self.validator.is_valid(json.loads(text.replace(old, new))), new)

    def test_edges_run_forwards_between_connectors(self):
        states = [each for each in objects(list(self.graphs)) if each.get("kind") == "state"]
        for state in states:
            nodes = state["dataflow"]["nodes"]
            for edge in state["dataflow"]["edges"]:
                self.assertLess(edge["source"], edge["target"])
                for end, side in [("source", "out_connectors"), ("target", "in_connectors")]:
                    node = nodes[edge[end]]
                    if edge["container"] and node["kind"] == "access":
                        self.assertEqual(node["label"], edge["container"])
                    elif edge["container"]:
                        self.assertIn(edge[end + "_connector"], node[side])


unittest.main()
