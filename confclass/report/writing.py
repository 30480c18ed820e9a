"""What the `report` command does: read the runs, compare, and write the report's own files."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from confclass.errors import InputError
from confclass.report.rendering.latex import sections_latex
from confclass.report.rendering.layout import sections_text
from confclass.report.rendering.markdown import sections_markdown
from confclass.report.rendering.page import FIGURES, render_page
from confclass.report.sections.outline import outline
from confclass.report.statistics.comparisons import compare_all, comparisons_table
from confclass.report.study.labels import Names
from confclass.report.study.metrics import METRICS
from confclass.report.study.trials import gather
from confclass.results.reading import read_runs
from confclass.results.tables import to_csv

_FORMATS = {"text": sections_text, "markdown": sections_markdown, "latex": sections_latex}
_FIGURE_FILES = ["sweep-*.pdf", "grid-*.pdf", "ranks-*.pdf", "diversity.pdf"]


def write_report(
    path: Path,
    metric_name: str,
    baseline: str | None,
    rope: float | None,
    form: str,
    note: Callable[[str], None],
) -> str:
    """Write report.html, comparisons.csv and the figures in `path`, and return what to print."""
    skipped = []

    def skip(folder: Path, reason: str) -> None:
        note(f"Skipped {folder}: {reason}.")
        skipped.append(f"Skipped {folder.name}: {reason}.")

    metric = METRICS[metric_name]
    rope = metric.rope if rope is None else rope
    runs = read_runs(path, skip)
    trials = gather(runs, metric)
    names = Names(pd.concat([trial.settings for trial in trials]))
    trials = compare_all(trials, baseline, rope, names, note)
    sections = outline(runs, trials, skipped, metric, rope, names)
    comparisons = to_csv(comparisons_table(trials, metric))
    page, pdfs = render_page(sections)

    try:
        (path / "comparisons.csv").write_bytes(comparisons.encode())
        (path / "report.html").write_bytes(page.encode())
        _replace_figures(path / FIGURES, pdfs)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or path}: {error.strerror}. Close it if it is open, or report "
            "on a copy of the results in a folder that you can write to."
        ) from None
    note(f"Wrote {path / 'report.html'}, comparisons.csv{f' and {FIGURES}/' if pdfs else ''}")
    return comparisons if form == "csv" else _FORMATS[form](sections)


def _replace_figures(folder: Path, pdfs: dict[str, bytes]) -> None:
    # A figure of a run that is gone, or of another metric, must not end up in a paper.
    for stale in [file for pattern in _FIGURE_FILES for file in folder.glob(pattern)]:
        stale.unlink()
    for name, content in pdfs.items():
        folder.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
