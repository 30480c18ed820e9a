"""Bars of how much each column matters."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from confclass.report.rendering.drawing import BLUE, GREY, INK, styled

BAR = 0.22  # inches
LONGEST = 40  # characters in a line of a column's name


@styled()
def importance_figure(columns: pd.DataFrame, axis: str) -> Figure:
    """`columns` are rows of importance.csv, in the order to draw them."""
    names = [textwrap.fill(name, LONGEST) for name in columns["column"]]
    lines = max(name.count("\n") + 1 for name in names)
    figure = Figure(figsize=(3.6, BAR * lines * (len(columns) + 1)))
    axes = figure.add_axes((0, 0, 1, 1))
    spread = columns["importance_std"].fillna(0)
    axes.barh(
        range(len(columns)),
        columns["importance_mean"],
        xerr=spread,
        color=BLUE,
        ecolor=INK,
        error_kw={"linewidth": 0.8},
    )
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(columns)), names, color=INK)
    axes.set(xlabel=axis, ylim=(len(columns) - 0.3, -0.7))
    axes.grid(axis="x")
    return figure
