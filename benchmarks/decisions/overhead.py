"""What ten metrics and four decisions add to the CPU time of the recommended setting.

python -m benchmarks.decisions.overhead
"""

import time

from confclass import run

ROUNDS = 3
PLAIN = {"dataset": "pima", "cv": {"folds": 10, "repeats": 1}}
JUDGED = PLAIN | {
    "metrics": "f1 auc average_precision brier log_loss precision recall g_mean mcc cost".split(),  # noqa: SIM905
    "costs": {"positive": {"negative": 5}},
    "decision": ["least_cost", "cut", {"method": "reject", "max_error": 10}, "conformal"],
}


def seconds(config: dict) -> float:
    start = time.process_time()
    run(config)
    return time.process_time() - start


if __name__ == "__main__":
    rounds = [(seconds(PLAIN), seconds(JUDGED)) for _ in range(ROUNDS)]
    plain, judged = map(min, zip(*rounds, strict=True))
    print(f"Pima, 10 folds: {plain:.2f} s; with ten metrics and four decisions {judged:.2f} s", end=" ")
    print(f"({judged / plain - 1:+.0%})")
