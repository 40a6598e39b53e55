"""The pairs: those of pairs.csv, and then those of the steps."""

from collections.abc import Mapping, Sequence

from cssc.answers.locating import Locator
from cssc.answers.steps import PairSaid, Step
from cssc.catalog.evidence import Pair, Remark
from cssc.catalog.labels import Label, Origin
from cssc.tables.overruled import as_class, conflict


class KnownPairs:
    def __init__(self, in_tables: Sequence[Pair], locator: Locator) -> None:
        self._in_tables, self._locator = in_tables, locator
        self._relations = {frozenset(pair[:2]): pair.relation for pair in in_tables}
        self._said: dict[frozenset[int], tuple[Pair, PairSaid]] = {}
        self.remarks: list[Remark] = []

    def in_table(self, a: int, b: int) -> str:
        return self._relations.get(frozenset((a, b)), "")

    def advance(self, step: Step) -> None:
        if step.kind in ("rename", "merge"):
            for ends, (pair, said) in self._said.items():
                a, b = (as_class(step.new_name) if c == step.name else c for c in said.classes)
                self._said[ends] = pair, said._replace(classes=(a, b))
        elif step.pair:
            first, second = map(self._locator.find, step.items[:2])
            if remark := first.remark or second.remark:
                self.remarks.append(Remark(first.path, second.path, step.pair.relation, remark))
            if not (first.rows and second.rows):
                return
            rows = [item.rows[len(item.rows) // 2] for item in (first, second)]
            if rows[0] != rows[1] and self.in_table(*rows) in ("", step.pair.in_table):
                origin = Origin("log", step.file, step.line)
                pair = Pair(rows[0], rows[1], step.pair.relation, origin)
                self._said[frozenset(rows)] = pair, step.pair

    def of_tables(self) -> list[Pair]:
        return [pair for pair in self._in_tables if frozenset(pair[:2]) not in self._said]

    def of_steps(self, labels: Mapping[int, Label]) -> tuple[list[Pair], list[Pair]]:
        """Those that count, and those that agreed with the classes until these were changed."""
        counting, overruled = list[Pair](), list[Pair]()
        for pair, said in self._said.values():
            # What is the same as a corrected example is still the same as it.
            then = said.classes if pair.relation == "different" else (None, None)
            a, b = (
                as_class(label.name) if (label := labels.get(row)) and label.name else earlier
                for row, earlier in zip(pair[:2], then, strict=True)
            )
            is_overruled = said.classes != (None, None) and conflict(a, b, pair.relation)
            (overruled if is_overruled else counting).append(pair)
        return counting, overruled
