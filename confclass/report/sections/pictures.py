"""The figures of one data set, each where a run holds what it needs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from confclass.report.figures.importance import importance_figure
from confclass.report.figures.lines import Plot, line_figure
from confclass.report.figures.member_map import member_map
from confclass.report.rendering.document import Picture
from confclass.report.sections.decisions import recorded
from confclass.report.sections.row_tables import RowTables, best_first
from confclass.report.sections.supports import support_pictures
from confclass.report.statistics.operating import Line
from confclass.report.study.labels import Names
from confclass.report.study.metrics import lead_metric
from confclass.report.study.trials import Trial

KINDS = ["roc", "calibration", "rejection", "sets", "cost", "time", "importance", "hardness", "members"]
MOST_COLUMNS = 20


def dataset_pictures(trial: Trial, settings: pd.DataFrame, rows: RowTables, names: Names) -> list[Picture]:
    return [
        *_over_time(trial, settings),
        *support_pictures(trial, settings, rows.predictions[trial], names),
        *_importance(trial, settings),
        *_hardness(trial, settings, rows.hardness[trial]),
        *_members(trial, settings, rows.top_members[trial]),
    ]


def _over_time(trial: Trial, settings: pd.DataFrame) -> Iterator[Picture]:
    periods, shown = trial.data.splits.periods, best_first(settings)
    if periods and len(shown):
        days = [period.partition(" ")[0] for period in periods]
        periods = days if len(set(days)) == len(days) else periods
        x = np.arange(len(periods), dtype=float)
        lines = {name: Line(x, trial.scores[index]) for index, name in shown["name"].items()}
        plot = Plot("Start of the tested period", trial.metric.axis, lines, marked=True, ticks=periods)
        caption = f"{trial.metric.title} over time. Each period is tested after training on the earlier ones."
        yield Picture(f"time-{trial.title}", caption, partial(line_figure, [plot]))


def _importance(trial: Trial, settings: pd.DataFrame) -> Iterator[Picture]:
    table = recorded(trial, settings[settings["ranked"]].sort_values("loss", kind="stable"), "importance.csv")
    if table.empty or table["importance_mean"].isna().all():
        return
    table = table.dropna(subset="importance_mean")
    best = table["setting"].iloc[0]
    columns = table[table["setting"] == best].sort_values("importance_mean", ascending=False, kind="stable")
    run = next(run for run in settings.loc[best, "runs"] if run.holds("importance.csv"))
    metric = lead_metric(run)  # whatever the report is on
    caption = (
        f"How much worse the {metric.noun} of {settings.loc[best, 'name']} gets when a column is shuffled in "
        "the test fold: mean ± standard deviation over the folds."
    )
    if len(columns) > MOST_COLUMNS:
        caption += f" The first {MOST_COLUMNS} of {len(columns)} columns; importance.csv has them all."
    axis = f"{metric.title} made worse by{', points' if metric.unit else ''}"
    yield Picture(
        f"importance-{trial.title}", caption, partial(importance_figure, columns[:MOST_COLUMNS], axis)
    )


def _hardness(trial: Trial, settings: pd.DataFrame, details: pd.DataFrame) -> Iterator[Picture]:
    if details.empty:
        return
    lines = {}
    for index, name in best_first(settings.loc[details["setting"].unique()])["name"].items():
        own = details[details["setting"] == index]
        lines[name] = Line(own["hardness"].to_numpy(), 100 * (1 - own["sum"] / own["count"]).to_numpy())
    if not lines:  # only bounds ran
        return
    easy = details.loc[details["hardness"] == 0, "count"].sum() / details["count"].sum()
    caption = (
        "Error against hardness: the share of a row's 7 nearest training rows that are of another class. "
        f"{easy:.0%} of the rows have a hardness of 0."
    )
    plot = Plot("Hardness", "Error, %", lines, marked=True)
    yield Picture(f"hardness-{trial.title}", caption, partial(line_figure, [plot]))


def _members(trial: Trial, settings: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Picture]:
    if rows.empty:
        return
    best = rows["setting"].iloc[0]
    run = next(run for run in settings.loc[best, "runs"] if run.holds("details.csv"))
    # A member without a name of its own is drawn anew in each fold, so its number means nothing in the next.
    anonymous = rows["top_member"].str.match(r"#\d+ ").any()
    rows = rows[rows["fold"] == 1] if anonymous else rows
    placed = rows[["row", "top_member"]].merge(trial.rows_of(run.tables["rows.csv"]))
    caption = (
        f"The member that counted most for each row tested in the first {'fold' if anonymous else 'repeat'}, "
        f"under {settings.loc[best, 'name']}. In brackets, its share of those rows."
    )
    yield Picture(f"members-{trial.title}", caption, partial(member_map, placed))
