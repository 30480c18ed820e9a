"""The sections that compare settings across data sets."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from confclass.report.figures.ranks import rank_figure
from confclass.report.rendering.document import Cell, Picture, Section, Table, counted, number, probability
from confclass.report.statistics.comparisons import BETTER, WORSE
from confclass.report.statistics.paired import ALPHA, DECIMALS
from confclass.report.statistics.ranks import FEWEST_DATASETS, MOST_PAIRED, Ranking, rank_tests
from confclass.report.study.labels import Names
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial
from confclass.results.tables import KEY

TITLE = "Across data sets"


@dataclass
class Panel:
    """Settings that all ran on the same trials."""

    trials: list[Trial]
    settings: pd.DataFrame  # the key without `dataset`, and `variant`
    positions: list[tuple[int, ...]]  # for each setting, its row in each trial
    repeated: list[str]  # trials left out because their data is already counted

    def is_part_of(self, other: "Panel") -> bool:
        return self.trials == other.trials and set(self.positions) < set(other.positions)

    def column(self, name: str) -> pd.DataFrame:
        """A column of the trials' settings, as data sets × settings."""
        by_trial = zip(self.trials, zip(*self.positions, strict=True), strict=True)
        return pd.DataFrame([trial.settings[name].to_numpy()[list(rows)] for trial, rows in by_trial])


def across_sections(trials: list[Trial], metric: Metric, names: Names) -> list[Section]:
    found = panels(trials)
    if not found:
        if len({trial.data.data_sha256 for trial in trials}) == 1:
            reason = "One data set is too few for ranks and rank tests, so they are left out."
        else:
            reason = "No two settings share their folds on two or more data sets, so nothing is ranked."
        return [Section(TITLE, [reason])]
    titles = [f"{TITLE}, group {n}" if len(found) > 1 else TITLE for n in range(1, len(found) + 1)]
    return [_section(title, panel, metric, names) for title, panel in zip(titles, found, strict=True)]


def panels(trials: list[Trial]) -> list[Panel]:
    """For each set of trials that some setting ran on, all the settings that ran on the whole of it."""
    found: dict[tuple[str, ...], dict[Trial, int]] = {}
    for trial in trials:
        for row in trial.settings[trial.settings["ranked"]].itertuples():
            for run in row.runs:
                scale = f"scale={run.manifest.config.get('scale')}"
                variant = (
                    scale if row.variant in ("", scale) or len(row.runs) > 1 else f"{scale} {row.variant}"
                )
                key = (*(getattr(row, part) for part in KEY[1:]), variant)
                found.setdefault(key, {}).setdefault(trial, row.Index)

    result = []
    for shared in dict.fromkeys(tuple(rows) for rows in found.values()):
        # The tests take data sets to be independent, so the same data on other folds counts once.
        by_data = {trial.data.data_sha256: trial for trial in reversed(shared)}
        distinct = [trial for trial in shared if trial in by_data.values()]
        # A setting that `scale` doesn't affect is in `found` under each scale, with the same rows.
        keys: dict[tuple[int, ...], tuple[str, ...]] = {}
        for key, rows in found.items():
            if all(trial in rows for trial in shared):
                keys.setdefault(tuple(rows[trial] for trial in distinct), key)
        if len(distinct) > 1 and len(keys) > 1:
            settings = pd.DataFrame(keys.values(), columns=[*KEY[1:], "variant"])
            repeated = [trial.title for trial in shared if trial not in distinct]
            result.append(Panel(distinct, settings, list(keys), repeated))
    # A few settings run again on other folds would otherwise be ranked a second time, on the same results.
    result = [panel for panel in result if not any(panel.is_part_of(other) for other in result)]
    return sorted(result, key=lambda panel: -len(panel.trials))


def _section(title: str, panel: Panel, metric: Metric, names: Names) -> Section:
    labels = names.settings(panel.settings)
    ranking = rank_tests(panel.column("mean").set_axis(labels, axis=1))
    section = Section(title, [_verdict(ranking, panel), _rank_table(panel, ranking, labels, metric, names)])
    if len(labels) <= MOST_PAIRED:
        section.parts += [_score_table(panel, metric, names), _pair_table(ranking, labels)]
    if ranking.pairs_tested:
        caption = (
            "Critical-difference diagram. A bar joins settings that Wilcoxon's test with Holm's correction "
            f"cannot tell apart at {ALPHA}."
        )
        section.details.append(Picture(f"ranks-{title}", caption, partial(rank_figure, ranking)))
    return section


def _verdict(ranking: Ranking, panel: Panel) -> str:
    ranks, pairs = ranking.mean_ranks, ranking.pairs
    equals = (ranks == ranks.iloc[0]).sum() - 1
    sentences = [
        f"Over {ranking.datasets} data sets, the best mean rank of {len(ranks)} settings is "
        f"{ranks.iloc[0]:.2f}, with {ranks.index[0]}{f' and {equals} more' if equals else ''}."
    ]
    if ranking.datasets < FEWEST_DATASETS:
        sentences.append(
            f"That is too few data sets for Friedman's and Wilcoxon's tests, which need {FEWEST_DATASETS}, "
            "so they and the critical-difference diagram are left out."
        )
    elif ranking.friedman is None:
        sentences.append("Friedman's test needs three settings, so it is left out.")
    else:
        statistic, p = ranking.friedman
        finding = "that the settings differ" if p < ALPHA else "no significant difference"
        sentences.append(f"Friedman's test finds {finding} (chi-squared {statistic:.2f}, p = {p:.2g}).")
    if ranking.pairs_tested:
        differing = f"{(pairs['p_holm'] < ALPHA).sum()} of {counted(len(pairs), 'pair')}"
        sentences.append(f"Wilcoxon's test with Holm's correction tells apart {differing}.")
        if len(pairs) * 2.0 ** (1 - ranking.datasets) >= ALPHA:
            sentences.append(
                "With so many pairs on so few data sets it cannot, however large the differences."
            )
    elif len(ranks) > MOST_PAIRED and ranking.datasets >= FEWEST_DATASETS:
        sentences.append(
            f"Pairwise tests and the critical-difference diagram are left out with more than {MOST_PAIRED} "
            "settings: run a shortlist to get them."
        )
    if panel.repeated:
        sentences.append(f"Left out, as the same data is already counted: {', '.join(panel.repeated)}.")
    return " ".join(sentences)


def _rank_table(panel: Panel, ranking: Ranking, labels: list[str], metric: Metric, names: Names) -> Table:
    means, single, marks = panel.column("mean"), panel.column("single"), panel.column("mark")
    improvement = 100 * (single - means) / single.where(single > 0)
    tested = panel.column("p_holm").notna().sum()
    wins, losses = (marks == BETTER).sum(), (marks == WORSE).sum()
    ranks = ranking.mean_ranks
    columns = {
        "no.": [Cell(f"({n})" if len(labels) <= MOST_PAIRED else "") for n in range(1, len(labels) + 1)],
        "mean rank": [number(rank, best=rank == ranks.min()) for rank in ranks[labels]],
        metric.heading: [number(mean, metric.form) for mean in means.mean()],
        "improvement %": [number(mean) for mean in improvement.mean()],
        "win/tie/loss": [
            Cell(f"{won}/{count - won - lost}/{lost}" if count else "")
            for won, lost, count in zip(wins, losses, tested, strict=True)
        ],
    }
    notes = []
    if tested.any():
        notes.append(
            "win/tie/loss: the data sets on which it is significantly better than its baseline, "
            "cannot be told from it, and is significantly worse."
        )
    if improvement.notna().any(axis=None):
        notes.append("improvement: relative to the same classifier alone.")
    settings = panel.settings if panel.settings["variant"].nunique() > 1 else panel.settings[KEY[1:]]
    return names.table(f"Means over {len(panel.trials)} data sets", settings, columns, notes)


def _score_table(panel: Panel, metric: Metric, names: Names) -> Table:
    means, spreads, marks = (panel.column(name).to_numpy() for name in ("mean", "std", "mark"))
    lowest = means.round(DECIMALS) == means.round(DECIMALS).min(axis=1, keepdims=True)
    rows = []
    for trial, *cells in zip(panel.trials, means, spreads, marks, lowest, strict=True):
        scores = [number(mean, metric.form, *rest) for mean, *rest in zip(*cells, strict=True)]
        rows.append([Cell(names(trial.data.name)), *scores])
    header = ["dataset", *(f"({n})" for n in range(1, means.shape[1] + 1))]
    numbered = "; ".join(f"({n}) {name}" for n, name in enumerate(names.settings(panel.settings), 1))
    notes = [f"{numbered}."]
    if (marks != "").any():
        notes.append(
            f"Marked {BETTER} if significantly better than its baseline, {WORSE} if significantly worse."
        )
    return Table(f"{metric.axis}, by data set and setting", header, rows, notes=notes)


def _pair_table(ranking: Ranking, labels: list[str]) -> Table:
    rows = [
        [
            Cell(f"({labels.index(pair.first) + 1}) against ({labels.index(pair.second) + 1})"),
            Cell(f"{pair.wins}/{pair.ties}/{pair.losses}"),
            *([probability(pair.p_value), probability(pair.p_holm)] if ranking.pairs_tested else []),
        ]
        for pair in ranking.pairs.itertuples()
    ]
    header = ["settings", "win/tie/loss", *(["Wilcoxon p", "Holm p"] if ranking.pairs_tested else [])]
    note = "win/tie/loss: the data sets on which the first has the lower, the same and the higher mean."
    return Table("Pairs of settings", header, rows, notes=[note], folded=len(rows) > 15)
