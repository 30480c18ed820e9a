"""The `predict` command."""

import os
from pathlib import Path

import click

from confclass.cli.shared import jobs_option, quiet_option, read_config, set_option, speaking
from confclass.errors import InputError

_NOT_CSV = ".xlsx .xlsm .xls .ods .parquet .pq .arff .json .jsonl .tsv .html .gz .zip"


@click.command(short_help="Train on a config's data set, and classify the rows of a file.")
@click.argument("config", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--explain", is_flag=True, help="Add the members kept, the top confidence and the most trusted."
)
@click.option(
    "--copy", multiple=True, metavar="COLUMN", help="Repeat a column of FILE, such as an id. May be repeated."
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the CSV here, and not to standard output.",
)
@click.option(
    "--results",
    type=click.Path(path_type=Path),
    default="results",
    show_default=True,
    metavar="DIR",
    help="Where the finished run of a grid is, or is to go.",
)
@jobs_option
@set_option
@quiet_option
def predict(
    config: Path,
    file: Path,
    explain: bool,
    copy: tuple[str, ...],
    out: Path | None,
    results: Path,
    jobs: int | None,
    changes: tuple[str, ...],
    quiet: bool,
) -> None:
    """Train on CONFIG's whole data set, and print as CSV the class and supports of each row of FILE.

    FILE's columns are found by name; it needs no target. If CONFIG is a grid, the setting with the lowest
    error in the matching finished run is used, and the config is run first if there is none.

    \b
    Example:
      confclass predict configs/loans.yaml new.csv --explain --out predictions.csv
    """
    from confclass.experiment.execution.runner import Runner
    from confclass.experiment.models import prediction
    from confclass.results.tables import to_csv

    with speaking(quiet):
        document = read_config(config, changes)
        if out is not None:
            _check_out(out, [config, file, *prediction.data_files(document)])
        table = prediction.predict(document, file, Runner(results, jobs, progress=not quiet), explain, copy)
    content = to_csv(table).encode()
    if out is None:
        click.echo(content, nl=False)
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content)


def _check_out(out: Path, inputs: list[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out {out} would overwrite an input. Name another file.")
    if out.suffix.lower() in _NOT_CSV.split():
        raise InputError(f"--out {out}: the predictions are written as CSV. End the name with .csv.")
    nearest = next(path for path in [out, *out.absolute().parents] if path.exists())
    if not os.access(nearest, os.W_OK) or not (nearest is out or nearest.is_dir()):
        raise InputError(f"--out {out} cannot be written. Name another file.")
