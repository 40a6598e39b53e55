"""What the page remembers besides the answers: the steps that can be undone, and the skips."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cssc.files import read_json, write_json
from cssc.progress import log
from cssc.review.answer_book import Edit


@dataclass(frozen=True)
class Step:
    action: Literal["pair", "label", "skip"]
    paths: list[str]
    previous: str = ""
    """In format 1, what the file said before."""
    edits: list[Edit] | None = None


class Journal:
    def __init__(self, path: Path, known_paths: set[str]) -> None:
        self._path = path
        stored = read_json(path, default={})
        if path.exists() and "steps" not in stored:
            log.warning("%s is damaged, so the undo list starts anew. The answers stand", path)
        steps = (Step(**step) for step in stored.get("steps", []))
        self.steps = [step for step in steps if known_paths.issuperset(step.paths)]
        self.naming: bool = stored.get("naming", False)
        """Whether typical items are still being shown, to be named."""

    @property
    def skipped(self) -> set[str]:
        return {step.paths[0] for step in self.steps if step.action == "skip"}

    def save(self) -> None:
        write_json(
            self._path, {"steps": [vars(step) for step in self.steps], "naming": self.naming}
        )
