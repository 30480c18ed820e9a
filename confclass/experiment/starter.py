"""The configs that `init` writes."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from confclass.datasets.bundled import BUNDLED
from confclass.datasets.dataset import Dataset
from confclass.datasets.loading import load
from confclass.datasets.spec import DatasetSpec
from confclass.errors import InputError
from confclass.experiment.config.checked import SLOTS
from confclass.experiment.planning.planned_dataset import announce
from confclass.pipeline.defaults import RECOMMENDED
from confclass.resources import CONFIGS

PAPERS = ["pima.yaml", "balance.yaml", "kde-bagging.yaml", "published.csv"]

_TEMPLATE = """\
# confclass run {config}               estimates the error
# confclass predict {config} NEW_FILE  classifies new rows
{dataset}
  # drop: [COLUMN]         # columns to leave out
  # categorical: [COLUMN]  # columns whose numbers are codes

# The recommended setting. `confclass list` shows the other methods, and a list of them is a comparison.
{methods}

# baselines: [logistic, random_forest]  # classifiers to run alone, on the same folds

# More repeats give a steadier estimate. `groups: COLUMN` keeps a person's or a site's rows in one fold.
cv: {{folds: {folds}, repeats: 1}}
seed: 0
"""


def write_papers(folder: Path) -> list[str]:
    """Copies the papers' configs that are not there yet. Returns what it did, and what to do next."""
    lines = []
    for name in PAPERS:
        written = _create(folder / name, (CONFIGS / name).read_bytes())
        lines.append(f"Wrote {folder / name}" if written else f"Kept {folder / name}, which is already there")
    return [*lines, f"Next: confclass run {folder / PAPERS[0]}"]


def write_starter(folder: Path, data: Path, options: dict[str, Any]) -> list[str]:
    """Writes a config for a data file. `options` are keys of the dataset mapping."""
    is_bundled = str(data) in BUNDLED and not data.exists()
    options = {"bundled" if is_bundled else "path": str(data), "target": None} | options
    spec = DatasetSpec.parse(options)
    dataset = load(spec, Path())
    announce(dataset)

    stem = re.sub(r"[/\\:\x00-\x1f]", "-", spec.name).lstrip(".") or "data"
    path = folder / f"{stem}.yaml"
    where = {key: _seen_from(folder, Path(file)) for key in ("path", "test") if (file := getattr(spec, key))}
    mapping = options | where | {"target": str(dataset.target.name)}
    config = shlex.quote(path.as_posix())
    text = _TEMPLATE.format(
        config=config if config.isprintable() else "CONFIG",
        dataset="dataset:\n" + "\n".join(f"  {key}: {_flow(value)}" for key, value in mapping.items()),
        methods="\n".join(_slot(slot, RECOMMENDED[slot]) for slot in SLOTS),
        folds=_folds(dataset),
    )
    if not _create(path, text.encode()):
        raise InputError(f"{path} is already there, and is left as it is. Remove or rename it for a new one.")
    return [f"Wrote {path}", f"Next: confclass run {config}"]


def _create(path: Path, content: bytes) -> bool:
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return True


def _seen_from(folder: Path, file: Path) -> str:
    """Relative to the config where it can be, so that the two can move together."""
    file = file.expanduser()
    if file.is_absolute() and not file.is_relative_to(Path.cwd()):
        return file.as_posix()
    return Path(os.path.relpath(file, folder.resolve())).as_posix()


def _folds(dataset: Dataset) -> int:
    return int(np.clip(np.bincount(dataset.labels).max(), 2, 10))


def _flow(value: Any) -> str:
    """One line of YAML."""
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**9)[
        1:-2
    ]


def _slot(slot: str, spec: Any) -> str:
    """On one line, or with a line for each member of a mixed team."""
    if not (isinstance(spec, dict) and "members" in spec):
        return f"{slot}: {_flow(spec)}"
    lines = [f"  {key}: {_flow(value)}" for key, value in spec.items() if key != "members"]
    return "\n".join(
        [f"{slot}:", *lines, "  members:", *(f"    - {_flow(item)}" for item in spec["members"])]
    )
