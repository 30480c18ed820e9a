"""How a team's diversity goes with what it gains, where a run recorded it."""

from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from confclass.report.rendering.document import Picture, Section, number
from confclass.report.rendering.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Style,
    styled,
)
from confclass.report.study.labels import Names, method
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial
from confclass.results.tables import KEY

TEAM = KEY[:3]
ACROSS = 5


def diversity_sections(trials: list[Trial], metric: Metric, names: Names) -> list[Section]:
    recorded = [
        (trial, run, run.diversity) for trial in trials for run in trial.runs if run.diversity is not None
    ]
    if not recorded:
        return []
    measures = [column for column in recorded[0][2] if column not in TEAM]
    teams = pd.concat(
        table.merge(_plainest(trial.settings_of(run))).assign(classes=len(trial.data.classes))
        for trial, run, table in recorded
    )
    teams = teams.dropna(subset="disagreement").drop_duplicates([*KEY, "mean"])
    if teams.empty:
        return []

    gains = {"the classifier alone": teams["single"] - teams["mean"]}
    if metric.column == "error":
        # Over all pairs, half of "just one is wrong" plus "both are wrong" is the members' mean error.
        member = 100 * (teams["disagreement"] / 2 + teams["double_fault"])
        two_way = (teams["ensemble"].map(method) == "ecoc") & (teams["classes"] > 2)  # an easier problem
        gains["the mean member"] = member.mask(two_way) - teams["mean"]
    columns = {
        f"gain over {name}": [number(value, metric.form) for value in gain] for name, gain in gains.items()
    }
    columns |= {name: [number(value, ".3f") for value in teams[name]] for name in measures}
    note = (
        f"Gain is how much lower the team's {metric.noun} is, combined by mean where that ran and "
        "otherwise by its first combiner. Diversity is measured on the test folds."
    )
    section = Section(
        "Diversity", [], [names.table("Diversity and gain of each team", teams, columns, [note])]
    )

    over = max(gains, key=lambda name: gains[name].notna().sum())
    if gains[over].notna().any():
        draw = partial(diversity_figure, teams.assign(gain=gains[over]), measures, f"Gain over {over}")
        caption = f"Ten measures of diversity against the gain in {metric.noun}. Each point is a team."
        section.details.insert(0, Picture("diversity", caption, draw))
    return [section]


def _plainest(settings: pd.DataFrame) -> pd.DataFrame:
    """One setting for each team, chosen without looking at its score."""
    teams = settings[settings["ranked"] & (settings["combiner"] != "")]
    mean_first = teams.sort_values("combiner", key=lambda combiner: combiner != "mean", kind="stable")
    return mean_first.drop_duplicates(TEAM)


@styled()
def diversity_figure(teams: pd.DataFrame, measures: list[str], axis: str) -> Figure:
    rows = -(-len(measures) // ACROSS)
    figure = Figure(figsize=(9.5, 2.3 * rows))
    panels = figure.subplots(rows, ACROSS, sharey=True, gridspec_kw={"hspace": 0.45, "wspace": 0.18})
    kinds = teams["ensemble"].map(method)
    looks = zip(cycle([BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY]), cycle("os^Dv"), strict=False)
    styles: dict[str, Style] = {
        kind: {"color": colour, "marker": marker, "markersize": 4.5, "linestyle": "", "alpha": 0.8}
        for kind, (colour, marker) in zip(kinds.unique(), looks, strict=False)
    }
    for axes, measure in zip(panels.flat, measures, strict=False):
        axes.axhline(0, color=GREY, linewidth=0.6)
        for kind, style in styles.items():
            axes.plot(teams.loc[kinds == kind, measure], teams.loc[kinds == kind, "gain"], **style)
        axes.set_xlabel(measure)
        axes.margins(0.1)
        axes.locator_params(nbins=3)
    figure.supylabel(axis, x=0.065, fontsize=9)
    handles = [Line2D([], [], **style) for style in styles.values()]
    figure.legend(handles, list(styles), ncols=6, loc="lower center", bbox_to_anchor=(0.5, 0.89))
    return figure
