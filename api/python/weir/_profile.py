"""What `Program.profile` gives, and what `Program.tune` reports as it goes."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass
from typing import Any

from weir import _core


@dataclass(frozen=True)
class Map:
    """One outermost map, or one nest of serial loops, over a whole call."""

    name: str
    file: str
    line: int
    column: int
    runs: int
    seconds: float
    share_of_time: float
    bytes: int
    exact: bool
    operations: int
    memory: str
    peak_per_second: float
    bound: str | None
    share_of_roofline: float | None


@dataclass(frozen=True)
class Remark:
    """Why a loop is "serial" or "scalar", or where a "check" or an "atomic" remains."""

    kind: str
    file: str
    line: int
    column: int
    loop: str
    map: str
    text: str


class Profile:
    """Where the time of one call went. It prints as a table."""

    def __init__(self, profiled: _core.Profiled) -> None:
        self._profiled = profiled
        fields = json.loads(profiled.to_json())
        self.seconds: float = fields["seconds"]
        self.watched_seconds: float = fields["watched_seconds"]
        self.roofline: dict[str, Any] = fields["roofline"]
        self.maps = [Map(**each) for each in fields["maps"]]
        self.remarks = [Remark(**each) for each in fields["remarks"]]

    def to_json(self) -> str:
        """What `weir profile --format json` prints."""
        return self._profiled.to_json()

    def to_html(self) -> str:
        """The program's page, with a heat map and a roofline plot."""
        return self._profiled.to_html()

    def __repr__(self) -> str:
        return self._profiled.to_text().decode(errors="replace").rstrip()


@dataclass(frozen=True)
class Progress:
    """How far a search has come. The last two times are those of one call."""

    elapsed_seconds: float
    candidates: int
    best_seconds: float
    auto_seconds: float


class ProgressPrinter:
    """Writes a line to standard error whenever the best time changes by a hundredth."""

    def __init__(self) -> None:
        self._shown = ""

    def __call__(self, now: Progress) -> None:
        gain = f"{now.auto_seconds / now.best_seconds:.2f}" if now.best_seconds else ""
        if gain != self._shown:
            self._shown = gain
            print(
                f"{now.elapsed_seconds:.0f} s, {now.candidates} candidates:"
                f" {gain} times as fast as auto",
                file=sys.stderr,
            )
