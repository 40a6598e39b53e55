"""Which files go into a training set and on which side, and why the others are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cssc.catalog.names import split_role
from cssc.outputs.exports.kinship import Kinship
from cssc.outputs.exports.sides import TRAIN, Draw, Family, sides_of_folders
from cssc.outputs.exports.verdicts import Verdicts

UNSURE = "doubtful or of no class"
SUSPECT = "its label looks wrong"
COPY = "a copy"
CROSSING_COPY = "a copy in another of your splits"
DISPUTED = "a copy with another label"
UNCHECKED = "in val or test, and not labelled by a person"
RELATED = "of one burst with an item of another split"


class Selection:
    def __init__(self, verdicts: Verdicts, kinship: Kinship, draw: Draw | None) -> None:
        self._files, self._kinship = verdicts.files, kinship
        self._originals = {keys[0] for keys in verdicts.copies}
        classes = {name for verdict in self._files for name, _ in verdict.names}
        self._users_sides = sides_of_folders([v.item.file for v in self._files], classes)
        self.has_splits = bool(draw or any(self._users_sides))
        self.sides = [side or TRAIN * self.has_splits for side in self._users_sides]
        """For each file. They are all empty without splits."""
        self.left_out: dict[int, tuple[str, str]] = {}
        """By row the reason, and the other file that it concerns."""
        self._leave_out_doubts()
        self._leave_out_copies()
        self._leave_out_unchecked()
        self._leave_out_relatives()
        if draw:
            self._draw_sides(draw)
            self._leave_out_unchecked()

    def names(self, row: int) -> list[str]:
        """Those under which it is exported."""
        verdict, is_held_out = self._files[row], self._is_held_out(row)
        sure = [name for name, is_sure in verdict.names if is_sure]
        return [name for name in sure if name in verdict.given or not is_held_out]

    def kept(self, rows: Iterable[int] | None = None) -> list[int]:
        rows = range(len(self._files)) if rows is None else rows
        return [row for row in rows if row not in self.left_out]

    def _is_held_out(self, row: int) -> bool:
        return self.sides[row] not in ("", TRAIN)

    def _leave_out(self, rows: Iterable[int], reason: str, other: int | None = None) -> None:
        path = "" if other is None else self._files[other].item.file
        self.left_out |= dict.fromkeys(self.kept(rows), (reason, path))

    def _leave_out_doubts(self) -> None:
        for row, verdict in enumerate(self._files):
            if not any(is_sure for _, is_sure in verdict.names):
                self._leave_out([row], UNSURE)
        for shot in _together(self._kinship.shots):
            if any(self._files[row].is_suspect for row in shot):
                self._leave_out(shot, SUSPECT)

    def _leave_out_copies(self) -> None:
        """One shot stays: that of the user's val or test, a labelled one, or the original."""
        files, shots = self._files, self._kinship.shots

        def rank(row: int) -> tuple[object, ...]:
            is_given, role = bool(files[row].given), split_role(self.sides[row])
            is_original = files[row].item.key in self._originals
            return is_given and role == "test", is_given and role == "val", is_given, is_original

        for rows in _together(self._kinship.pictures):
            if len({shots[row] for row in rows}) < 2 or not (kept := self.kept(rows)):
                continue
            best = max(kept, key=rank)
            given = [row for row in kept if files[row].given]
            if rival := [r for r in given if files[r].given.isdisjoint(files[best].given)]:
                self._leave_out(rival, DISPUTED, best)
                self._leave_out(kept, DISPUTED, rival[0])
            for row in (row for row in kept if shots[row] != shots[best]):
                is_crossing = len({self._users_sides[row], self._users_sides[best]} - {""}) > 1
                self._leave_out([row], CROSSING_COPY if is_crossing else COPY, best)

    def _leave_out_unchecked(self) -> None:
        self._leave_out((row for row in self.kept() if not self.names(row)), UNCHECKED)

    def _leave_out_relatives(self) -> None:
        """Only files outside the user's splits. What they put on two sides stays there."""
        for family in _together(self._kinship.families):
            if held_out := [row for row in self.kept(family) if self._is_held_out(row)]:
                loose = (row for row in family if not self._users_sides[row])
                self._leave_out(loose, RELATED, held_out[0])

    def _draw_sides(self, draw: Draw) -> None:
        """Out of train, and only those sides that the folder lacks."""
        present = {split_role(self.sides[row]) for row in self.kept()} | {TRAIN}
        sizes = Counter(name for row in self.kept() for name in self.names(row))
        families = [
            rows
            for rows in _together(self._kinship.families)
            if self.kept(rows) and not any(map(self._is_held_out, self.kept(rows)))
        ]
        described = [self._family(rows, sizes) for rows in families]
        sides = draw.extend(described, [side for side in draw.shares if side not in present])
        for rows, side in zip(families, sides, strict=True):
            earlier = {row: draw.sides.get(self._files[row].item.key, side) for row in rows}
            stays = next(row for row in rows if earlier[row] == side)
            self._leave_out((row for row in rows if earlier[row] != side), RELATED, stays)
            for row in rows:
                self.sides[row] = side

    def _family(self, rows: Sequence[int], sizes: Counter[str]) -> Family:
        kept, shots = self.kept(rows), self._kinship.shots
        given = [row for row in kept if not self._files[row].given.isdisjoint(self.names(row))]
        label = min((sizes[name], name) for row in given or kept for name in self.names(row))[1]
        counts = (len({shots[row] for row in part}) for part in (kept, given))
        return Family([self._files[row].item.key for row in rows], label, *counts)


def _together(numbers: Sequence[int]) -> Iterator[list[int]]:
    rows = defaultdict(list)
    for row, number in enumerate(numbers):
        rows[number].append(row)
    return iter(rows.values())
