"""Gather the cached runs into results/, draw the rank diagram, and print the tables of docs/default.md."""

import numpy as np
import pandas as pd

from benchmarks.accuracy import suite
from confclass.metrics.standard import log_loss
from confclass.report.figures.ranks import rank_figure
from confclass.report.rendering.drawing import figure_bytes
from confclass.report.statistics.ranks import rank_tests
from confclass.results.tables import read_table

SKLEARN = ["logistic", "random_forest", "gradient_boosting", "tuned_svm"]
RIVALS = [*SKLEARN, "knora_u", "meta_des"]
RESULTS = suite.HERE / "results"
FIGURE = suite.HERE.parents[1] / "docs" / "default-ranks.png"


def scores(name: str) -> list[dict]:
    """One row per method: its means over the folds, and its CPU time where it was timed."""
    labels = suite.load(name)[1]
    truth, tests = labels.to_numpy(), [test for _, test in suite.folds(labels)]
    folder = suite.CACHE / "default" / name
    fold_of = read_table(folder / "predictions.csv").groupby("row")["fold"].first().to_numpy()
    if any((fold_of[test] != fold).any() for fold, test in enumerate(tests, 1)):
        raise SystemExit(f"{name}: the rivals' folds are not those of the default's run.")

    rows = [
        {"method": row.combiner, "error": row.error_mean, "log_loss": row.log_loss_mean}
        for row in read_table(folder / "summary.csv").itertuples()
    ]
    rows[0] |= {"method": "default", "seconds": float(folder.with_suffix(".seconds").read_text())}
    for rival in RIVALS:
        run = np.load(suite.CACHE / rival / f"{name}.npz")
        wrong, for_truth = run["predicted"] != truth, run["support"][np.arange(len(truth)), truth]
        rows.append(
            {
                "method": rival,
                "error": 100 * np.mean([wrong[test].mean() for test in tests]),
                "log_loss": np.mean([log_loss(for_truth[None, test]) for test in tests]),
                "seconds": round(float(run["seconds"]), 1),
            }
        )
    return [{"dataset": name} | row for row in rows]


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}")


def report(half: str) -> None:
    table = pd.DataFrame([row for name in suite.names(half) for row in scores(name)]).round(6)
    table.to_csv(RESULTS / f"{half}.csv", index=False, lineterminator="\n")
    wide = table.pivot(index="dataset", columns="method")
    errors, losses = wide["error"], wide["log_loss"]
    compared = ["default", *RIVALS]
    ranking = rank_tests(errors[compared])
    if half == "test":
        FIGURE.write_bytes(figure_bytes(rank_figure(ranking), "png"))

    by_set = errors[compared].assign(hindsight=errors[SKLEARN].min(axis=1))
    show(f"=== The {half} half ===\nError, %", pd.concat([by_set, by_set.mean().to_frame("mean").T]))
    means = {"error": errors.mean(), "rank": ranking.mean_ranks, "log_loss": losses.mean()}
    means |= {"median_log_loss": losses.median(), "seconds": wide["seconds"].sum(min_count=1)}
    show("Methods, and the ablation", pd.DataFrame(means).loc[table["method"].unique()])
    print(f"\nCPU time, default over scikit-learn's four: {cost_ratio(table):.2f}")
    show(f"Friedman's χ² and p: {ranking.friedman}. Wilcoxon's tests:", ranking.pairs)
    for other in errors.columns.difference(compared):
        for metric in ("error", "log_loss"):
            pair = rank_tests(wide[metric][["default", other]]).pairs.iloc[0]
            counts = f"{pair.wins}-{pair.ties}-{pair.losses}"
            print(f"{metric}: {pair['first']} against {pair['second']}, {counts}, p = {pair.p_value:.3f}")


def cost_ratio(table: pd.DataFrame) -> float:
    seconds = table.groupby("method")["seconds"].sum()
    return seconds["default"] / seconds[SKLEARN].sum()


if __name__ == "__main__":
    RESULTS.mkdir(exist_ok=True)
    report("design")
    report("test")
    both = pd.concat(map(pd.read_csv, (RESULTS / "design.csv", RESULTS / "test.csv")))
    print(f"\nCPU time over the whole suite, default over scikit-learn's four: {cost_ratio(both):.2f}")
