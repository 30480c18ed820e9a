"""The memory that a run's splits and result tables take in the main process."""

from confclass import memory

_FOLD_BYTES = 1_500  # a FoldResult, before its arrays
_ROW_BYTES = 500  # a row of a result table: as arrays, in a DataFrame and as text


def table_bytes(settings: int, folds: int, test_rows: int, predictions: bool) -> int:
    """For one data set; `test_rows` counts every repeat."""
    rows = settings * (folds + test_rows * predictions)
    return rows * _ROW_BYTES + folds * _FOLD_BYTES + test_rows * 20


def require_room(needed: int) -> None:
    remedy = "Lower `cv.repeats`, shorten the grid, or leave out --predictions."
    memory.require(needed, "Holding the folds and results", remedy)
