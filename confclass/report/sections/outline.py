"""The sections of a report, in order."""

import yaml

from confclass.report.rendering.document import Cell, Listing, Section, Table, counted, number
from confclass.report.sections.across import across_sections
from confclass.report.sections.dataset import describe_folds, listed_settings, trial_section
from confclass.report.sections.diversity import diversity_sections
from confclass.report.sections.published import published_sections
from confclass.report.statistics.paired import ALPHA
from confclass.report.study.labels import Names
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial
from confclass.results.reading import Run


def outline(
    runs: list[Run], trials: list[Trial], skipped: list[str], metric: Metric, rope: float, names: Names
) -> list[Section]:
    return [
        _overview(runs, trials, skipped, metric, names),
        *(trial_section(trial, metric, names) for trial in trials),
        *across_sections(trials, metric, names),
        *(published_sections(trials, names) if metric.column == "error" else []),
        *diversity_sections(trials, metric, names),
        _key(trials, metric, rope, names),
        Section("Running it again", [], [_recipe(run) for run in runs]),
    ]


def _overview(
    runs: list[Run], trials: list[Trial], skipped: list[str], metric: Metric, names: Names
) -> Section:
    rows = []
    for trial in trials:
        settings = listed_settings(trial, names)
        best = settings[settings["best"]]
        others = settings["ranked"].sum() - 1
        close = f"{settings['beside_best'].sum()} of {others}" if trial.testable and others > 0 else ""
        rows.append(
            [
                Cell(trial.title),
                Cell(next(iter(best["name"]), "")),
                number(best["mean"].min(), metric.form),
                Cell(close),
                Cell(str(trial.data.rows)),
                Cell(str(len(trial.data.classes))),
                Cell(describe_folds(trial)),
            ]
        )
    header = [
        "dataset",
        "best setting",
        metric.heading,
        "cannot be told from it",
        "rows",
        "classes",
        "tested on",
    ]
    notes = [f"A best setting is picked on the test folds, so its {metric.noun} is optimistic."]
    table = Table(f"The lowest {metric.noun} on each data set", header, rows, labels=2, notes=notes)
    datasets = counted(len({trial.data.name for trial in trials}), "data set")
    opening = f"{counted(len(runs), 'run')} on {datasets}: {', '.join(run.name for run in runs)}."
    if len(trials) > len({trial.data.name for trial in trials}):
        opening += (
            " A data set appears twice where its rows, columns or folds differ: such results are not paired."
        )
    return Section("Overview", [], [opening, *skipped, table])


def _key(trials: list[Trial], metric: Metric, rope: float, names: Names) -> Section:
    lines = [
        f"Scores are the mean {metric.noun} ± its standard deviation over the folds; diff. is the setting's "
        "minus the baseline's."
    ]
    if any(trial.settings["p_value"].notna().any() for trial in trials):
        size = f"{rope:g}" + (" point" if rope == 1 else " points") * bool(metric.unit)
        lines += [
            "p is from the corrected resampled t-test on paired folds, with Holm's correction within the "
            f"data set. Significant means p < {ALPHA}. Settings that cannot be told apart may still differ.",
            f"better, equal and worse are the probabilities that the setting's {metric.noun} is more than "
            f"{size} below the baseline's, within {size} of it, or more than {size} above it.",
        ]
    return Section("How to read the tables", [*lines, *names.legend()])


def _recipe(run: Run) -> Listing:
    manifest = run.manifest
    command = f"confclass {manifest.command} config.yaml"
    if manifest.thresholds:
        command += " --thresholds " + ",".join(f"{value:.10g}" for value in manifest.thresholds)
    if run.confusion is not None:
        command += " --predictions"
    lines = ["Save this as config.yaml, then:", f"  {command}", "", "SHA-256"]
    for data in manifest.datasets:
        lines += [f"  {file.sha256}  {file.name}" for file in data.files]
        lines += [f"  {data.data_sha256}  {data.name}, as used", f"  {data.folds_sha256}  {data.name}, folds"]
    lines += [
        "",
        "Versions: " + ", ".join(f"{name} {version}" for name, version in manifest.versions.items()),
    ]
    comments = "".join(f"# {line}".rstrip() + "\n" for line in "\n".join(lines).splitlines())
    config = yaml.safe_dump(manifest.config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return Listing(run.name, f"{comments}\n{config}")
