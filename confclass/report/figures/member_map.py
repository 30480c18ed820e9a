"""The rows in two dimensions, coloured by the member that counted most."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from confclass.report.rendering.drawing import COLOURS, INK, styled

MOST_POINTS = 3000  # more would only hide each other, and swell the page
_LOOKS = list(zip([*COLOURS, INK], "os^DvPX", strict=True))
_PALE = "#BBBBBB"


@styled()
def member_map(rows: pd.DataFrame) -> Figure:
    """`rows` has map_x, map_y and top_member, which is empty where all members count alike."""
    members = rows["top_member"]
    named = members[members != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    named = named.index[: len(_LOOKS)]
    groups = [
        *((name, members == name, *look) for name, look in zip(named, _LOOKS, strict=False)),
        ("another member", ~members.isin([*named, ""]), _PALE, "."),
        ("all count alike", members == "", _PALE, "x"),
    ]
    figure = Figure(figsize=(4.2, 3.4))
    axes = figure.add_axes((0, 0, 1, 1))
    every = -(-len(rows) // MOST_POINTS)
    handles, labels = [], []
    for name, mask, colour, marker in groups:
        if mask.any():
            x, y = rows.loc[mask, ["map_x", "map_y"]].to_numpy()[::every].T
            layer = 1 if colour == _PALE else 2
            handles += axes.plot(
                x,
                y,
                color=colour,
                marker=marker,
                linestyle="",
                markersize=3,
                alpha=0.75,
                markeredgewidth=0.5,
                zorder=layer,
            )
            labels.append(f"{textwrap.fill(name, 34)} ({mask.mean():.0%})")
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), markerscale=2, fontsize=8.5)
    return figure
