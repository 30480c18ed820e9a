"""Heat maps of a grid: confidence measures across, combiners down."""

import textwrap
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from confclass.report.rendering.document import Picture
from confclass.report.rendering.drawing import INK, VERMILION, styled
from confclass.report.study.curves import TEAM, team_title
from confclass.report.study.labels import Names
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial

MOST_TEAMS, MOST_COMBINERS, MOST_MEASURES = 4, 40, 16
CELL_WIDTH, CELL_HEIGHT = 0.56, 0.25  # inches


def grid_pictures(trial: Trial, metric: Metric, names: Names) -> list[Picture]:
    """A heat map for each team that ran with several measures; of many teams, the best."""
    ranked = trial.settings[trial.settings["ranked"]]
    teams = [
        team
        for _, team in ranked.groupby([*TEAM, "variant"], sort=False)
        if len(set(team["confidence"]) - {""}) > 1
    ]
    shown = sorted(teams, key=lambda team: team["mean"].min())[:MOST_TEAMS]
    pictures = []
    for team in shown:
        whole = team.pivot(index="combiner", columns="confidence", values="mean")
        whole = whole.loc[team["combiner"].unique(), team["confidence"].unique()]
        grid = whole.loc[
            whole.min(axis=1).rank(method="first") <= MOST_COMBINERS,
            whole.min().rank(method="first") <= MOST_MEASURES,
        ]
        caption = f"{metric.noun.capitalize()} by measure and combiner. The lowest is framed, and optimistic."
        if grid.shape != whole.shape:
            caption += f" Only the best {len(grid)} combiners and {grid.shape[1]} measures are shown."
        if len(shown) < len(teams):
            caption += f" One of the best {len(shown)} teams of {len(teams)}."
        title = f"{team_title(team.iloc[0], names)} {team['variant'].iloc[0]}"
        grid = grid.rename(index=names, columns=lambda label: names(label) or "no measure")
        pictures.append(Picture(f"grid-{trial.title}", caption, partial(grid_figure, grid, title, metric)))
    return pictures


@styled()
def grid_figure(grid: pd.DataFrame, title: str, metric: Metric) -> Figure:
    values = grid.to_numpy(float)
    rows, columns = values.shape
    known = values[~np.isnan(values)]
    # A few failing settings would leave one colour for all the good ones, so the scale ends at Tukey's fence.
    lower, upper = np.percentile(known, [25, 75])
    top = max(min(known.max(), upper + 1.5 * (upper - lower)), known.min() + metric.rope)
    scale = Normalize(known.min(), top)

    width, height = columns * CELL_WIDTH * (1.4 if columns < 6 else 1), rows * CELL_HEIGHT
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    mesh = axes.pcolormesh(values, cmap="YlGnBu", norm=scale, edgecolors="white", linewidth=0.5)
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            colour = INK if scale(value) < 0.5 else "white"
            text = f"{value:{metric.form}}"
            axes.text(column + 0.5, row + 0.53, text, color=colour, ha="center", va="center", fontsize=8)
        if value == known.min():
            axes.add_patch(Rectangle((column, row), 1, 1, fill=False, ec=VERMILION, lw=1.8, clip_on=False))
    axes.set_ylim(rows, 0)
    axes.set_yticks(np.arange(rows) + 0.5, grid.index)
    axes.set_xticks(np.arange(columns) + 0.5, grid.columns, rotation=35, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines[:].set_visible(False)
    axes.set_title(textwrap.fill(title, 70), loc="right", fontweight="bold", pad=9)

    tall = min(1, 2 / height)
    bar = figure.add_axes((1 + 0.15 / width, 1 - tall, 0.12 / width, tall))
    colours = figure.colorbar(mesh, bar, label=metric.axis, extend="max" if known.max() > top else "neither")
    colours.outline.set_visible(False)
    return figure
