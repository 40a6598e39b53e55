"""The sides of a training set: the splits that a folder has, and those that are drawn."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.names import split_role
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER, digest, read_json, write_json
from cssc.support.progress import log

TRAIN, VAL, TEST = SIDES = "train", "val", "test"
_RECORD = Path(OWN_FOLDER, "sides.json")


def parse_shares(typed: str) -> dict[str, float]:
    """From `80,10,10`. Two numbers are those of train and val."""
    try:
        numbers = [float(part.strip().removesuffix("%")) for part in typed.split(",")]
    except ValueError:
        numbers = []
    total = round(sum(numbers), 6)
    if len(numbers) not in (2, 3) or total not in (1, 100) or min(numbers) < 0 or not numbers[0]:
        raise UserError(
            f"--split takes the percentages of train, val and test, such as 80,10,10, not {typed!r}"
        )
    return {side: number / total for side, number in zip(SIDES, numbers, strict=False) if number}


def earlier_shares(results: Path, root: Path) -> dict[str, float]:
    """Those of an export that has drawn sides, or updating it would put them back into train."""
    shares: dict[str, float] = read_json(results / _RECORD, default={}).get("shares", {})
    return shares if any((root / side).is_dir() for side in shares.keys() - {TRAIN}) else {}


def sides_of_folders(paths: Sequence[str], classes: Collection[str]) -> list[str]:
    """For each path the split that it lies in, or nothing. One split alone is none.

    Two that are both for testing, such as test1 and test2, keep their names.
    """

    @cache
    def split_of(folder: str) -> str:
        return next((n for n in folder.split("/") if n not in classes and split_role(n)), "")

    splits = [split_of(path.rpartition("/")[0]) for path in paths]
    roles = {name: split_role(name) for name in set(splits) - {""}}
    if len(counts := Counter(roles.values())) < 2:
        return [""] * len(paths)
    sides = {n: role if role == TRAIN or counts[role] == 1 else n for n, role in roles.items()}
    return [sides.get(name, "") for name in splits]


class Family(NamedTuple):
    """Files that go to one side together."""

    keys: list[str]
    label: str
    """Its rarest."""
    n_items: int
    n_given: int


@dataclass
class Draw:
    """It is kept with the results, so that an item stays on its side when the folder grows."""

    results: Path
    shares: Mapping[str, float]
    sides: dict[str, str]
    """By key."""
    open_keys: set[str]
    """Those that are in train only because nobody had labelled them."""

    @classmethod
    def load(cls, results: Path, shares: Mapping[str, float]) -> "Draw":
        stored = read_json(results / _RECORD) if (results / _RECORD).exists() else {}
        if stored and stored["shares"] != shares:
            log.warning("the shares of --split have changed, so the sides are drawn anew")
            stored = {}
        return cls(results, shares, stored.get("sides", {}), set(stored.get("open", ())))

    def save(self) -> None:
        stored = {"shares": self.shares, "sides": self.sides, "open": sorted(self.open_keys)}
        write_json(self.results / _RECORD, {"format": 1} | stored)

    def extend(self, families: Sequence[Family], held_out: Collection[str]) -> list[str]:
        """A side for each. A class's new families go where it is furthest behind its share."""
        sides = [self._earlier_side(family) for family in families]
        by_label = defaultdict(list)
        for number in sorted(range(len(families)), key=lambda n: digest(min(families[n].keys))):
            by_label[families[number].label].append(number)
        for numbers in by_label.values():
            total, counts = sum(families[number].n_items for number in numbers), Counter[str]()
            for number in numbers:
                counts[sides[number]] += families[number].n_given
            n_left_to_train = sum(sides[number] in ("", TRAIN) for number in numbers)
            for number in (number for number in numbers if not sides[number]):
                size, sides[number] = families[number].n_given, TRAIN
                wanting = [s for s in held_out if counts[s] + size / 2 <= self.shares[s] * total]
                if size and wanting and n_left_to_train > 1:
                    sides[number] = min(wanting, key=lambda side: counts[side] / self.shares[side])
                    counts[sides[number]] += size
                    n_left_to_train -= 1
        self._note(families, sides)
        return sides

    def _earlier_side(self, family: Family) -> str:
        """If new files have joined two families, that of the scores wins."""
        earlier = {self.sides.get(key) for key in family.keys}
        return next((side for side in reversed(SIDES) if side in earlier), "")

    def _note(self, families: Sequence[Family], sides: Sequence[str]) -> None:
        n_moved = 0
        for family, side in zip(families, sides, strict=True):
            if side == TRAIN and not family.n_given:
                self.open_keys.update(family.keys)
                continue
            n_moved += side != TRAIN and not self.open_keys.isdisjoint(family.keys)
            self.open_keys.difference_update(family.keys)
            for key in family.keys:
                self.sides.setdefault(key, side)
        if n_moved:
            log.warning(
                "%d items that you have labelled since the last export leave train for val or "
                "test. Train again before you score a model on them",
                n_moved,
            )
