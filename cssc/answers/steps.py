"""A step: one thing that a person did, as one line of the log."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal, NamedTuple, TypeAlias

from pydantic import AwareDatetime, Field, TypeAdapter

from cssc.catalog.labels import Scope

Kind: TypeAlias = (
    Literal["label", "group", "overview", "span", "find", "pair", "correction"]
    | Literal["skip", "skip group", "look", "keep", "named", "threshold", "rename", "merge"]
    | Literal["measure", "check", "give up", "start proof", "prove", "undo", "import"]
)
ItemAsSeen: TypeAlias = tuple[str, str, str]
"""The path that it had, with any span, and its file's size and content key."""
TableSaid: TypeAlias = tuple[str, tuple[str, ...], Scope, bool]
"""The names that an item had, those that it lacked, their scope, and whether its place said so."""


class PairSaid(NamedTuple):
    """Of the step's two items."""

    relation: Literal["same", "different"]
    in_table: str
    """What pairs.csv then said."""
    classes: tuple[str | None, str | None]
    """Those that the two then had, where known. Empty stands for no named class."""


@dataclass(frozen=True)
class Sample:
    """The step's items are the sample."""

    labels: list[str]
    """What is checked for each item."""
    n_predicted: int
    n_tagged: int
    result: dict[str, str]
    """By class, the short keys of all its items then, a line each."""


@dataclass(frozen=True)
class ProofPage:
    """By place in the order of the contents."""

    earlier: list[int]
    """Those that were answered elsewhere before it was drawn."""
    likely: list[int]
    drawn: list[int]

    @property
    def shown(self) -> list[int]:
        return self.likely + self.drawn


@dataclass(slots=True)
class Step:
    """All numbers are places in `items`. Tuples keep a long log cheap for the garbage collector."""

    id: str
    time: AwareDatetime
    kind: Kind
    by: str = ""
    """Stands for the results folder, whose review alone can undo it."""
    summary: str = ""
    items: tuple[ItemAsSeen, ...] = ()
    n_companions: int = 0
    """So many of the last items were not shown, and only share the statements of others."""
    yes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    no: dict[str, tuple[int, ...]] = field(default_factory=dict)
    are_tags: bool = False
    tables: tuple[tuple[int, str, TableSaid], ...] = ()
    """What the subfolders and tables then said of an item or, where one is given, of that span."""
    had_places: bool = False
    """Whether any subfolder, keyword or the like then counted as a label."""
    copied: tuple[int, ...] = ()
    """The items that had identical files beside them."""
    pair: PairSaid | None = None
    unticked: tuple[int, ...] = ()
    """In a check, these were found wrong."""
    aside: tuple[int, ...] = ()
    """Not to be asked about again."""
    name: str = ""
    """The class that it is about, or that the page proposed."""
    new_name: str = ""
    away: tuple[ItemAsSeen, ...] = ()
    """The files whose rows in the tables were set aside at a rename. It holds for them too."""
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    of: str = ""
    """The id of the step that it takes back, or that began its measurement or proof."""
    sample: Sample | None = None
    roll: str = ""
    """A digest of the contents that a proof is about."""
    seed: tuple[int, ...] = ()
    page: ProofPage | None = None
    """The next one of a proof."""
    replaces: tuple[tuple[str, str], ...] = ()
    """The paths of the rows of pairs.csv that stood for its statements."""
    is_naming: bool = False
    """Whether a closed set's classes were still being named."""
    is_imported: bool = False
    """Then it cannot be undone, since its labels are rows of the user's table."""
    file: str = ""
    line: int = 0
    """Where it was read. These two are not stored."""

    @property
    def date(self) -> date:
        return self.time.astimezone().date()

    @property
    def shown(self) -> tuple[ItemAsSeen, ...]:
        return self.items[: len(self.items) - self.n_companions]

    def as_line(self) -> bytes:
        return _ADAPTER.dump_json(self, exclude_defaults=True, exclude={"file", "line"}) + b"\n"


_ADAPTER = TypeAdapter(Step)


def parsed(line: bytes) -> Step:
    """A ValueError if it is no whole step."""
    step = _ADAPTER.validate_json(line)
    numbers = [*step.unticked, *step.aside]
    for listed in (*step.yes.values(), *step.no.values()):
        numbers += listed
    if step.tables:
        numbers += [number for number, _, _ in step.tables]
    if step.pair:
        numbers.append(1)
    if numbers and not 0 <= min(numbers) <= max(numbers) < len(step.items):
        raise ValueError("it lacks an item")
    if step.sample and len(step.sample.labels) != len(step.items):
        raise ValueError("its sample is not whole")
    return step
