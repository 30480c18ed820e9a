"""A model file of format 1, as it was first written, opens in every release. Never write it again.

It holds 150 of the tutorial's flights, with dates, levels, holes, saved outputs, tuning and a decision.
"""

import io
from pathlib import Path

import pandas as pd

from tests.cli.commands import call

STORED = Path(__file__).parent / "model-format-1"


def test_a_stored_model_gives_the_predictions_that_it_gave():
    # Any change to the source makes the stored state unusable, so this fits again from the stored table.
    result = call(
        "predict", STORED / "flights.confclass", STORED / "new.csv", "--copy", "flight", "--explain"
    )
    expected = pd.read_csv(STORED / "predicted.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.stdout)), expected, atol=1e-7)
    assert "Cross-validated: cost" in result.stderr
