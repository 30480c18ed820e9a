"""The section on one data set."""

import math
import re
from functools import partial

import pandas as pd

from confclass.report.figures.grid import grid_pictures
from confclass.report.figures.sweep import MOST_ROWS, sweep_figure
from confclass.report.rendering.document import Cell, Picture, Section, Table, counted, number, probability
from confclass.report.sections.confusion import confusion_tables
from confclass.report.statistics.comparisons import BETTER, WORSE
from confclass.report.statistics.paired import DECIMALS
from confclass.report.study.curves import TEAM, Curve, curves_by_team
from confclass.report.study.labels import Names
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial, sweep_of

MOST_NAMED = 4  # settings that one sentence lists
MANY = 50


def trial_section(trial: Trial, metric: Metric, names: Names) -> Section:
    settings = listed_settings(trial, names)
    section = Section(
        trial.title, [_verdict(trial, settings, metric), _table(trial, settings, metric, names)]
    )
    for run in trial.runs:
        if (sweep := sweep_of(trial, run)) is not None:
            teams = curves_by_team(sweep)
            section.parts.append(
                _sweep_table(
                    f"Thresholds on {trial.data.name} in the run {run.name}: {metric.heading}",
                    teams,
                    metric,
                    names,
                )
            )
            caption = f"{metric.noun.capitalize()} against the confidence threshold, and the members kept."
            if len(teams) > MOST_ROWS:
                caption += " The table above has every team."
            draw = partial(sweep_figure, teams, names, metric.axis, metric.form)
            section.details.append(Picture(f"sweep-{trial.title}", caption, draw))
    section.details += grid_pictures(trial, metric, names)
    section.details += confusion_tables(trial, settings, names)
    return section


def listed_settings(trial: Trial, names: Names) -> pd.DataFrame:
    """The settings that tables list, each with a `name`: a sweep's thresholds only as a baseline."""
    settings = trial.settings
    listed = settings[~settings["swept"] | settings.index.isin(settings["baseline"])]
    return listed.assign(name=names.settings(listed))


def describe_folds(trial: Trial) -> str:
    splits = trial.data.splits
    if splits.kind == "test":
        return "a fixed test file"
    repeats = f"{splits.repeats} × " if splits.repeats > 1 else ""
    how = {"groups": " of whole groups", "column": " given by a column"}.get(splits.kind, "")
    return repeats + counted(splits.folds, "fold") + how


def _verdict(trial: Trial, settings: pd.DataFrame, metric: Metric) -> str:
    ranked = settings[settings["ranked"]].sort_values("mean", key=lambda m: m.round(DECIMALS), kind="stable")
    if ranked.empty:
        return "No setting here can be ranked."
    best, others = ranked.iloc[0], len(ranked) - 1
    if not others:
        return (
            f"The {metric.noun} is {metric.show(best['mean'])} with {best['name']}, the only setting ranked."
        )
    lowest = f"The lowest {metric.noun} is {metric.show(best['mean'])}, with {best['name']}"
    if tied := int(ranked["best"].sum()) - 1:
        lowest += f" (tied with {counted(tied, 'other')})"
    close = list(ranked.loc[ranked["beside_best"], "name"])
    if not trial.testable:
        rest = (
            "there is one test set and no folds to pair, so no t-test can say which settings differ from it"
        )
    elif not close:
        rest = f"{'every other' if others > 1 else 'the other'} setting is significantly worse"
    elif len(close) == others > 1:
        rest = f"none of the other {others} settings can be told from it"
    elif len(close) > MOST_NAMED:
        rest = (
            f"{len(close)} of the other {others} settings, marked in the column top, cannot be told from it"
        )
    else:
        rest = " and ".join(filter(None, [", ".join(close[:-1]), close[-1]])) + " cannot be told from it"
    caution = (
        f"It was picked on the test {'folds' if trial.testable else 'rows'}, so that figure is optimistic"
    )
    chosen_in_training = re.sub(r"\bthreshold=\d[\d.e+-]*", "threshold=auto", best["combiner"])
    if chosen_in_training != best["combiner"]:
        same = [*TEAM, "confidence", "variant"]
        auto = ranked[(ranked[same] == best[same]).all(axis=1) & (ranked["combiner"] == chosen_in_training)]
        if len(auto):
            caution += f"; with threshold=auto, chosen in training, it is {metric.show(auto['mean'].iloc[0])}"
    return f"{lowest}; {rest}. {caution}."


def _table(trial: Trial, settings: pd.DataFrame, metric: Metric, names: Names) -> Table:
    rows = list(settings.itertuples())
    baselines = settings.loc[sorted(set(settings["baseline"])), "name"]
    compared = len(rows) > 1
    columns = {
        metric.heading: [number(r.mean, metric.form, r.std, r.mark, r.best and compared) for r in rows],
        "diff.": [
            Cell("base") if r.baseline == r.Index and compared else number(r.difference, "+" + metric.form)
            for r in rows
        ],
        "p": [probability(r.p_holm) for r in rows],
        "better": [number(r.p_better) for r in rows],
        "equal": [number(r.p_equivalent) for r in rows],
        "worse": [number(r.p_worse) for r in rows],
    }
    if MOST_NAMED < settings["beside_best"].sum() < settings["ranked"].sum() - 1:
        columns["top"] = [Cell("yes" if r.best or r.beside_best else "") for r in rows]
    notes = []
    if compared and len(baselines) == 1:
        notes.append(f"Baseline: {baselines.iloc[0]}.")
    elif compared:
        strangers = [r for r in rows if settings.loc[r.baseline, "classifier"] != r.classifier]
        otherwise = f", else {baselines[strangers[0].baseline]}" if strangers else ""
        notes.append(f"Baseline: the row marked base that has the same classifier{otherwise}.")
    if settings["mark"].ne("").any():
        notes[0] += f" Marked {BETTER} if significantly better than it, {WORSE} if significantly worse."
    if settings["borderline"].any():
        notes.append(
            "The opening sentence corrects the tests against the lowest, and p those against the baseline. "
            "Here one pair passes in one of these families and not in the other, so take it as borderline."
        )
    if "top" in columns:
        notes.append("top: the lowest mean, and the settings that cannot be told from it.")
    if trial.testable and settings["ranked"].sum() > MANY:
        notes.append(
            "Holm's correction over so many settings is severe: even a large difference may not pass it."
        )
    title = f"{metric.noun.capitalize()} on {trial.title}, {describe_folds(trial)}"
    return names.table(title, settings.drop(columns="dataset"), columns, notes)


def _sweep_table(title: str, teams: list[list[Curve]], metric: Metric, names: Names) -> Table:
    curves = [curve for team in teams for curve in team]

    def score(point: pd.Series, mark: str = "") -> Cell:
        return number(point["error_mean"], metric.form, math.nan, mark)

    columns = {
        "mean": [score(curve.mean) for curve in curves],
        "dynamic_best": [score(curve.dynamic_best) for curve in curves],
        "auto": [score(curve.auto) for curve in curves],
        "best": [score(curve.best, "*") for curve in curves],
        "at": [number(curve.best["threshold"], ".10g") for curve in curves],
        "kept": [number(curve.best["members_kept"], ".1f") for curve in curves],
    }
    keys = pd.DataFrame([curve.mean for curve in curves])[[*TEAM[1:], "confidence"]]
    note = "* Optimistic: this threshold was picked on the test folds. auto chooses it in training."
    return names.table(title, keys, columns, [note])
