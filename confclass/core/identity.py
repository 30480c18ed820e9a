"""What makes two methods the same: their class and their values, however they are shown."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from pickle import PicklingError
from types import FunctionType
from typing import Any

import joblib
import numpy as np


@dataclass(frozen=True)
class Identity:
    """Equal just for methods that have the same class and values."""

    text: str
    modules: frozenset[str] = field(compare=False)  # those that define its classes and functions
    lasting: bool = field(compare=False)  # whether another process would give it the same text

    @classmethod
    def of(cls, value: Any) -> "Identity":
        speller = _Speller()
        text = speller.spell(value)
        return cls(text, frozenset(speller.modules), speller.lasting)


class _Speller:
    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.lasting = True

    def spell(self, value: Any) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return repr(value)
        if isinstance(value, Mapping):
            pairs = sorted(f"{self.spell(key)}: {self.spell(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(self.spell, value)) + "]"
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        return self._definition(type(value)) + self._content(value)

    def _content(self, value: Any) -> str:
        if isinstance(value, partial):
            return self.spell([value.func, value.args, value.keywords])
        if hasattr(type(value), "decisive_values"):
            return self.spell(value.decisive_values())
        if hasattr(value, "get_params") and not _has_learned(value):
            return self.spell(value.get_params(deep=False))
        try:
            return f"#{joblib.hash(value)}"
        except (PicklingError, TypeError, AttributeError):  # it holds a lambda, a lock or the like
            return self._address(value)

    def _definition(self, defined: Any) -> str:
        self.modules.add(defined.__module__)
        name = f"{defined.__module__}.{defined.__qualname__}"
        steps = defined.__qualname__.split(".")
        found = reduce(
            lambda owner, step: getattr(owner, step, None), steps, sys.modules.get(defined.__module__)
        )
        # The name of a lambda, or of what is defined in a function, doesn't say which one is meant.
        return name if found is defined else name + self._address(defined)

    def _address(self, value: Any) -> str:
        self.lasting = False
        return f"@{id(value)}"


def _has_learned(estimator: Any) -> bool:
    return any(
        name.endswith("_") and not name.startswith("__") for name in getattr(estimator, "__dict__", ())
    )
