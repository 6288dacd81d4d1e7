"""What the tests of the pictures and of the page both draw."""

import shutil

from harness import ROOT, skip

EXAMPLES = ROOT / "examples"
DFT = EXAMPLES / "dft.py"

# Were any of this taken for markup, it would end its element or its string, or set the title.
MARKUP = """</script><!-- <script>document.title='ran'</script> <b>"&amp;\\N\\ ]]> 日本語"""
AWKWARD_FILE = """<img src=x onerror="document.title='ran'">&lt;\\ файл.py"""
AWKWARD = f"""\
def 変換(ω: float64[Ν], graph: float64[Ν], node: int64[Ν]):
    for индекс in map[0:Ν]:  # {MARKUP}
        graph[индекс] = (ω[индекс] < 1) & (ω[node[индекс]] > 0)
"""


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            skip(f"it needs the program {program}")


def chain(length):
    """A kernel with so many maps in one state. Each reads the one before it, and the input."""
    lines = ["def chain(A: float64[N], B: float64[N]):", "    T0 = A * 2"]
    lines += [f"    T{n} = T{n - 1} * {n}.5 + A" for n in range(1, length - 1)]
    return "\n".join([*lines, f"    B[:] = T{length - 2} + 1", ""])
