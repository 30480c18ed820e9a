"""DESlib's predictions for one split, and the rows that a tie or a draw decides, as JSON.

It runs in DESlib's environment. Ties are read from DESlib's own competences, so no fault of confclass can
move a row out of the comparison.
"""

import json
import sys
from typing import Any, NamedTuple

import numpy as np
from deslib import dcs, des, static
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin

from benchmarks.agreement.pool import pool_from

PRESETS = {
    "ola": dcs.OLA,
    "lca": dcs.LCA,
    "mla": dcs.MLA,
    "rank": dcs.Rank,
    "mcb": dcs.MCB,
    "a_priori": dcs.APriori,
    "a_posteriori": dcs.APosteriori,
    "knora_u": des.KNORAU,
    "knora_e": des.KNORAE,
    "des_p": des.DESP,
    "knop": des.KNOP,
    "meta_des": des.METADES,
    "des_knn": des.DESKNN,
    "des_clustering": des.DESClustering,
    "des_mi": des.DESMI,
    "rrc": des.RRC,
    "des_kl": des.DESKL,
    "exponential": des.Exponential,
    "logarithmic": des.Logarithmic,
    "minimum_difference": des.MinimumDifference,
    "static_selection": static.StaticSelection,
    "single_best": static.SingleBest,
}
TIE = 1e-9
DRAWS = 300  # orders in which tied members are tried, where a fixed number of them is chosen


class GivenClusters(ClusterMixin, BaseEstimator):
    """The clusters that confclass found, as k-means starts from a random draw."""

    def __init__(self, centres: np.ndarray) -> None:
        self.centres, self.n_clusters = centres, len(centres)

    def fit(self, x: np.ndarray) -> "GivenClusters":
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return cdist(x, self.centres)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.transform(x).argmin(axis=1)


class Split(NamedTuple):
    test: np.ndarray
    votes: np.ndarray  # (test rows, members, classes)
    accuracy: np.ndarray  # (members,), on the reference


def build(spec: dict[str, Any], pool: list, centres: np.ndarray) -> Any:
    options: dict[str, Any] = {"n_jobs": 1, "random_state": 0}
    if spec.get("fire"):
        options["DFP"] = True
    if spec.get("easy_rows"):
        options |= {"with_IH": True, "IH_rate": spec["easy_rows"]}
    if spec["method"] == "des_clustering":
        options["clustering"] = GivenClusters(centres)
    return PRESETS[spec["method"]](pool, **options)


def level(totals: np.ndarray) -> np.ndarray:
    """Where the two leading classes have as many votes."""
    leading = np.sort(totals, axis=1)[:, -2:]
    return leading[:, 1] - leading[:, 0] <= TIE


def open_among(split: Split, equals: np.ndarray) -> np.ndarray:
    """Where the members from which one is taken pick different classes."""
    return np.count_nonzero((split.votes * equals[:, :, None]).any(axis=1), axis=1) > 1


def open_in_top(split: Split, stages: list[tuple[np.ndarray, int]]) -> np.ndarray:
    """Where some order of tied members changes the vote. Each stage keeps a count of the highest."""
    rng, winners = np.random.default_rng(0), []
    shape = split.votes.shape[:2]
    for _ in range(DRAWS):
        # Members of one class tend to be preferred together, which finds the extremes sooner.
        noise = (
            TIE * (rng.random(shape) + split.votes @ rng.random(split.votes.shape[2]) * rng.random() * 4) / 5
        )
        kept = np.ones(shape, dtype=bool)
        for values, count in stages:
            order = np.argsort(-np.where(kept, values + noise, -np.inf), axis=1)
            kept = order.argsort(axis=1) < count
        totals = np.einsum("rmc,rm->rc", split.votes, kept)
        winners.append(np.where(level(totals), -1, totals.argmax(axis=1)))
    return (np.ptp(winners, axis=0) > 0) | (np.min(winners, axis=0) < 0)


def undecided(model: Any, split: Split) -> np.ndarray:
    """The test rows on which another order of the members or classes, or another draw, could differ."""
    if isinstance(model, static.SingleBest):
        return open_among(split, split.accuracy[None] == split.accuracy.max())
    if isinstance(model, static.StaticSelection):
        return open_in_top(split, [(split.accuracy, model.n_classifiers_ensemble_)])
    distances, region = model.get_competence_region(split.test)
    if isinstance(model, des.DESClustering):
        stages = [
            (model.performance_cluster_[region], model.N_),
            (model.diversity_cluster_[region], model.J_),
        ]
        return open_in_top(split, stages)
    if isinstance(model, des.DESKNN):
        accuracy, diversity = model.estimate_competence(region)
        return open_in_top(split, [(accuracy, model.N_), (diversity, model.J_)])
    if isinstance(model, des.DESMI):
        return open_in_top(split, [(np.log(model.estimate_competence(region).clip(1e-300)), model.N_)])
    if hasattr(model, "selection_method"):
        competence = np.asarray(model.estimate_competence(region, distances, split.votes.argmax(axis=2)))
        competence = competence * model._get_DFP_mask(region)
        reach = model.diff_thresh if model.selection_method == "diff" else TIE
        return open_among(split, competence.max(axis=1, keepdims=True) - competence < reach)
    return level(model.predict_proba(split.test))


if __name__ == "__main__":
    given, answers = np.load(sys.argv[1]), []
    reference, labels, test = given["reference"], given["labels"], given["test"]
    pool = pool_from(given["slopes"], given["intercepts"], np.unique(labels))
    picks = np.column_stack([member.predict(test) for member in pool])
    accuracy = np.array([member.score(reference, labels) for member in pool])
    split = Split(test, np.eye(labels.max() + 1)[picks], accuracy)
    for spec in json.loads(sys.argv[2]):
        model = build(spec, pool, given["centres"]).fit(reference, labels)
        answers.append({"predicted": model.predict(test).tolist(), "open": undecided(model, split).tolist()})
    print(json.dumps(answers))
