"""Where contenders keep their compiled code, and the record of each peer's first call."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from contenders import Contender, source_of
from trial import Trial

# A measurement, or the text of a `Failure`.
Figure = float | str


@dataclass(frozen=True)
class Workspace:
    cache: Path
    scratch: Path  # lasts for one run
    cold: bool
    patience: float  # seconds to wait for one call

    def folder(self, contender: Contender, trial: Trial) -> Path:
        """It is empty unless it holds the record of a first call."""
        if contender.cached:
            folder = (
                self.cache / f"{trial.program.name}-{contender.package}-{key(contender, trial)}"
            )
            if folder.exists() and (self.cold or recall_first_call(folder) is None):
                shutil.rmtree(folder)
        else:
            folder = self.scratch / f"{trial.program.name}-{contender.package}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def key(contender: Contender, trial: Trial) -> str:
    types = [(np.shape(a), np.asarray(a).dtype.name) for a in trial.arguments]
    versions = version(contender.package), version("numpy")
    text = repr((contender.name, versions, source_of(trial.program.function), types))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def record_first_call(folder: Path, figure: Figure) -> None:
    (folder / "first-call.json").write_text(json.dumps(figure))


def recall_first_call(folder: Path) -> Figure | None:
    path = folder / "first-call.json"
    figure: Figure | None = json.loads(path.read_text()) if path.exists() else None
    return figure
