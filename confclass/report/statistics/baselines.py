"""Which setting each setting is tested against."""

import re
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confclass.errors import InputError, suggest
from confclass.report.study.labels import METHODS, PARTS, Names, is_bound, method

Positions = NDArray[np.intp]  # for each setting, the position of another; −1 for none

# The papers' names for combiners and measures, which the sweep figure uses too.
_ABBREVIATIONS = {
    "mva": "mean",
    "fmva": "filtered_mean",
    "dbs": "dynamic_best",
    "sbs": "single_best",
    "la": "local_accuracy",
    "lcs": "class_separability",
}
_SAVED_MEMBER = re.compile(r"saved\(member=(.+)\)")  # users know it by its key in `outputs`


def singles(settings: pd.DataFrame) -> Positions:
    """For each setting, the lone classifier of its kind."""
    return _of_same_classifier(settings, settings[(settings["combiner"] == "") & settings["ranked"]])


def default_baselines(settings: pd.DataFrame) -> Positions:
    """The `single` row of the same classifier, else the first setting. A baseline is its own."""
    chosen = singles(settings)
    own = chosen == np.arange(len(settings))
    # A lone classifier that no team is made of would otherwise be tested against nothing.
    chosen[own & ~np.isin(chosen, chosen[~own])] = -1
    return np.where(chosen < 0, settings["ranked"].argmax(), chosen)


def named_baselines(settings: pd.DataFrame, label: str, names: Names) -> Positions | None:
    """Of the settings that `label` names, the one with the same classifier, else the first."""
    # An alias may hold spaces or +, so the label is first read whole.
    readings = [{_plain(label)}, set(map(_plain, label.split(" + "))), _words(label)]
    usable = settings[~(settings["bound"] | (settings["failed"] > 0))]
    for loosely, words in product((False, True), readings):
        spellings = [_spellings(row, names, loosely) for row in usable[PARTS].to_numpy()]
        named = usable[[words <= spelled for spelled in spellings]]
        if words - {""} and len(named):
            # `--baseline kde` means kde alone, where it ran alone; a sweep's thresholds are the last resort.
            for preferred in (named["combiner"] == "", ~named["swept"]):
                if preferred.any():
                    named = named[preferred]
                    break
            chosen = _of_same_classifier(settings, named)
            return np.where(chosen < 0, named.index[0], chosen)
    return None


def unknown_baseline(label: str, settings: pd.DataFrame, names: Names) -> InputError:
    bounds = settings.loc[settings["bound"], "combiner"].unique()
    if any(is_bound(word, list(map(_plain, bounds))) for word in {_plain(label), *_words(label)}):
        return InputError(f"--baseline: {label} reads the test labels, so it cannot be the baseline.")
    known = set().union(*(_spellings(row, names, loosely=True) for row in settings[PARTS].to_numpy()))
    choices = [names(word) for part in reversed(METHODS) for word in settings[part].unique() if word]
    if wrong := sorted((_words(label) or {label}) - (known - {""})):
        hint = suggest(wrong[0], [choice for choice in choices if choice not in bounds])
    else:
        hint = "Each of these labels is in use, but no setting has them all, or it failed."
    return InputError(f"--baseline: no setting is called '{label}'. {hint}")


def _of_same_classifier(settings: pd.DataFrame, candidates: pd.DataFrame) -> Positions:
    """The first candidate with each setting's classifier, preferably with its decision and from its run."""

    def wishes(table: pd.DataFrame) -> list[list[tuple]]:
        columns = zip(table["classifier"], table["decision"], table["runs"], strict=True)
        return [
            [(classifier, wish, run) for run in (*runs, None) for wish in (decision, None)]
            for classifier, decision, runs in columns
        ]

    first: dict[tuple, int] = {}
    for position, its_wishes in zip(candidates.index, wishes(candidates), strict=True):
        for wish in its_wishes:
            first.setdefault(wish, position)
    return np.array([next((first[wish] for wish in row if wish in first), -1) for row in wishes(settings)])


def _plain(label: str) -> str:
    text = re.sub(r"\s", "", label).lower().replace("-", "_")
    name = method(text)
    return _ABBREVIATIONS.get(name, name) + text[len(name) :]


def _spellings(labels: NDArray, names: Names, loosely: bool) -> set[str]:
    spellings = [*labels, *map(names, labels)]
    if loosely:
        spellings += map(method, labels)
        spellings += [found[1] for found in map(_SAVED_MEMBER.fullmatch, labels) if found]
    return set(map(_plain, spellings))


def _words(text: str) -> set[str]:
    """The labels in a text, which are separated by spaces, + or commas outside brackets."""
    words, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth == 0 and character in " \t+,":
            words.append("")
        else:
            words[-1] += character
    return {_plain(word) for word in words if word}
