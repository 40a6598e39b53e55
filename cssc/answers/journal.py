"""What the page remembers besides the answers: the steps that can be undone, and the skips."""

import json
from collections.abc import Collection, Container
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from cssc.answers.saving import Edit
from cssc.files import OWN_FOLDER, read_json, write_text
from cssc.progress import log

JOURNAL = Path(OWN_FOLDER, "review.json")
_N_UNDONE_KEPT = 100


@dataclass(frozen=True)
class Step:
    action: Literal[
        "pair",
        "label",
        "span",
        "skip",
        "group",
        "skip group",
        "overview",
        "rename",
        "check",
        "give up",
        "find",
        "look",
        "start proof",
        "prove",
        "threshold",
        "keep",
    ]
    paths: list[str]
    proposed: str = ""
    """The class that the page asked about."""
    edits: list[Edit] = field(default_factory=list)
    summary: str = "an answer"
    n_joined: int = 0
    """So many steps before it were made on the same page, and are undone with it."""
    unticked: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """Kept, since the whole list is written again with each step."""
        return json.dumps({own.name: getattr(self, own.name) for own in fields(self)})


class Journal:
    def __init__(self, folder: Path, present: Container[str]) -> None:
        self._path = path = folder / JOURNAL
        stored = read_json(path, default={})
        if path.exists() and "steps" not in stored:
            log.warning("%s is damaged, so the undo list starts anew. The answers stand", path)
        self.steps = [Step(**step) for step in stored.get("steps", [])]
        # A row's text is enough to take it back, wherever its file has gone.
        self.steps = [s for s in self.steps if s.edits or all(map(present.__contains__, s.paths))]
        self._undone = [Step(**step) for step in stored.get("undone", [])]
        self.naming: bool = stored.get("naming", False)
        """Whether it began with too few classes, and has not been told that all are named."""

    @property
    def skipped(self) -> set[str]:
        """Of a pair, only the first item was in question."""
        ends = {"skip": 1, "skip group": None}
        return {p for s in self.steps if s.action in ends for p in s.paths[: ends[s.action]]}

    @property
    def asked(self) -> set[str]:
        """The items that the model chose to ask about, and that were answered for.

        Those that were named on the overview are a fair sample of their class. They alone show
        that the groups which were left unnamed are strangers.
        """
        ends = {"pair": 1, "group": None, "find": None, "prove": None}
        asked = {p for s in self.steps if s.action in ends for p in s.paths[: ends[s.action]]}
        return asked.union(*(own.unticked for own in self.steps if own.action == "overview"))

    @property
    def paths(self) -> set[str]:
        return {path for step in self.steps for path in step.paths}

    @property
    def kept(self) -> set[tuple[str, str]]:
        """The suspect labels that the person stands by: each path, and its class."""
        return {(s.paths[0], s.proposed) for s in self.steps if s.action == "keep"}

    def n_proofs(self, name: str) -> int:
        return sum(s.action == "start proof" and s.proposed == name for s in self.steps)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self._undone = [own for own in self._undone if {*own.paths} != {*step.paths}]
        self.save()

    def next_to_undo(self) -> list[Step]:
        """The last step, and those that were made on its page; the latest first."""
        return self.steps[: -self.steps[-1].n_joined - 2 : -1]

    def summary_of_undo(self) -> str:
        return "; ".join(step.summary for step in self.next_to_undo())

    def take_off(self) -> None:
        """The last step. Its page will come back with the ticks that it was left with."""
        if (step := self.steps.pop()).unticked:
            self._undone = [*self._undone, replace(step, edits=[])][-_N_UNDONE_KEPT:]

    def unticked_on(self, action: str, paths: Collection[str], proposed: str = "") -> set[str]:
        """On a page whose answer was undone."""
        page = action, set(paths), proposed
        same = (own for own in self._undone if (own.action, set(own.paths), own.proposed) == page)
        return {path for step in same for path in step.unticked}

    def forget_checks(self) -> None:
        """Those of an earlier sample can no longer be undone."""
        self.steps = [step for step in self.steps if step.action not in ("check", "give up")]
        self._undone = [step for step in self._undone if step.action != "check"]
        self.save()

    def save(self) -> None:
        steps, undone = (",".join(step.text for step in own) for own in (self.steps, self._undone))
        about = f'"format": 3, "naming": {json.dumps(self.naming)}'
        write_text(self._path, f'{{{about}, "steps": [{steps}], "undone": [{undone}]}}')
