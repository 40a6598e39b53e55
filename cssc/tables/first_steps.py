"""What the start of a log tells before the catalog is settled, without which it cannot be read."""

import json
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from cssc.catalog.spans import file_of

_N_STEPS = 200


def files_in(log: Path) -> dict[str, tuple[str, str]]:
    """By path, each one's size and key."""
    files: dict[str, tuple[str, str]] = {}
    for step in _first_steps(log):
        with suppress(ValueError, LookupError, TypeError):
            files |= {file_of(path): (size, key) for path, size, key in step["items"] if key}
    return files


def labels_without_places(log: Path) -> dict[str, str]:
    """By path, the names that were given while no subfolder or table said anything of the file."""
    labels, steps = dict[str, str](), _first_steps(log)
    undone = [step.get("of") for step in steps if step.get("kind") == "undo"]
    for step in (step for step in steps if step.get("id") not in undone):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            in_tables = {number for number, *_ in step.get("tables", ())}
            for name, numbers in step["yes"].items():
                labels |= {file_of(step["items"][n][0]): name for n in {*numbers} - in_tables}
    return labels


def _first_steps(log: Path) -> list[dict[str, Any]]:
    """A damaged line is for the reader of the whole log to name."""
    steps = []
    with suppress(FileNotFoundError), log.open("rb") as lines:
        for line in islice(lines, _N_STEPS):
            with suppress(ValueError):
                steps.append(json.loads(line))
    return [step for step in steps if isinstance(step, dict)]
