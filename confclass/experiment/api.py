"""`confclass.run`: an experiment from Python."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from confclass.errors import InputError
from confclass.experiment.config.document import Document
from confclass.experiment.execution.runner import Runner
from confclass.experiment.planning.experiment import plan_experiment
from confclass.experiment.planning.tasks import Flags


@dataclass(frozen=True)
class Results:
    """The tables that `confclass run` writes, under their files' names. None where not asked for."""

    summary: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame | None = None
    diversity: pd.DataFrame | None = None


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int = 1,
    predictions: bool = False,
) -> Results:
    """Runs a config, given as a file or as a mapping whose paths are relative to the working folder.

    With `out`, writes `out/NAME/` and can be resumed, as on the command line. Without it, writes nothing.
    Notes go to the logger `confclass`.
    """
    if jobs < 1:
        raise InputError(f"`jobs` is the number of worker processes, from 1, and cannot be {jobs}.")
    experiment = plan_experiment(Document.of(config), flags=Flags(predictions))
    runner = Runner(None if out is None else Path(out), jobs)
    runner.check([experiment])
    tables = runner.run(experiment)
    return Results(tables["summary"], tables["folds"], tables.get("predictions"), tables.get("diversity"))
