"""What a classifier is: it fits a whole plan at once."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from confclass.core.arrays import LOG_ZERO, Floats
from confclass.core.method import Method
from confclass.core.seeds import Seed
from confclass.core.team import Members
from confclass.core.training import Plan, Training

Priors = Literal["empirical", "uniform"]


class Classifier(Method, abstract=True):
    slot: ClassVar[str] = "classifier"

    def fit(self, training: Training, plan: Plan, seed: Seed) -> Members:
        raise NotImplementedError

    def warm_up(self) -> None:
        """Compile what `fit` needs. It is called before workers start, so that they don't each compile."""

    def parts(self) -> list["Classifier"]:
        """The classifiers that each fit the plan."""
        return [self]

    def parameters_by_class(self, names: Sequence[Any]) -> list[str]:
        """The parameters that name classes. One that names none of `names` is refused."""
        return []

    def cells(self, members: int, rows: int, columns: int, classes: int) -> int:
        """Roughly how many numbers the fitted members hold."""
        return members * rows * 4

    @classmethod
    def adopt(cls, foreign: Any) -> Any:
        if isinstance(foreign, type) or hasattr(foreign, "get_params"):
            return {"method": "sklearn", "class": foreign}
        return super().adopt(foreign)


def log_priors(sizes: Floats, priors: Priors) -> Floats:
    """Logarithms of the priors, up to a constant, from the rows that members saw of each class."""
    return np.where(sizes > 0, np.log(np.maximum(sizes, 1)) * (priors == "empirical"), LOG_ZERO)
