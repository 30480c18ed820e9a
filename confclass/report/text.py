"""The tables that `run` and `sweep` print."""

import math

import numpy as np
import pandas as pd

from confclass.report.rendering.document import Cell, Table, counted, number
from confclass.report.rendering.layout import table_text, wrapped
from confclass.report.study.curves import AUTO, Curve, curves_by_team, team_title
from confclass.report.study.labels import Names
from confclass.results.tables import KEY

ALL_THRESHOLDS = 21  # a longer sweep is printed at SOME_THRESHOLDS points, and at the best
SOME_THRESHOLDS = 11


def summary_text(summary: pd.DataFrame, published: pd.DataFrame | None = None) -> str:
    """summary.csv in 100 columns, with the published errors beside ours."""
    names = Names(summary)
    tables = [_summary_table(summary, published, names)]
    if summary.duplicated(KEY[1:]).any():
        tables.append(_mean_table(summary, names))
    return _page(tables, names)


def sweep_text(sweep: pd.DataFrame) -> str:
    """sweep.csv in 100 columns: a table for each team, with a column for each confidence measure."""
    names = Names(sweep)
    tables = [_sweep_table(curves, names) for curves in curves_by_team(sweep)]
    spread = ", mean ± standard deviation over the folds" if sweep["error_std"].notna().any() else ""
    tables[-1].notes += [
        f"Error in %{spread}. In brackets, the members kept on average.",
        "* The best threshold on the test folds, so its error is optimistic. auto chooses without them.",
    ]
    return _page(tables, names)


def _page(tables: list[Table], names: Names) -> str:
    legend = "\n".join(wrapped(entry, "    ") for entry in names.legend())
    return "\n\n".join(filter(None, [legend, *map(table_text, tables)]))


def _summary_table(summary: pd.DataFrame, published: pd.DataFrame | None, names: Names) -> Table:
    columns = {
        "members": [number(members, ".0f") for members in summary["members"]],
        "error %": [number(row.error_mean, spread=row.error_std) for row in summary.itertuples()],
        "improvement %": [number(value, ".1f") for value in summary["improvement"]],
    }
    if published is not None:
        printed = published.drop_duplicates(KEY[:-1])[[*KEY[:-1], "published"]]
        columns["published"] = [
            number(value) for value in summary[KEY].merge(printed, how="left")["published"]
        ]
    folds = summary["folds"].unique()
    if folds.max() == 1:
        title = "Error on the test rows"
    else:
        over = counted(folds[0], "fold") if len(folds) == 1 else "the folds"
        title = f"Error rate, mean ± standard deviation over {over}"
    return names.table(title, summary, columns)


def _mean_table(summary: pd.DataFrame, names: Names) -> Table:
    means = summary.groupby(KEY[1:], sort=False, as_index=False).agg(
        count=("dataset", "size"), error=("error_mean", "mean"), improvement=("improvement", "mean")
    )
    columns = {
        "data sets": [number(count, ".0f") for count in means["count"]],
        "mean error %": [number(value) for value in means["error"]],
        "mean improvement %": [number(value) for value in means["improvement"]],
    }
    table = names.table("Mean over the data sets", means, columns)
    table.shared, table.notes = [], []  # the table above has said them
    return table


def _sweep_table(curves: list[Curve], names: Names) -> Table:
    thresholds = curves[0].points["threshold"].to_numpy()
    shown = np.ones(len(thresholds), dtype=bool)
    notes = []
    if len(thresholds) > ALL_THRESHOLDS:
        shown = np.isin(thresholds, [curve.best["threshold"] for curve in curves])
        shown[np.linspace(0, len(thresholds) - 1, SOME_THRESHOLDS).round().astype(int)] = True
        notes = [f"{shown.sum()} of {len(thresholds)} thresholds are shown; sweep.csv has them all."]
    width = max(len(f"{curve.points['members_kept'].max():.1f}") for curve in curves)

    def cell(point: pd.Series, best: bool = False) -> Cell:
        kept = "" if math.isnan(point["members_kept"]) else f"({point['members_kept']:{width}.1f})"
        return number(point["error_mean"], spread=point["error_std"], mark=f"{kept} *" if best else kept)

    labels = ["mean", *(f"filtered_mean(threshold={value:.10g})" for value in thresholds[shown][1:])]
    columns = [[Cell(label) for label in [*labels, AUTO, "dynamic_best"]]]
    for curve in curves:
        points = [point for _, point in curve.points[shown].iterrows()]
        cells = [cell(point, point["threshold"] == curve.best["threshold"]) for point in points]
        columns.append([*cells, cell(curve.auto), cell(curve.dynamic_best)])
    header = ["combiner", *(names(curve.measure) for curve in curves)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Table(team_title(curves[0].mean, names), header, rows, notes=notes)
