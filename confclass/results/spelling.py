"""One spelling for the keys of all result tables, whatever their format and columns."""

import re
from typing import Any

import pandas as pd

from confclass.results.tables import KEY

FULL_KEY = [*KEY, "decision"]
DEFAULT_DECISION = "largest"
# What a decision that may withhold its answer adds to summary.csv, and how a table heads it.
ABSTENTION = {
    "answered_mean": "answered %",
    "answered_error_mean": "their error %",
    "set_coverage_mean": "coverage %",
    "set_size_mean": "set size",
}

# In format 1, `meta_des` named this pair of methods and not META-DES.
_FORMER_META_DES = re.compile(r"meta_des(?:\(k=(\d+)\))?")
_FORMER_K = 7
_FORMER_COMBINER = {"method": "filtered_vote", "threshold": 0.5, "fallback": "all"}
_FORMER_COMBINER_LABEL = "filtered_vote(fallback=all, threshold=0.5)"
_LEARNED_K = 20  # the default of `learned`, which its label leaves out


def with_decision(table: pd.DataFrame) -> pd.DataFrame:
    """A table of settings with the `decision` column, which is written only where the config names one."""
    if "reference" in table and "decision" not in table:
        return table.assign(decision=DEFAULT_DECISION)
    return table


def respelled(table: pd.DataFrame, format_number: int) -> pd.DataFrame:
    """A result table with every part of the key, and with the labels that its methods have today."""
    table = with_decision(table)
    if format_number > 1 or "combiner" not in table:
        return table
    for label in table["combiner"].unique():
        if former := _FORMER_META_DES.fullmatch(label):
            k = int(former[1] or _FORMER_K)
            measure = "learned" if k == _LEARNED_K else f"learned(k={k})"
            table = table.copy()
            table.loc[table["combiner"] == label, ["confidence", "combiner"]] = (
                measure,
                _FORMER_COMBINER_LABEL,
            )
    return table


def respelled_configs(config: dict[str, Any], format_number: int) -> list[dict[str, Any]]:
    """Configs that give a stored config's results today.

    A config pairs every measure with every combiner, so the former `meta_des` needs one of its own.
    """
    combiners = config.get("combiner", [])
    former = [spec for spec in combiners if format_number == 1 and spec["method"] == "meta_des"]
    if not former:
        return [config]
    measures = [{"method": "learned", "k": spec["k"]} for spec in former]
    own = config | {"confidence": measures, "combiner": [_FORMER_COMBINER]}
    others = [spec for spec in combiners if spec not in former]
    if not others:
        return [own]
    return [config | {"combiner": others}, own | {"name": f"{config['name']}-learned"}]
