"""Every option, declared once. The commands, `cssc.classify` and config.yaml follow from it.

An option's class says what must be done again when it changes.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import is_other
from cssc.catalog.windows import MIN_WINDOW, is_window_setting
from cssc.descriptors import CHOICES, RECOMMENDED, find_descriptor
from cssc.support.errors import UserError, unknown

MAX_NAMES = 250
_NOTHING = (None, "", "~", "null")
_TYPE = re.compile(r"(bool|str|OwnMethod)$|.*\[")
"""How pydantic names one of the types that a key allows."""
_Count = Annotated[int, Field(ge=0)]
_Positive = Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class Flag:
    """Marks an option that is also a keyword of `cssc.classify`, and a flag of these commands."""

    metavar: str = ""
    name: str = ""
    """If it is not the key in config.yaml."""
    commands: tuple[str, ...] = ("classify", "apply", "review")


class Checked(BaseModel):
    """Values may come as text, and a single one where a list is due. An empty one is not given."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @classmethod
    def of(cls, values: Any, source: str) -> Self:
        """A mistake gets one line, which names the source and the key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # Of the types that a key allows, the value is nearest the one that it got deepest in.
            first = max(error.errors(), key=lambda found: len(found["loc"]))
            place = ".".join(str(part) for part in first["loc"] if not _TYPE.match(str(part)))
            cause = first.get("ctx", {}).get("error") or f"{first['msg']}, not {first['input']!r}"
            raise UserError(": ".join(filter(None, (source, place, str(cause))))) from error

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def part(self, *kinds: type["Checked"]) -> dict[str, Any]:
        return self.model_dump(include={key for kind in kinds for key in kind.model_fields})

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, values: Any) -> dict[str, Any]:
        if not isinstance(values := values or {}, Mapping):
            raise ValueError(f"give keys and their values, not {values!r}")
        tidied = {}
        for key, value in values.items():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
            is_list = get_origin(cls.model_fields[key].annotation) is list
            if value not in _NOTHING:
                tidied[key] = [value] if is_list and not isinstance(value, list | tuple) else value
        return tidied


class FeatureOptions(Checked):
    """They decide the items and their features."""

    descriptors: Annotated[list[str], Flag("NAME,...", "features"), Field(min_length=1)] = [
        RECOMMENDED
    ]
    """Descriptors or import paths; auto for the paper's. By default dinov2, and for clips also
    stip, mosift, jolts and movement. With a sorter, only if it uses a function of yours."""
    model: Annotated[str, Flag("NAME")] = ""
    """The model for dinov2, by name or folder. By default facebook/dinov2-base for photos of
    objects; facebook/dinov2-small is three times as quick. A sorter brings its own."""
    window: Annotated[float, Flag("SECONDS")] = 0
    """Make each such stretch of a recording an item, with a row of its own. With a sorter, its
    own by default."""
    folder_labels: Annotated[bool | Literal["auto"], Flag()] = "auto"
    """Whether subfolders are classes. By default that goes by their names and by labels.csv."""
    label_pattern: str = ""
    """A regular expression whose group, found in the file name, is the label."""
    classes: list[str] = []
    """Leave out the items whose folder or name gives another class."""
    max_per_class: _Count = 0
    """Use only the first so many items of each class folder."""
    refit_vocabulary: Annotated[bool, Flag(commands=("classify",))] = False
    """Fit the visual words anew."""

    @field_validator("descriptors")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        names = [name.lower() if name.isalnum() else name for name in names]
        return [name if name in CHOICES else find_descriptor(name).name for name in names]

    @field_validator("window")
    @classmethod
    def _long_enough(cls, seconds: float) -> float:
        if not is_window_setting(seconds):
            raise ValueError(f"a window must be a number from {MIN_WINDOW} s on, not {seconds}")
        return seconds

    @field_validator("label_pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            return re.compile(pattern).pattern
        except re.error as error:
            raise ValueError(f"this is not a regular expression: {error}") from error


class ResultOptions(Checked):
    """They decide what is made of the features."""

    closed: Annotated[bool, Flag()] = False
    """Every item is of a named class: set none apart."""
    tags: Annotated[bool, Flag()] = False
    """An item has any number of tags, or none, instead of one class."""
    names: Annotated[
        list[Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f;]*$")]],
        Flag("NAME,...", commands=("classify", "review")),
    ] = []
    """Classes in English, which need no example."""
    sort: Annotated[Literal["none", "links", "copies"], Flag()] = "none"
    """Also make DIR/sorted, a folder a class."""
    doubt_below: Annotated[float, Flag("P"), Field(ge=0, le=1)] = 0.7
    """Predictions with less confidence are doubtful. By default 0.7."""
    false_alarms: Annotated[float | None, Flag("RATE"), Field(gt=0, le=0.5)] = None
    """The share of good or empty pictures to set apart, such as 0.02. With only such examples it
    is 0.1 by default, and with a sorter its own."""
    visit_gap: Annotated[float, Flag("MINUTES"), Field(gt=0)] = 30
    """A class that a camera sees again after this time or more is a new visit. By default 30."""
    background: Annotated[str, Flag("NAME")] = ""
    """The class that means that nothing happens, or none. By default one with a name like empty."""
    people: Annotated[list[str], Flag("NAME,...")] = []
    """The classes that are people, or none. By default those with a name like person."""
    predictions: Literal["auto", "always"] = "auto"
    """auto writes them when there are unlabelled items."""
    title: str = ""
    """Of the figures and the report. By default the data set's name."""

    @field_validator("names")
    @classmethod
    def _distinct(cls, typed: list[str]) -> list[str]:
        names = {as_it_looks(name).casefold(): name.strip() for name in reversed(typed)}
        if len(names) > MAX_NAMES:
            raise ValueError(f"there are {len(names)} names, and the limit is {MAX_NAMES}")
        return sorted(name for name in names.values() if name and not is_other(name))


class OwnMethod(Checked):
    estimator: str
    name: Annotated[str, Field(pattern="^[A-Za-z0-9][A-Za-z0-9_.-]*$")] = ""
    params: dict[str, Any] = {}

    @field_validator("params")
    @classmethod
    def _typed(cls, value: Any) -> Any:
        """config.yaml is read as text, and nothing declares the types of these."""
        if isinstance(value, dict):
            return {key: cls._typed(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return list(map(cls._typed, value))
        if not isinstance(value, str):
            return value
        for number in (int, float):
            with suppress(ValueError):
                return number(value) if any(map(str.isdigit, value)) else value
        words = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
            ("false", "no", "off"), False
        )
        return None if value.lower() == "null" else words.get(value.lower(), value)


class TrialOptions(Checked):
    """They decide what the curves measure."""

    labels: list[_Positive] = []
    """The grid of l, the number of labels. By default it suits the data."""
    pairs: list[_Count] = []
    """The grid of q, the number of random pairs. By default it suits the data."""
    pairs_at: _Count = 0
    """The l at which the grid of q is run. By default the smallest."""
    max_curve_items: Annotated[int, Field(ge=10)] = 3000
    """Curves use a random sample of the labelled items when there are more than this."""
    n_neighbors: _Positive = 10
    """K of the graph of CSSC and the baselines."""
    sigma: Annotated[float, Field(ge=0)] = 0
    """σ of that graph. By default the typical distance to a neighbour."""
    trials: Annotated[int, Field(ge=1, le=10_000)] = 20
    """Random splits for each point of a curve."""
    seed: _Count = 0
    """Decides the splits and the pairs."""


class SharedOptions(FeatureOptions, ResultOptions, TrialOptions):
    """What config.yaml may give for all data sets. Those below choose the figures."""

    curves: Annotated[bool, Flag(commands=("classify",))] = True
    """Also measure accuracy curves."""
    methods: Annotated[list[str | OwnMethod], Field(min_length=1)] = [
        *("belief", "cssc", "poisson", "logistic")
    ]
    """The methods in the curves."""
    questions: list[_Count] = []
    """The grid for chosen against random questions, and groups for the same time."""
    figure_size: list[Annotated[float, Field(ge=2, le=40)]] = []
    """The figures' width and height in inches."""

    @field_validator("figure_size")
    @classmethod
    def _two_sides(cls, sides: list[float]) -> list[float]:
        if len(sides) not in (0, 2):
            raise ValueError("give a width and a height, such as [6.4, 3.7]")
        return sides


class FileOptions(Checked):
    """Files that are read beside the data set."""

    labels_file: Annotated[str, Flag("CSV", "labels")] = ""
    """path,label. By default FOLDER/labels.csv. The word keywords takes those of the photos."""
    pairs_file: Annotated[str, Flag("CSV", "pairs")] = ""
    """a,b,relation. By default FOLDER/pairs.csv."""
    sorter: Annotated[str, Flag("NPZ", commands=("review",))] = ""
    """Start from the sorter.npz of an earlier run, as `cssc apply` does."""

    @property
    def takes_keywords(self) -> bool:
        return self.labels_file == "keywords"


class Options(SharedOptions, FileOptions):
    """All of one data set."""

    @classmethod
    def flags(cls) -> Iterator[tuple[str, str, Flag]]:
        """Each with its keyword and its key."""
        for key, field in cls.model_fields.items():
            yield from ((f.name or key, key, f) for f in field.metadata if isinstance(f, Flag))

    @classmethod
    def of_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Lists may be text with commas, and places are relative to the working folder."""
        keys, values = {keyword: key for keyword, key, _ in cls.flags()}, {}
        for keyword, value in keywords.items():
            if keyword not in keys:
                raise TypeError(unknown("keyword", keyword, keys))
            key, value = (
                keys[keyword],
                os.fspath(value) if isinstance(value, os.PathLike) else value,
            )
            if value is not None and get_origin(cls.model_fields[key].annotation) is list:
                parts = value.split(",") if isinstance(value, str) else value
                value = [part.strip() for part in parts if part.strip()] or None
            values[key] = value
        return cls.of(values, "").anchored(Path())

    def anchored(self, root: Path) -> Self:
        """With absolute paths, which hold in any working folder."""
        places = {key: getattr(self, key) for key in FileOptions.model_fields}
        places |= {"labels_file": ""} if self.takes_keywords else {}
        places |= {"model": self.model} if (root / self.model).is_dir() else {}
        whole = {
            k: str((root / Path(place).expanduser()).resolve())
            for k, place in places.items()
            if place
        }
        return self.model_copy(update=whole)
