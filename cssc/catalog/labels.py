"""What is known of one item. Classes and tags share one statement: it is, or is not, of a name."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from cssc.catalog.names import is_other, joined, tags_in

Scope: TypeAlias = Literal["some", "class", "all"]
"""What holds for the names that no statement mentions. With `some` they are open, and with `all`
the item has none of them. With `class` it has none for as long as it has its class."""


class Origin(NamedTuple):
    kind: Literal["place", "table", "log", "sorter", "name"]
    """A subfolder or the like; a row that the person wrote; a step of theirs; an earlier run's
    teaching; or the fit of a class name."""
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.file else f"its {self.kind}"


class Statement(NamedTuple):
    name: str
    has: bool | None
    """None takes back what a weaker source says, and says nothing itself."""
    origin: Origin
    is_of_file: bool = False
    """Said of a long clip as a whole, so that a yes is true of only some of its windows."""


class Label(NamedTuple):
    name: str
    """The class or, joined, all the tags that the item is known to have."""
    statements: tuple[Statement, ...]
    """At most one for each name."""
    scope: Scope

    @classmethod
    def of(
        cls, name: str, origin: Origin, scope: Scope = "class", is_of_file: bool = False
    ) -> "Label":
        statements = (Statement(tag, True, origin, is_of_file) for tag in tags_in(name))
        return cls.stating(statements, scope)

    @classmethod
    def stating(cls, statements: Iterable[Statement], scope: Scope) -> "Label":
        statements = tuple(statements)
        return cls(joined(said.name for said in statements if said.has), statements, scope)

    @property
    def tags(self) -> list[str]:
        return tags_in(self.name)

    @property
    def lacks(self) -> list[str]:
        """The names that it is expressly said not to be of."""
        return sorted(said.name for said in self.statements if said.has is False)

    @property
    def is_complete(self) -> bool:
        return self.scope == "all" or (self.scope == "class" and bool(self.name))

    @property
    def is_of_place(self) -> bool:
        return self.scope != "all" and all(said.origin.kind == "place" for said in self.statements)

    def about(self, name: str) -> Statement | None:
        return next((said for said in self.statements if said.name == name), None)

    def stated(self, name: str) -> bool | None:
        return said.has if (said := self.about(name)) else None

    def has(self, name: str) -> bool | None:
        """None if that is not known."""
        stated = self.stated(name)
        return False if stated is None and self.is_complete else stated

    def is_checked(self, name: str) -> bool:
        """`other` checks no class, since that may have had no name when it was given."""
        return self.stated(name) is not None or (self.is_complete and not is_other(self.name))

    def after(self, later: Statement, is_class: bool) -> "Label":
        """A yes to a class replaces every earlier yes. That is all that sets classes apart."""
        replaces = is_class and later.has
        kept = [s for s in self.statements if s.name != later.name and not (replaces and s.has)]
        if replaces:
            return Label(later.name, (*kept, later), "class")
        return Label.stating([*kept, later], self.scope)

    def before(self, weaker: "Label | None") -> "Label":
        """With what the other says of the names that this one leaves open."""
        mentioned, is_open = {said.name for said in self.statements}, self.scope == "some"
        more = [
            said
            for said in (weaker.statements if weaker else ())
            if said.name not in mentioned and (is_open or not said.has)
        ]
        statements = [said for said in self.statements if said.has is not None]
        return Label.stating(statements + more, weaker.scope if weaker and is_open else self.scope)

    def without(self, names: Iterable[str]) -> "Label":
        left_out = set(names)
        statements = (said for said in self.statements if said.name not in left_out)
        return Label.stating(statements, "some" if self.scope == "all" else self.scope)

    def renamed(self, old: str, new: str, is_merge: bool) -> "Label":
        """After a merge an item is of the new name if it was either, and is not only if neither."""
        first, second = self.about(old), self.about(new) if is_merge else None
        said = next((either for either in (second, first) if either and either.has), first)
        is_unknown = is_merge and not (said and said.has) and not (first and second)
        rest = [other for other in self.statements if other.name not in (old, new)]
        renamed = [said._replace(name=new)] if said and not is_unknown else []
        return Label.stating(rest + renamed, self.scope)

    def spelt(self, spelling: Callable[[str], str]) -> "Label":
        if all(spelling(said.name) == said.name for said in self.statements):
            return self
        by_name = {spelling(said.name): said for said in self.statements}
        return Label.stating((s._replace(name=name) for name, s in by_name.items()), self.scope)

    def __bool__(self) -> bool:
        """Whether it says anything."""
        return bool(self.statements) or self.scope == "all"


NOTHING_SAID = Label("", (), "some")


def label_of_clip(windows: Sequence[Label | None], background: str) -> Label:
    """It has each tag of any window, and lacks what all of them lack.

    It has a class only if that was said of all of it, and no span shows another but the background.
    """
    labels = [label or NOTHING_SAID for label in windows]
    statements = [said for label in labels for said in label.statements]
    yeses = {said.name: said for said in statements if said.has}
    nos = [
        said
        for name, said in {said.name: said for said in statements}.items()
        if all(label.has(name) is False for label in labels)
    ]
    if all(label.scope != "class" for label in labels):
        is_listed = all(label.is_complete for label in labels)
        return Label.stating([*yeses.values(), *nos], "all" if is_listed else "some")
    whole = next((said for said in statements if said.has and said.is_of_file), None)
    if whole and yeses.keys() - {background} <= {whole.name}:
        return Label.stating([whole, *nos], "class")
    return Label.stating(nos, "some")
