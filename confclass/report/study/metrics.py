"""The scores that a report can be based on. Lower is better in all."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    column: str  # in folds.csv
    noun: str
    unit: str
    form: str
    rope: float

    @property
    def heading(self) -> str:
        return f"{self.noun} {self.unit}".strip()

    @property
    def axis(self) -> str:
        return ", ".join(filter(None, [self.noun.capitalize(), self.unit]))

    def show(self, value: float) -> str:
        return f"{value:{self.form}}{self.unit}"


METRICS = {
    "error": Metric("error", "error", "%", ".2f", 1.0),
    "balanced_error": Metric("balanced_error", "balanced error", "%", ".2f", 1.0),
    "log_loss": Metric("log_loss", "log loss", "", ".3f", 0.01),
}
