"""usage: seeds.py FOLDER. Writes sound files of each kind, from which the fuzzer starts."""

import ast
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import ROOT, WEIR

PARAMETERS = """x: float64[N], y: float64[N], f: float32[N], z: complex128[N], p: int32[N],
    u: uint8[N], g: float64[N], A: float64[4, N], B: float64[4, N], S: float64[4, 4],
    T: float64[2, 3, 4], K: int16[4, N], n: int64, s: float64"""


def weir(*arguments):
    """Its output, or nothing if it refuses."""
    done = subprocess.run([WEIR, *map(str, arguments)], capture_output=True, encoding="utf-8")
    return done.stdout


def programs():
    files = [*ROOT.glob("examples/*.py"), *ROOT.glob("tests/ir/kernels/*.py")]
    return [path.read_text() for path in sorted(files) if "import " not in path.read_text()]


def kernels():
    yield from programs()
    yield from ("# cuda\n" + text for text in programs())
    for path in sorted(ROOT.glob("tests/numpy/kernels/*.py")):
        functions = [f for f in ast.parse(path.read_text()).body if isinstance(f, ast.FunctionDef)]
        yield from map(ast.unparse, functions)
    for line in (ROOT / "tests/numpy/kernels/expressions.txt").read_text().splitlines():
        if line and line[0] not in "#[":
            names = {node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)}
            declared = ast.parse(f"def _({PARAMETERS}): pass").body[0].args.args
            used = ", ".join(ast.unparse(each) for each in declared if each.arg in names)
            yield f"def k({used}):\n    return {line}\n"


def with_each_program(scratch):
    for text in programs():
        (scratch / "k.py").write_text(text)
        yield text, scratch / "k.py"


def schedules(scratch):
    for text, path in with_each_program(scratch):
        for target in "cpu", "cuda":
            steps = weir("transform", path, "--schedule", "auto", "--target", target)
            yield f"# {target}\n{text}\n---\n{steps}"
        listed = weir("transform", path, "--list").splitlines()
        for step in {step.partition("(")[0]: step for step in listed}.values():
            yield f"{text}\n---\n{step}\n"


def graphs(scratch):
    for _, path in with_each_program(scratch):
        for schedule, target in ("none", "cpu"), ("auto", "cpu"), ("auto", "cuda"):
            options = "--schedule", schedule, "--target", target
            (scratch / "k.json").write_text("")
            weir("compile", path, *options, "-o", scratch / "k.json")
            yield " ".join((scratch / "k.json").read_text().split())


def arrays():
    for dtype in "?", "u1", ">i2", "<i8", "<f4", ">f8", "<c8", ">c16":
        for shape, version in ((), (1, 0)), ((2, 3), (2, 0)), ((2, 0, 1), (3, 0)):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.ones(shape, dtype).T, version)
            yield file.getvalue()


def plans(scratch):
    for shape, kind in [
        ((3, 64), "c2c"),
        ((97,), "c2c"),
        ((2, 263), "c2c"),
        ((6, 10), "r2c"),
        ((6, 9), "c2r"),
        ((4, 15), "dct2"),
        ((4096,), "dst1"),
    ]:
        np.save(scratch / "x.npy", np.ones(shape, np.float32 if len(shape) == 1 else np.float64))
        for axes in {"-1", "0,1" if len(shape) == 2 else "-1"}:
            options = "--kind", kind, f"--axes={axes}", "--export-plan", scratch / "plan"
            weir("fft", scratch / "x.npy", *options)
            yield (scratch / "plan").read_text().partition("checksum")[0]
    yield (scratch / "plan").read_text()


def write(folder):
    """Makes a subfolder for each reader."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for reader, seeds in [
            ("kernel", kernels()),
            ("schedule", schedules(scratch)),
            ("graph", graphs(scratch)),
            ("npy", arrays()),
            ("plan", plans(scratch)),
        ]:
            (folder / reader).mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(filter(None, seeds)):
                content = seed if isinstance(seed, bytes) else seed.encode()
                (folder / reader / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
