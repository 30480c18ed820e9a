"""Do the presets predict what DESlib predicts, with the same 100 perceptrons and the same reference rows?

python -m benchmarks.agreement.compare [SPLITS]
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from benchmarks.agreement.pool import SoftmaxPerceptron
from benchmarks.speed.commands import ROOT, peer, show
from confclass import ConfidenceEnsemble
from confclass.classifiers import Fitted
from confclass.combiners import Combiner
from confclass.combiners.presets.base import Preset

DATASETS = ["pima", "credit-g", "vehicle", "segment"]
PRESETS = [name for name, kind in Combiner.catalogue().items() if issubclass(kind, Preset)]
SPECS = [
    *({"method": name} for name in [*PRESETS, "static_selection", "single_best"]),
    *({"method": name, "fire": True} for name in ["ola", "knora_u", "knora_e", "des_p", "knop", "meta_des"]),
    *({"method": name, "easy_rows": 0.3} for name in ["knora_u", "knora_e"]),
]
TARGET = 99  # percent of the rows that no tie or draw decides


def compared(dataset: str, seed: int) -> pd.DataFrame:
    """A row for each method and test row of one 50/25/25 split."""
    table = pd.read_csv(ROOT / f"data/{dataset}.csv")
    x, y = table.drop(columns="class").to_numpy(float), np.unique(table["class"], return_inverse=True)[1]
    train, rest, y_train, y_rest = train_test_split(x, y, test_size=0.5, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(train)
    # A little noise leaves no two neighbours at the same distance, where the tools' tie rules differ.
    rest = scaler.transform(rest) + np.random.default_rng(seed).normal(0, 1e-3, rest.shape)
    reference, test, labels, truth = train_test_split(
        rest, y_rest, test_size=0.5, stratify=y_rest, random_state=seed
    )
    pool = BaggingClassifier(SoftmaxPerceptron(), n_estimators=100, random_state=seed)
    pool.fit(scaler.transform(train), y_train)

    team = Fitted(model=pool, unpack=True)
    models = [
        ConfidenceEnsemble("single", team, combiner=spec, scale="none").fit(reference, labels)
        for spec in SPECS
    ]
    clustering = models[SPECS.index({"method": "des_clustering"})]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            Path(folder, "split.npz"),
            slopes=[member.coef_ for member in pool],
            intercepts=[member.intercept_ for member in pool],
            reference=reference,
            labels=labels,
            test=test,
            centres=clustering.measure_.space_.centres_,
        )
        answers = peer("benchmarks.agreement.peer", f"{folder}/split.npz", json.dumps(SPECS))
    return pd.concat(
        pd.DataFrame(theirs).assign(
            ours=model.predict(test), truth=truth, dataset=dataset, method=model.combiner_.label
        )
        for model, theirs in zip(models, answers, strict=True)
    )


def main(splits: int) -> None:
    warnings.filterwarnings(
        "ignore", "Column .* far"
    )  # the noise makes a 0/1 column look as if it had outliers
    rows = pd.concat(compared(dataset, seed) for dataset in DATASETS for seed in range(splits))
    rows["same"] = 100 * (rows["ours"] == rows["predicted"])
    lines, short = [], []
    for method, own in rows.groupby("method", sort=False):
        shares = own[~own["open"]].groupby("dataset")["same"].mean()[DATASETS]
        errors = [100 * (own[tool] != own["truth"]).mean() for tool in ("ours", "predicted")]
        figures = [f"{figure:.1f}" for figure in (own["same"].mean(), *errors)]
        lines.append([f"`{method}`", *(f"{share:.1f}" for share in shares), str(own["open"].sum()), *figures])
        short += [method] * bool(shares.min() < TARGET)
    print(f"{len(rows) // len(SPECS):,} test rows\n")
    show(["Method", *DATASETS, "Rows left out", "All rows", "Error here", "Error in DESlib"], lines)
    if short:
        raise SystemExit(f"Below {TARGET}% on a data set: {', '.join(short)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
