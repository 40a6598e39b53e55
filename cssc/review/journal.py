"""What the page remembers besides the answers: the steps that can be undone, and the skips."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cssc.files import read_json, write_json
from cssc.progress import log
from cssc.review.answer_book import Edit


@dataclass(frozen=True)
class Step:
    action: Literal["pair", "label", "skip", "group", "skip group", "rename", "check"]
    paths: list[str]
    previous: str = ""
    """In format 1, what the file said before. For a group, the class that was proposed."""
    edits: list[Edit] | None = None
    summary: str = "an answer"
    n_joined: int = 0
    """So many steps before it were made on the same page, and are undone with it."""


class Journal:
    def __init__(self, path: Path, known_paths: set[str]) -> None:
        self._path = path
        stored = read_json(path, default={})
        if path.exists() and "steps" not in stored:
            log.warning("%s is damaged, so the undo list starts anew. The answers stand", path)
        self.steps = [Step(**step) for step in stored.get("steps", [])]
        # A row's text is enough to take it back, wherever its file has gone.
        self.steps = [s for s in self.steps if s.edits or known_paths.issuperset(s.paths)]
        self.naming: bool = stored.get("naming", False)
        """Whether it began with too few classes, and has not been told that all are named."""

    @property
    def skipped(self) -> set[str]:
        """Of a pair, only the first item was in question."""
        ends = {"skip": 1, "skip group": None}
        return {p for s in self.steps if s.action in ends for p in s.paths[: ends[s.action]]}

    def save(self) -> None:
        write_json(
            self._path, {"steps": [vars(step) for step in self.steps], "naming": self.naming}
        )
