"""Which pairs a later change of labels has overruled, as a merge of two classes does.

Items are known here by any lasting name. A class is "" for an item of no named class, and None
where it is not known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TypeAlias

from cssc.catalog.names import is_other, n_moved

LastingPair: TypeAlias = tuple[str, str, str]
"""Two items, and `same` or `different`."""
_EXAMPLES_KEPT = 25


@dataclass(frozen=True)
class Snapshot:
    labels: dict[str, str]
    pairs: dict[LastingPair, tuple[str | None, str | None]]
    """Those that agreed with these labels, each with the classes that its items then had."""

    @classmethod
    def of(
        cls, labels: dict[str, str], pairs: Iterable[LastingPair], predicted: Mapping[str, str]
    ) -> "Snapshot":
        """A prediction counts only where the pair bears it out."""
        agreeing = {}
        for a, b, relation in pairs:
            for classes in (
                (labels.get(a, predicted.get(a)), labels.get(b, predicted.get(b))),
                (labels.get(a), labels.get(b)),
            ):
                if not conflict(*classes, relation):
                    agreeing[a, b, relation] = classes
                    break
        return cls(labels, agreeing)

    def verdicts(self, labels: Mapping[str, str]) -> dict[LastingPair, bool]:
        """Whether each pair now conflicts.

        An unlabelled item is taken to have gone where most of its class's examples went.
        """
        fates: dict[str, Counter[str]] = defaultdict(Counter)
        for item in self.labels.keys() & labels.keys():
            fates[self.labels[item]][labels[item]] += 1
        renamed: dict[str | None, str] = {
            old: max(sorted(new), key=lambda name: (new[name], name == old))
            for old, new in fates.items()
        }
        renamed[""] = ""
        return {
            (a, b, relation): conflict(
                labels.get(a, renamed.get(first)), labels.get(b, renamed.get(second)), relation
            )
            for (a, b, relation), (first, second) in self.pairs.items()
        }

    def only_for(self, wanted: Set[LastingPair]) -> "Snapshot":
        """With a few examples of each class that these pairs concern."""
        pairs = {pair: classes for pair, classes in self.pairs.items() if pair in wanted}
        room = Counter({name: _EXAMPLES_KEPT for classes in pairs.values() for name in classes})
        labels = {}
        for item, name in self.labels.items():
            if room[name]:
                labels[item] = name
                room[name] -= 1
        return Snapshot(labels, pairs)


def overruled(snapshots: Sequence[Snapshot], labels: Mapping[str, str]) -> set[LastingPair]:
    """A pair is judged by the snapshot that is most like the present."""
    verdicts: dict[LastingPair, bool] = {}
    for snapshot in sorted(snapshots, key=lambda earlier: -n_moved(earlier.labels, labels)):
        verdicts |= snapshot.verdicts(labels)
    return {pair for pair, conflicts in verdicts.items() if conflicts}


def with_latest(
    snapshots: Sequence[Snapshot], latest: Snapshot, held: Set[LastingPair]
) -> list[Snapshot]:
    """The pairs that are `held` back keep their old snapshots, so they return with old labels.

    The last of those stays whole, for when its change is taken back.
    """
    older = [old for old in snapshots if not held.isdisjoint(old.pairs)]
    kept = [*(old.only_for(held) for old in older[:-1]), *older[-1:]]
    return [*kept, latest] if latest.pairs else kept


def as_class(label: str) -> str:
    return "" if is_other(label) else label


def conflict(first: str | None, second: str | None, relation: str) -> bool:
    if first is None or second is None:
        return False
    return first != second if relation == "same" else first == second != ""
