"""The figures that are drawn from the supports in predictions.csv."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confclass.report.figures.lines import Plot, line_figure
from confclass.report.rendering.document import Picture
from confclass.report.statistics import operating
from confclass.report.statistics.operating import Line
from confclass.report.statistics.paired import Floats
from confclass.report.study.labels import Names
from confclass.report.study.trials import Trial

MOST_POINTS = 4  # decisions marked in one figure
_DIAGONAL = Line(np.array([0.0, 1]), np.array([0.0, 1]))
_POOLED = "The test rows of all folds and repeats are pooled."


class Tested(NamedTuple):
    """One setting's tested rows."""

    actual: NDArray[np.intp]
    top: Floats  # the largest support
    right: NDArray[np.bool_]  # the class with that support is the actual one
    support: Floats | None  # (rows, classes), where the run gives all of it


def support_pictures(
    trial: Trial, settings: pd.DataFrame, predictions: pd.DataFrame, names: Names
) -> Iterator[Picture]:
    if predictions.empty:
        return
    classes = [str(label) for label in trial.data.classes]
    by_setting = dict(iter(predictions.groupby("setting")))
    undecided = settings.drop(columns="decision")  # supports come before any decision
    shown = (
        undecided.assign(name=names.settings(undecided))
        .loc[list(by_setting)]
        .sort_values("loss", kind="stable")
    )
    tested = {name: _tested(by_setting[index], classes) for index, name in shown["name"].items()}
    supports = {name: rows.support for name, rows in tested.items() if rows.support is not None}
    actual = next(iter(tested.values())).actual  # the same for every setting
    present = np.unique(actual)
    positive = _positive(trial, classes, actual) if len(classes) == 2 else None

    def picture(kind: str, caption: str, *plots: Plot) -> Picture:
        return Picture(f"{kind}-{trial.title}", f"{caption} {_POOLED}", partial(line_figure, list(plots)))

    def by_class(curve: Callable[[Floats, NDArray[np.bool_]], Line]) -> dict[str, Line]:
        wanted = present if positive is None else [positive]
        return {
            name: operating.averaged([curve(support[:, j], tested[name].actual == j) for j in wanted])
            for name, support in supports.items()
        }

    if supports and len(present) > 1:
        of = "each class against the rest, averaged" if positive is None else f"the class {classes[positive]}"
        share = 1 / len(present) if positive is None else np.mean(actual == positive)
        yield picture(
            "roc",
            f"ROC and precision-recall curves for {of}. The grey lines are chance.",
            Plot("False positive rate", "True positive rate", by_class(operating.roc), _DIAGONAL),
            Plot(
                "Recall",
                "Precision",
                by_class(operating.precision_recall),
                Line(_DIAGONAL.x, np.full(2, share)),
            ),
        )

    if positive is None:
        lines = {name: operating.calibration(rows.top, rows.right) for name, rows in tested.items()}
        axes = "Support for the top class", "Share of rows where it is right"
    else:
        lines = by_class(operating.calibration)
        axes = f"Support for {classes[positive]}", "Share of rows of that class"
    caption = "Calibration, in ten bins of about as many rows. On the grey line, supports are probabilities."
    yield picture("calibration", caption, Plot(*axes, lines, _DIAGONAL, marked=True))

    lines = {
        name: _from_a_twentieth(operating.rejection(rows.top, rows.right)) for name, rows in tested.items()
    }
    points = _points(settings, "answered_mean", "answered_error_mean")
    caption = f"Error against the share answered, the surest rows first. {_hindsight(points)}"
    yield picture(
        "rejection", caption, Plot("Rows answered, %", "Error on those rows, %", lines, points=points)
    )

    if supports and (points := _points(settings, "set_size_mean", "set_coverage_mean")):
        lines = {name: operating.sets(support, tested[name].actual) for name, support in supports.items()}
        caption = f"How often a set of classes holds the actual one, against its size. {_hindsight(points)}"
        yield picture("sets", caption, Plot("Mean size of a set", "Coverage, %", lines, points=points))

    if positive is not None and (costs := _costs(trial)):
        miss, alarm = costs[positive][1 - positive], costs[1 - positive][positive]
        lines = by_class(partial(operating.cost, miss=miss, false_alarm=alarm))
        highest = max(line.y.max() for line in lines.values())
        guide = Line(np.full(2, alarm / (alarm + miss)), np.array([0, highest])) if alarm + miss else None
        caption = (
            "The cost of mistakes against the cut. The grey line is the best cut for supports that are "
            "probabilities; a curve's lowest point is picked in hindsight."
        )
        yield picture(
            "cost", caption, Plot(f"Cut on the support for {classes[positive]}", "Cost per row", lines, guide)
        )


def _tested(rows: pd.DataFrame, classes: list[str]) -> Tested:
    actual = pd.Index(classes).get_indexer(rows["actual"])
    positions = list(range(len(classes)))
    if 0 in rows and rows[0].notna().all():
        support = rows[positions].to_numpy(float)
    elif len(classes) == 2:  # the two supports sum to 1
        own = rows["support_actual"].to_numpy(float)[:, None]
        support = np.where(actual[:, None] == positions, own, 1 - own).round(6)
    else:
        right = (rows["actual"] == rows["predicted"]).to_numpy()
        return Tested(actual, rows["support_predicted"].to_numpy(float), right, None)
    return Tested(actual, support.max(axis=1), support.argmax(axis=1) == actual, support)


def _positive(trial: Trial, classes: list[str], actual: NDArray[np.intp]) -> int:
    """The class that a run names, else the rarer."""
    named = [str(data.positive) for data in map(trial.data_of, trial.runs) if data.positive is not None]
    return classes.index(named[0]) if named else int(np.mean(actual == 1) <= 0.5)


def _costs(trial: Trial) -> list[list[float]] | None:
    return next((trial.data_of(run).costs for run in trial.runs if run.manifest.config.get("costs")), None)


def _from_a_twentieth(line: Line) -> Line:
    """An error on the first few rows is noise, and would set the scale."""
    return Line(line.x[line.x >= 5], line.y[line.x >= 5])


def _points(settings: pd.DataFrame, x: str, y: str) -> dict[str, tuple[float, float]]:
    having = settings[~settings["bound"]].dropna(subset=[x, y]).sort_values("loss", kind="stable")
    return {f"Reached by {row['name']}": (row[x], row[y]) for row in having[:MOST_POINTS].to_dict("records")}


def _hindsight(points: dict[str, tuple[float, float]]) -> str:
    return "A line shows every cut, in hindsight" + (
        "; a point is a cut chosen in training." if points else "."
    )
