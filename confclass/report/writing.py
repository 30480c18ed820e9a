"""What the `report` command does: read the runs, compare, and write the report's own files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from confclass.files import write_whole
from confclass.report.rendering.document import Section
from confclass.report.rendering.latex import sections_latex, tables_latex
from confclass.report.rendering.layout import sections_text
from confclass.report.rendering.markdown import sections_markdown
from confclass.report.rendering.page import FIGURES, render_page
from confclass.report.sections.outline import MOST_DRAWN, draws_all, outline, study_name
from confclass.report.sections.pictures import KINDS
from confclass.report.statistics.baselines import named_baselines
from confclass.report.statistics.comparisons import compare_all, comparisons_table
from confclass.report.statistics.ranks import FEWEST_DATASETS
from confclass.report.study.labels import Names
from confclass.report.study.metrics import choose_metric, held_metrics
from confclass.report.study.missing import figures_to_add
from confclass.report.study.narrowing import wanted_settings
from confclass.report.study.options import Options
from confclass.report.study.panels import panels
from confclass.report.study.trials import Trial, gather
from confclass.results.reading import read_runs
from confclass.results.tables import to_csv

_LATEX_HINT = "For one narrow column, add --latex-width 345. For each data set's own table, add --full."
_FIGURE_FILES = [*(f"{kind}-*.pdf" for kind in ["sweep", "grid", "ranks", *KINDS]), "diversity.pdf"]


def write_report(
    path: Path,
    note: Callable[[str], None],
    *,
    metric: str | None = None,
    only: Sequence[str] = (),
    baseline: str | None = None,
    rope: float | None = None,
    post_hoc: str = "wilcoxon",
    full: bool = False,
    form: str = "text",
    latex_width: float | None = None,
) -> str:
    """Write report.html, comparisons.csv and the figures in `path`, and return what to print."""
    remarks = []  # for the page; `note` hears them too

    def remark(sentence: str) -> None:
        note(sentence)
        remarks.append(sentence)

    def skip(folder: Path, reason: str) -> None:
        note(f"Skipped {folder}: {reason}.")
        remarks.append(f"Skipped {folder.name}: {reason}.")

    found = read_runs(path, skip)
    chosen = choose_metric(found, metric, remark)
    runs = [run for run in found if chosen.name in held_metrics(run)]
    for run in found:
        if run not in runs:
            skip(run.folder, f"it doesn't hold {chosen.name}. Add that to its config's `metrics`")
    options = Options(baseline, chosen.rope if rope is None else rope, post_hoc, full)

    trials = gather(runs, chosen)
    names = Names(pd.concat([trial.settings for trial in trials]))
    if only:
        trials = _narrowed(trials, only, baseline, names)
        runs = [run for run in runs if any(run in trial.runs for trial in trials)]
    trials = compare_all(trials, baseline, options.rope, names, note)
    if not draws_all(trials, options):
        remark(f"With more than {MOST_DRAWN} data sets, their own figures are left out; --full draws them.")
    elif missing := figures_to_add([run.manifest.model_dump() for run in runs], asked_only=False):
        remark(f"For more figures, run again with {'; '.join(missing)}.")

    sections = outline(runs, trials, remarks, options, names)
    comparisons = to_csv(comparisons_table(trials))
    page, pdfs = render_page(study_name(runs), sections, latex_width)
    _write(path, page, comparisons, pdfs)
    note(f"Wrote {path / 'report.html'}, comparisons.csv{f' and {FIGURES}/' if pdfs else ''}")

    if form == "latex":
        return _latex(sections, not full and _is_one_study(trials), latex_width)
    return (
        comparisons
        if form == "csv"
        else {"text": sections_text, "markdown": sections_markdown}[form](sections)
    )


def _narrowed(trials: list[Trial], only: Sequence[str], baseline: str | None, names: Names) -> list[Trial]:
    narrowed = []
    for trial, kept in zip(trials, wanted_settings(trials, only, names), strict=True):
        if kept.any():
            # A baseline that is named stays, whatever its label.
            baselines = None if baseline is None else named_baselines(trial.settings, baseline, names)
            if baselines is not None:
                kept[np.unique(baselines[kept])] = True
            narrowed.append(trial.narrowed(kept))
    return narrowed


def _is_one_study(trials: list[Trial]) -> bool:
    """Whether one table across data sets has enough of them for its tests, and lacks none."""
    datasets = {trial.data.data_sha256 for trial in trials}
    return len(datasets) >= FEWEST_DATASETS and any(
        len(panel.trials) + len(panel.unscored) == len(datasets) for panel in panels(trials)
    )


def _latex(sections: list[Section], is_study: bool, width: float | None) -> str:
    """A study's paper wants the tables across the data sets, and not one for each."""
    if not is_study:
        return sections_latex(sections, width)
    leading = [part for section in sections if section.leads for part in section.parts]
    return tables_latex([*leading, _LATEX_HINT], width)


def _write(path: Path, page: str, comparisons: str, pdfs: dict[str, bytes]) -> None:
    # The page goes first: it is the largest file, so a full disk most likely leaves the earlier report whole.
    write_whole(path / "report.html", page.encode())
    write_whole(path / "comparisons.csv", comparisons.encode())
    for name, content in pdfs.items():
        write_whole(path / FIGURES / name, content)
    # A figure of a run that is gone, or of another metric, must not end up in a paper.
    for pattern in _FIGURE_FILES:
        for file in (path / FIGURES).glob(pattern):
            if file.name not in pdfs:
                file.unlink()
