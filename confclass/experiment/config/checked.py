"""A checked config: every key known, every method built, every default filled in."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from confclass import limits
from confclass.classifiers import Classifier
from confclass.combiners import Combiner
from confclass.confidence import Measure
from confclass.datasets.preparation import Scale
from confclass.datasets.spec import Column, DatasetSpec, Text
from confclass.ensembles import Ensemble
from confclass.errors import SpecError, suggest
from confclass.experiment.config.document import Document
from confclass.pipeline.defaults import FALLBACKS, RECOMMENDED
from confclass.pipeline.setting import ReferenceKind

SLOTS: dict[str, Any] = {
    "ensemble": Ensemble,
    "classifier": Classifier,
    "confidence": Measure,
    "combiner": Combiner,
}
REFERENCES = ("out_of_fold", "training", "holdout")
SCALES = ("standard", "minmax", "none")


def _no_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a whole number")
    return value


Whole = Annotated[int, BeforeValidator(_no_truth_value)]


class CrossValidation(BaseModel):
    folds: Annotated[Whole, Field(ge=2, le=limits.FOLDS)] = 10
    repeats: Annotated[Whole, Field(ge=1, le=limits.FOLDS)] = 10
    stratify: bool = True
    groups: Column | None = None
    column: Column | None = None

    @property
    def aside(self) -> dict[str, str | int]:
        """The columns that split the rows, and so are no features."""
        named = {"cv.groups": self.groups, "cv.column": self.column}
        return {key: column for key, column in named.items() if column is not None}


class _Plain(BaseModel):
    """The keys that hold one plain value."""

    name: Text | None = None
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0
    diversity: bool = False
    published: Text | None = None


KEYS = ["dataset", *SLOTS, "reference", "scale", "cv", "baselines", *_Plain.model_fields]


@dataclass
class Config:
    document: Document
    name: str
    datasets: list[DatasetSpec]
    methods: dict[str, list[Any]]  # by slot
    baselines: list[Classifier]
    references: list[ReferenceKind]
    scale: Scale
    cv: CrossValidation
    seed: int
    diversity: bool
    published: str | None

    @classmethod
    def check(cls, document: Document) -> Self:
        values = document.values
        with document.at():
            _known_keys(values, KEYS)
            plain = _validate(_Plain, {key: values[key] for key in _Plain.model_fields if key in values})
        with document.at("name"):
            name = _folder_name(document.stem if plain.name is None else plain.name)
        with document.at("dataset"):
            datasets = datasets_of(values.get("dataset"))
        with document.at("cv"):
            cv = _cross_validation(values.get("cv"))
        with document.at("reference"):
            references = _choices(values.get("reference", REFERENCES[0]), REFERENCES)
        with document.at("scale"):
            scale = _choice(values.get("scale", SCALES[0]), SCALES)
        methods = {}
        for slot, kind in SLOTS.items():
            with document.at(slot):
                methods[slot] = _methods(kind, values.get(slot, defaults_for(values)[slot]))
        with document.at("baselines"):
            wanted = values.get("baselines")
            baselines = [] if wanted is None or wanted == [] else _methods(Classifier, wanted)
        rest = plain.model_dump(exclude={"name"})
        return cls(document, name, datasets, methods, baselines, references, scale, cv, **rest)

    def filled(self) -> dict[str, Any]:
        """As a config again, with every default filled in and no absolute path."""
        datasets = [spec.model_dump(mode="json") for spec in self.datasets]
        return {
            "name": self.name,
            "dataset": [spec | {key: _portable(spec[key]) for key in ("path", "test")} for spec in datasets],
            **{slot: [method.spec() for method in methods] for slot, methods in self.methods.items()},
            "baselines": [method.spec() for method in self.baselines],
            "reference": self.references,
            "scale": self.scale,
            "cv": self.cv.model_dump(),
            "seed": self.seed,
            "diversity": self.diversity,
            "published": _portable(self.published),
        }


def defaults_for(values: dict[str, Any]) -> dict[str, Any]:
    """What goes in the slots that a config leaves out."""
    return dict(FALLBACKS if any(slot in values for slot in SLOTS) else RECOMMENDED)


def _portable(path: Any) -> Any:
    if isinstance(path, dict):  # a test file with layout keys of its own
        return path | {"path": _portable(path["path"])}
    return PurePath(path).name if path and PurePath(path).is_absolute() else path


def _known_keys(values: dict[str, Any], known: list[str]) -> None:
    for key in values:
        if key not in known:
            homes = {"cv": CrossValidation.model_fields, "dataset": DatasetSpec.model_fields}
            home = next((home for home, keys in homes.items() if key in keys and home in known), None)
            hint = f"It belongs under `{home}`." if home else suggest(key, known)
            raise SpecError(f"Unknown key '{key}'. {hint}", (key,))


Model = TypeVar("Model", bound=BaseModel)


def _validate(model: type[Model], values: dict[str, Any]) -> Model:
    _known_keys(values, list(model.model_fields))
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key, reason = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        shown = "empty" if values[key] is None else f"{values[key]!r:.80}"
        raise SpecError(f"It cannot be {shown}: {reason[0].lower()}{reason[1:]}.", (key,)) from None


def _folder_name(name: str) -> str:
    # Hidden folders are not read as results, and the rest would lead elsewhere or fail on some system.
    if not name.strip() or name.startswith(".") or re.search(r"[/\\:\x00-\x1f\ud800-\udfff]", name):
        rule = "It must not be empty, start with a dot, or hold a slash or a colon."
        raise SpecError(f"{name!r:.80} cannot name the result folder. {rule} Set another `name`.")
    if name.lower() in ("report.html", "comparisons.csv", "report-figures"):
        raise SpecError(f"`confclass report` writes {name} beside the result folders. Set another `name`.")
    if len(name.encode()) > 200:
        raise SpecError("The name is too long for a folder: the limit is 200 bytes.")
    return name


def _items(value: Any) -> list[tuple[tuple[int, ...], Any]]:
    """A value or a list of them, each with its place."""
    if not isinstance(value, list | tuple):
        return [((), value)]
    if not value:
        raise SpecError("The list is empty. Put something in it, or leave the key out.")
    return [((position,), item) for position, item in enumerate(value)]


def datasets_of(value: Any) -> list[DatasetSpec]:
    if value is None:
        raise SpecError("A config needs a data set: a bundled name such as `pima`, or a file's path.")
    specs: dict[str, DatasetSpec] = {}
    for place, item in _items(value):
        try:
            spec = DatasetSpec.parse(item)
        except SpecError as error:
            raise SpecError(str(error), (*place, *error.path)) from None
        if spec.name in specs:
            raise SpecError(f"Two data sets are named '{spec.name}'. Give one of them a `name`.", place)
        specs[spec.name] = spec
    return list(specs.values())


def _cross_validation(value: Any) -> CrossValidation:
    if not isinstance(value, dict | None):
        raise SpecError("Expected a mapping, such as {folds: 10, repeats: 10}.")
    cv = _validate(CrossValidation, value or {})
    if cv.folds * cv.repeats > limits.FOLDS:
        raise SpecError(f"`folds` × `repeats` is past the limit of {limits.FOLDS:,}.", ("repeats",))
    return cv


def _choice(value: Any, choices: tuple[str, ...], place: tuple[int, ...] = ()) -> Any:
    if not isinstance(value, str):
        raise SpecError(f"Expected one of: {', '.join(choices)}.", place)
    word = re.sub(r"[- ]", "_", value.strip().lower())
    if word not in choices:
        raise SpecError(f"Unknown value '{value}'. {suggest(value, choices)}", place)
    return word


def _choices(value: Any, choices: tuple[str, ...]) -> list[Any]:
    return list(dict.fromkeys(_choice(item, choices, place) for place, item in _items(value)))


def _methods(kind: Any, value: Any) -> list[Any]:
    if value is None:
        raise SpecError("The value is empty. Name a method, or leave the key out.")
    return list({method.label: method for method in kind.expand(value)}.values())
