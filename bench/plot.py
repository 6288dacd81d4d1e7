"""usage: plot.py REPORT.md... Draws the speed ratios in each report's tables, as REPORT.svg."""

import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

Row = list[str]


@dataclass(frozen=True)
class Point:
    case: str
    series: str
    ratio: float
    misses: bool


def tables(report: str) -> Iterator[list[Row]]:
    for is_table, lines in itertools.groupby(report.splitlines(), lambda line: line[:1] == "|"):
        if is_table:
            yield [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def series_of(heading: Row) -> dict[int, str]:
    """The columns in which more is better for Weir. A bare "Ratio" is named for Weir's column."""
    found = {}
    for column, title in enumerate(heading):
        if title.startswith("×") or title in ("Ratio", "Mean"):
            ours = [each for each in heading[:column] if each.startswith("Weir,")]
            found[column] = ours[-1] if ours else title
    return found


def points_of(table: list[Row]) -> Iterator[Point]:
    heading, _, *rows = table
    for row in rows:
        case = ", ".join(itertools.takewhile(re.compile(r"[^\d–]|\d+\D.*[a-z]").match, row))
        is_ceiling = any("≤" in cell for cell in row)
        for column, series in series_of(heading).items():
            figure = re.match(r"[\d.]+", row[column])
            if figure and not is_ceiling:
                misses = "under" in row[column] or row[-1].startswith("MISSED")
                yield Point(case or row[0], series, float(figure[0]), misses)


def draw(axes: Any, title: str, points: list[Point]) -> None:
    cases = list(dict.fromkeys(point.case for point in points))
    for number, series in enumerate(dict.fromkeys(point.series for point in points)):
        own = [point for point in points if point.series == series]
        colour = f"C{number}"
        axes.scatter(
            [point.ratio for point in own],
            [cases.index(point.case) for point in own],
            facecolors=["none" if point.misses else colour for point in own],
            edgecolors=colour,
        )
        axes.plot([], "o", color=colour, label=series)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", ylim=(len(cases) - 0.4, -0.6))
    axes.set_yticks(range(len(cases)), cases, fontsize=8)
    axes.set_title(title, loc="left", fontsize=10)
    axes.xaxis.set_major_locator(LogLocator(2, (1, 1.5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def plot(report: Path) -> None:
    panels = [(table[0][0], list(points_of(table))) for table in tables(report.read_text())]
    panels = [(title, points) for title, points in panels if points]
    if not panels:
        return
    inches = [0.8 + 0.18 * len({point.case for point in points}) for _, points in panels]
    figure = Figure((10, sum(inches) + 0.4), layout="constrained")
    figure.supxlabel("Times as fast as the peer. A hollow mark misses its target.", fontsize=9)
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=inches)
    for axes, (title, points) in zip(grid[:, 0], panels, strict=True):
        draw(axes, title, points)
    figure.savefig(report.with_suffix(".svg"))
    print(report.with_suffix(".svg"))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        plot(Path(argument))
