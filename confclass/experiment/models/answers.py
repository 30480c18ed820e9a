"""The table that `predict` gives, a block of rows at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from confclass.datasets.dataset import NewRows
from confclass.datasets.table import Table
from confclass.decisions import Decided
from confclass.experiment.models.recipe import State
from confclass.pipeline.explanation import explain
from confclass.pipeline.fitted import FittedPipeline

_COLUMNS_NAMED = 12  # per member; the rest are counted


def answer(
    state: State, classes: Sequence[Any], new: NewRows, rows: slice, with_reasons: bool
) -> pd.DataFrame:
    outputs = None if new.outputs is None else new.outputs.take(rows)
    table = state.encoding.encode(new.features.iloc[rows], outputs)
    columns = _classified(state.pipeline, table, classes)
    if with_reasons:
        columns |= _reasons(state.pipeline, table, list(new.features))
    copied = {
        f"{name} (copied)" if name in ("row", *columns) else name: cells[rows]
        for name, cells in new.copied.items()
    }
    return pd.DataFrame({"row": new.rows[rows]} | copied | columns)


def _classified(fitted: FittedPipeline, table: Table, classes: Sequence[Any]) -> dict[str, Any]:
    supports, decisions = [], []
    for outcome in fitted.outcomes(table):
        supports.append(outcome.support[0])
        decisions.append(Decided(outcome.predicted[0]))
    support, decided = np.concatenate(supports), Decided.joined(decisions)
    return {
        "predicted": pd.Series(classes).to_numpy()[decided.predicted],
        **{f"support_{name}": support[:, position] for position, name in enumerate(classes)},
        **decided.columns(classes),
    }


def _reasons(fitted: FittedPipeline, table: Table, names: list[str]) -> dict[str, Any]:
    why, roster = explain(fitted, table), fitted.steps[0].team.roster

    def described(member: int) -> str:
        seen = [names[column] for column in roster[member].columns]
        return f"#{member + 1} {roster[member].name} [{_listed(seen, len(names))}]"

    members = {member: described(member) for member in np.unique(why.trusted) if member >= 0}
    trusted = ["; ".join(members[member] for member in row if member >= 0) for row in why.trusted.tolist()]
    return {"members_kept": why.kept, "top_confidence": why.top_confidence, "trusted_members": trusted}


def _listed(seen: list[str], columns: int) -> str:
    if len(seen) <= _COLUMNS_NAMED:
        return ", ".join(seen)
    if len(seen) == columns:
        return "all columns"
    return f"{', '.join(seen[:_COLUMNS_NAMED])} and {len(seen) - _COLUMNS_NAMED} more"
