"""The score that a report is based on, and which way is better."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from confclass.errors import InputError, suggest
from confclass.results.reading import Run


@dataclass(frozen=True)
class RecordedMetric:
    """A metric as run.json records it. The report reads its scores, and never runs its code."""

    name: str  # its column in folds.csv
    noun: str = field(compare=False)
    higher_is_better: bool = False
    unit: str = ""
    reads_supports: bool = field(default=False, compare=False)  # then no decision changes it

    @property
    def sign(self) -> int:
        """A score times this is a loss: the lower, the better."""
        return -1 if self.higher_is_better else 1

    @property
    def best(self) -> str:
        return "highest" if self.higher_is_better else "lowest"

    @property
    def form(self) -> str:
        return ".2f" if self.unit else ".3f"

    @property
    def rope(self) -> float:
        """Differences up to this size count as practically equal, unless the user says otherwise."""
        return 1.0 if self.unit else 0.01

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    @property
    def heading(self) -> str:
        return f"{self.noun} {self.unit}".strip()

    @property
    def axis(self) -> str:
        return ", ".join(filter(None, [self.title, self.unit]))

    def show(self, value: float) -> str:
        return f"{value:{self.form}}{self.unit}"

    def size(self, difference: float) -> str:
        """A difference of two scores, in words."""
        return f"{difference:g}" + (" point" if difference == 1 else " points") * bool(self.unit)

    def scores(self, folds: pd.DataFrame) -> pd.Series:
        return 100 - folds["error"] if self == ACCURACY else folds[self.name]


ERROR = RecordedMetric("error", "error", unit="%")
ACCURACY = RecordedMetric("accuracy", "accuracy", higher_is_better=True, unit="%")
_IN_EVERY_RUN = [
    ERROR,
    ACCURACY,
    RecordedMetric("balanced_error", "balanced error", unit="%"),
    RecordedMetric("log_loss", "log loss", reads_supports=True),
]


def named_metrics(manifest: Mapping[str, Any]) -> list[RecordedMetric]:
    """The metrics that a run's config names, with the lead metric first."""
    return [RecordedMetric(**record) for record in manifest.get("metrics", [])] or [ERROR]


def lead_metric(run: Run) -> RecordedMetric:
    return _named(run)[0]


def held_metrics(run: Run) -> dict[str, RecordedMetric]:
    return {metric.name: metric for metric in [*_IN_EVERY_RUN, *_named(run)]}


def choose_metric(runs: list[Run], name: str | None, note: Callable[[str], None]) -> RecordedMetric:
    """The metric of that name, which some run must hold. Without a name, the runs' lead metric."""
    if name is not None:
        held = {key: metric for run in runs for key, metric in held_metrics(run).items()}
        if name not in held:
            raise InputError(
                f"--metric: no run here holds '{name}'. {suggest(name, held)} "
                "For another metric, add it to the config's `metrics` and run that again."
            )
        return held[name]
    leads = [metric for metric, _ in Counter(map(lead_metric, runs)).most_common()]
    in_all = [metric for metric in leads if all(metric.name in held_metrics(run) for run in runs)]
    chosen = in_all[0] if in_all else ERROR
    if len(leads) > 1:
        note(
            f"The runs lead with different metrics ({', '.join(metric.name for metric in leads)}). "
            f"This report is on {chosen.name}, which all hold; --metric chooses another."
        )
    return chosen


def _named(run: Run) -> list[RecordedMetric]:
    return named_metrics(run.manifest.model_dump(include={"metrics"}))
