"""The methods of one key, each once and each with a label of its own."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

from confclass.core.identity import Identity
from confclass.core.method import Method
from confclass.errors import SpecError


def distinct_methods(kind: Any, value: Any, beside: Sequence[Method] = ()) -> list[Any]:
    """`beside` are the methods of another key that share a column of the tables with these."""
    if value is None:
        raise SpecError("The value is empty. Name a method, or leave the key out.")
    distinct: dict[Identity, Method] = {}
    for method in kind.expand(value):
        distinct.setdefault(method.identity, method)

    owners = {method.label: method.identity for method in beside}
    for identity, method in distinct.items():
        label, number = method.label, 1
        if owners.get(label, identity) != identity and label != full_label(method):
            raise SpecError(
                f"Two different methods are shown as '{label}'. Give one of them another `alias`."
            )
        # Methods that differ only where a label cannot show it, as in a lambda, are numbered.
        while owners.setdefault(method.label, identity) != identity:
            number += 1
            method.alias = f"{label} #{number}"
    return list(distinct.values())


def aliases_of(methods: Iterable[Method]) -> dict[str, str]:
    """What each alias stands for."""
    labels = {method.label: full_label(method) for method in methods}
    return {shown: full for shown, full in labels.items() if shown != full}


def full_label(method: Method) -> str:
    """The label that the method would have without an alias."""
    if method.alias is None or "alias" in method.defaults():  # a user's class may have such a parameter
        return method.label
    plain = copy(method)
    plain.alias = None
    return plain.label
