"""A sweep table as curves: one for each team and confidence measure."""

from dataclasses import dataclass

import pandas as pd

from confclass.report.study.labels import Names

TEAM = ["dataset", "ensemble", "classifier", "reference"]
AUTO = "filtered_mean(threshold=auto)"
FIXED_THRESHOLD = r"filtered_mean\(threshold=(\d[\d.e+-]*)\)"


@dataclass
class Curve:
    """Rows of sweep.csv."""

    points: pd.DataFrame  # `mean` at threshold 0, then `filtered_mean` by rising threshold
    best: pd.Series  # the threshold with the lowest error on the test folds
    auto: pd.Series
    dynamic_best: pd.Series

    @property
    def mean(self) -> pd.Series:
        return self.points.iloc[0]

    @property
    def measure(self) -> str:
        return self.mean["confidence"]


def curves_by_team(sweep: pd.DataFrame) -> list[list[Curve]]:
    return [
        [_curve(rows) for _, rows in team.groupby("confidence", sort=False)]
        for _, team in sweep.groupby(TEAM, sort=False)
    ]


def _curve(rows: pd.DataFrame) -> Curve:
    def of(combiner: str) -> pd.DataFrame:
        return rows[rows["combiner"] == combiner]

    filtered = of("filtered_mean").sort_values("threshold")
    return Curve(
        points=pd.concat([of("mean"), filtered]).drop_duplicates("threshold"),
        best=filtered.iloc[filtered["error_mean"].round(7).argmin()],
        auto=of(AUTO).iloc[0],
        dynamic_best=of("dynamic_best").iloc[0],
    )


def team_title(row: pd.Series, names: Names) -> str:
    dataset, ensemble, classifier, reference = (names(row[part]) for part in TEAM)
    return f"{dataset}: {ensemble} + {classifier}, reference {reference}"
