"""Each measure of diversity against a team's gain."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from confclass.report.rendering.drawing import COLOURS, GREY, Style, styled

ACROSS = 5


@styled()
def diversity_figure(teams: pd.DataFrame, measures: list[str], axis: str) -> Figure:
    rows = -(-len(measures) // ACROSS)
    figure = Figure(figsize=(9.5, 2.3 * rows))
    panels = figure.subplots(rows, ACROSS, sharey=True, gridspec_kw={"hspace": 0.45, "wspace": 0.18})
    kinds = teams["kind"]
    looks = zip(cycle(COLOURS), cycle("os^Dv"), strict=False)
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
