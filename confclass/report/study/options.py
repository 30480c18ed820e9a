"""What the user asks of a report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The options that shape the sections. See `confclass report --help`."""

    baseline: str | None
    rope: float
    post_hoc: str
    full: bool
