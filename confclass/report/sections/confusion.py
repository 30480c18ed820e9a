"""Per-class recall and confusion matrices, where a run kept its predictions."""

import numpy as np
import pandas as pd

from confclass.report.rendering.document import Cell, Table, number
from confclass.report.study.labels import Names
from confclass.report.study.trials import Trial
from confclass.results.tables import KEY

MOST_MATRICES = 12
MOST_CLASSES = 30  # as columns of a table
MOST_MISTAKES = 50


def confusion_tables(trial: Trial, settings: pd.DataFrame, names: Names) -> list[Table | str]:
    counts = _counts(trial, settings)
    if counts.empty:
        return []
    settings = settings[settings.index.isin(counts["setting"])]
    classes = _in_order(pd.concat([counts["actual"], counts["predicted"]]).unique())
    counts["right"] = counts["count"].where(counts["actual"] == counts["predicted"], 0)
    totals = counts.groupby(["setting", "actual"])[["right", "count"]].sum()
    recall = (
        (100 * totals["right"] / totals["count"]).unstack().reindex(index=settings.index, columns=classes)
    )

    few = len(classes) <= MOST_CLASSES
    columns = [("balanced accuracy", recall.mean(axis=1)), *(recall.items() if few else [])]
    parts: list[Table | str] = [
        names.table(
            "Balanced accuracy and the recall of each class, %" if few else "Balanced accuracy, %",
            settings.drop(columns="dataset"),
            [(name, [number(value, ".1f") for value in values]) for name, values in columns],
            ["From the predictions of all folds and repeats together."],
        )
    ]
    shown = settings.sort_values(["ranked", "mean"], ascending=[False, True], kind="stable")
    for place, row in enumerate(shown.head(MOST_MATRICES if few else 1).itertuples()):
        own = counts[counts["setting"] == row.Index]
        if few:
            parts.append(_matrix(row.name, own, classes, folded=place > 0))
        else:
            rows = [[Cell(name), number(value, ".1f")] for name, value in recall.loc[row.Index].items()]
            parts += [Table(f"Recall, %: {row.name}", ["class", "recall"], rows), _mistakes(row.name, own)]
    if few and len(shown) > MOST_MATRICES:
        parts.append(
            f"These are the {MOST_MATRICES} best of {len(shown)} settings; predictions.csv has them all."
        )
    return parts


def _counts(trial: Trial, settings: pd.DataFrame) -> pd.DataFrame:
    """Columns setting, actual, predicted and count, each setting from the first run that kept them."""
    parts = []
    waiting = settings.index
    for run in trial.runs:
        if run.confusion is not None:
            own = settings.loc[waiting.intersection(trial.settings_of(run).index), KEY]
            parts.append(own.reset_index(names="setting").merge(run.confusion))
            waiting = waiting.difference(own.index)
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _in_order(classes: np.ndarray) -> list[str]:
    try:
        return sorted(classes, key=float)
    except ValueError:
        return sorted(classes)


def _matrix(name: str, counts: pd.DataFrame, classes: list[str], folded: bool) -> Table:
    count = counts.set_index(["actual", "predicted"])["count"].to_dict()
    rows = [
        [Cell(actual), *(Cell(str(count.get((actual, given), 0)), best=given == actual) for given in classes)]
        for actual in classes
    ]
    return Table(f"Confusion matrix: {name}", ["actual ↓  predicted →", *classes], rows, folded=folded)


def _mistakes(name: str, counts: pd.DataFrame) -> Table:
    commonest = counts[counts["right"] == 0].nlargest(MOST_MISTAKES, "count")
    header = ["actual", "predicted", "count"]
    rows = [[Cell(str(value)) for value in row] for row in commonest[header].to_numpy()]
    return Table(f"Commonest confusions: {name}", header, rows, labels=2)
