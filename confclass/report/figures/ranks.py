"""The critical-difference diagram."""

from matplotlib.figure import Figure

from confclass.report.rendering.drawing import BLUE, GREY, INK, styled
from confclass.report.statistics.ranks import Ranking, cliques

LINE = 0.22  # inches from one name to the next; the unit of the vertical axis


@styled()
def rank_figure(ranking: Ranking) -> Figure:
    """Methods on an axis of mean rank. A bar joins those that the pairwise tests cannot tell apart."""
    ranks = ranking.mean_ranks
    count = len(ranks)
    bars = cliques(ranking) if ranking.pairs_tested else []
    on_left = (count + 1) // 2
    first_name = 1.2 + 0.5 * len(bars)
    depth = first_name + on_left - 0.5

    figure = Figure(figsize=(max(3.6, 0.25 * count), depth * LINE))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel(f"Mean rank over {ranking.datasets} data sets (1 is best)")

    margin = 0.04 * (count - 1)
    for place, (name, rank) in enumerate(ranks.items()):
        left = place < on_left
        level = first_name + (place if left else count - 1 - place)
        end = 1 - margin if left else count + margin
        axes.plot([rank, rank, end], [0, level, level], color=GREY, linewidth=0.8, clip_on=False)
        axes.plot(rank, 0, "o", color=INK, markersize=3.5, clip_on=False, zorder=3)
        offset, side = ((-4, 0), "right") if left else ((4, 0), "left")
        text = f"{name} ({rank:.2f})"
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
