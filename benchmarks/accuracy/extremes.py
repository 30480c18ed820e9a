"""Fit the default once on tables too large for the tests, beside a random forest."""

import time

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import suite
from confclass import ConfidenceEnsemble

SHAPES = [(1_000, 500, 3), (20_000, 20, 2)]  # training rows, columns, classes
TEST_ROWS = 2_000


def measure(rows: int, columns: int, classes: int) -> list[dict]:
    x, y = make_classification(
        rows + TEST_ROWS, columns, n_informative=12, n_classes=classes, random_state=suite.SEED
    )
    models = {
        "default": ConfidenceEnsemble(random_state=suite.SEED),
        "random_forest": RandomForestClassifier(200, random_state=suite.SEED),
    }
    results = []
    for method, model in models.items():
        start = time.process_time()
        support = model.fit(x[:rows], y[:rows]).predict_proba(x[rows:])
        results.append(
            {"rows": rows, "columns": columns, "classes": classes, "method": method}
            | {"seconds": round(time.process_time() - start, 1)}
            | {
                "error": 100 * (support.argmax(axis=1) != y[rows:]).mean(),
                "log_loss": log_loss(y[rows:], support),
            }
        )
        print(results[-1], flush=True)
    return results


if __name__ == "__main__":
    with threadpool_limits(1):
        table = pd.DataFrame([row for shape in SHAPES for row in measure(*shape)])
    table.round(3).to_csv(suite.HERE / "results" / "extremes.csv", index=False, lineterminator="\n")
