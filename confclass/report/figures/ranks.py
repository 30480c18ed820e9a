"""The critical-difference diagram."""

import textwrap

from matplotlib.figure import Figure

from confclass.report.rendering.drawing import BLUE, GREY, INK, styled
from confclass.report.statistics.ranks import Ranking, cliques

LINE = 0.22  # inches from one name to the next; the unit of the vertical axis
WRAP = 34  # characters in a line of a name


@styled()
def rank_figure(ranking: Ranking) -> Figure:
    """Methods on an axis of mean rank. A bar joins those that the pairwise tests cannot tell apart."""
    ranks = ranking.mean_ranks
    count = len(ranks)
    bars = cliques(ranking) if ranking.pairs_tested else []
    on_left = (count + 1) // 2
    texts = [_label(str(name), rank) for name, rank in ranks.items()]
    step = 0.3 + 0.7 * max(text.count("\n") + 1 for text in texts)
    first_name = 0.7 + 0.5 * len(bars) + step / 2
    depth = first_name + step * (on_left - 0.5)

    figure = Figure(figsize=(min(max(3.6, 0.25 * count), 5.5), depth * LINE))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1, 1 + count // 25), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel(f"Mean rank over {ranking.datasets} data sets (1 is best)")
    if ranking.critical_difference is not None:
        span = [1, 1 + ranking.critical_difference]
        axes.plot(span, [-2.6, -2.6], color=INK, linewidth=1.2, marker="|", clip_on=False)
        axes.text(1, -2.95, f"Critical difference: {ranking.critical_difference:.2f}")

    margin = 0.04 * (count - 1)
    for place, (text, rank) in enumerate(zip(texts, ranks, strict=True)):
        left = place < on_left
        level = first_name + step * (place if left else count - 1 - place)
        end = 1 - margin if left else count + margin
        axes.plot([rank, rank, end], [0, level, level], color=GREY, linewidth=0.8, clip_on=False)
        axes.plot(rank, 0, "o", color=INK, markersize=3.5, clip_on=False, zorder=3)
        offset, side = ((-4, 0), "right") if left else ((4, 0), "left")
        axes.annotate(
            text,
            (end, level),
            offset,
            textcoords="offset points",
            ha=side,
            va="center",
            annotation_clip=False,
        )
    for level, (start, stop) in enumerate(bars):
        span = [ranks.iloc[start], ranks.iloc[stop]]
        axes.plot(span, [0.7 + 0.5 * level] * 2, color=BLUE, linewidth=3.5, clip_on=False, zorder=4)
    return figure


def _label(name: str, rank: float) -> str:
    """A long name takes several lines, so that the diagram still fits a page."""
    lines = textwrap.wrap(name, WRAP, break_long_words=False) if len(name) > WRAP else [name]
    return "\n".join(lines) + f" ({rank:.2f})"
