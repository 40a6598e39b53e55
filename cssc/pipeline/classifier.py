"""BeliefCSSC on a data set's rows and, after them, those that its sorter and its names bring."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cssc.arrays import Array
from cssc.constraints import ContradictionWarning
from cssc.datasets.answers import Answers, is_other
from cssc.datasets.encoding import encode
from cssc.datasets.items import Item, live_photos
from cssc.datasets.lookup import as_it_looks
from cssc.datasets.windows import neighbours
from cssc.errors import UserError
from cssc.features.names import NameScores
from cssc.features.sorter import Sorter
from cssc.features.space import FeatureSpace
from cssc.pipeline.naming import NamedCopies
from cssc.reports.result import Result
from cssc.solvers.belief import BeliefCSSC


class Classifier:
    """An item whose content the sorter has takes the place of that row, and its answers."""

    def __init__(
        self,
        items: Sequence[Item],
        features: Array,
        blocks: Sequence[int] | None,
        sorter: Sorter | None,
        closed: bool,
        scores: NameScores | None = None,
    ) -> None:
        """The items are the usable ones, a row of features each."""
        self.model = BeliefCSSC(not closed, blocks)
        self._items, self._features, self._twins = items, features, live_photos(items)
        self._names, self._keys = [item.path for item in items], [item.key for item in items]
        self._strangers: list[int] = []
        self._links = neighbours(items)
        self._brought = self._add(sorter) if sorter else Answers({}, [])
        self._copies = NamedCopies(scores, items, features) if scores and scores.keys else None
        if self._copies:
            self._names += [f"\0copy {row}" for row in self._copies.rows]
            self._keys += [""] * len(self._copies.rows)
            self._features = np.concatenate([self._features, features[self._copies.rows]])

    def _with_sorter(self, own: Answers) -> Answers:
        """The data set's own labels win, but a class keeps the sorter's spelling."""
        if not (brought := self._brought).labels:
            return own
        spellings = {as_it_looks(name): name for name in brought.class_counts}
        labels = {path: spellings.get(as_it_looks(name), name) for path, name in own.labels.items()}
        corrected = {p for p, name in labels.items() if brought.labels.get(p, name) != name}
        pairs = [pair for pair in brought.pairs if corrected.isdisjoint(pair[:2])]
        return replace(own, labels=brought.labels | labels, pairs=[*own.pairs, *pairs])

    def solve(self, own: Answers) -> Result:
        """For the data set's own items. Later calls reuse all that depends only on the rows."""
        answers, strangers = self._with_names(self._with_sorter(own))
        if not self.model.open_set and not answers.labels:
            raise UserError("no item fits any of the names")
        classes, labels, pairs = encode(answers, self._names, self.model.open_set)
        if strangers and self.model.open_set:
            pairs = replace(pairs, others=np.union1d(pairs.others, strangers))
        taught = labels, pairs.must_link, pairs.cannot_link, pairs.others
        # The result lists them.
        with warnings.catch_warnings(action="ignore", category=ContradictionWarning):
            if hasattr(self.model, "transduction_"):
                self.model.refit(*taught)
            else:
                self.model.fit(self._features, *taught, self._links)
        result = Result.of_model(self.model, self._names, classes, labels, pairs)
        result = result.first(len(self._items)).with_twins(self._twins)
        return replace(result, remarks=own.remarks, weights=self.model.block_weights_.tolist())

    def probabilities(self, result: Result) -> tuple[list[str], Array]:
        """The classes, then in an open set `other`; and a row for each of the result's items."""
        rows = result.leaders(self._twins)
        table, other = self.model.label_distributions_[rows], self.model.other_probability_[rows]
        if not self.model.open_set:
            return result.classes, table * (np.array(result.predicted) >= 0)[:, None]
        table *= 1 - other[:, None]
        names = result.classes if any(map(is_other, result.classes)) else [*result.classes, "other"]
        return names, np.column_stack([table, other])

    def sorter(self, own: Answers, space: FeatureSpace, vocabularies: dict[str, Array]) -> Sorter:
        """All that it was taught, for the next folder."""
        answers, strangers = self._with_names(self._with_sorter(own))
        rows = {name: row for row, name in enumerate(self._names)}
        return Sorter(
            replace(space, encoder=space.encoder and space.encoder.for_other_machines()),
            vocabularies,
            self._features,
            self._keys,
            [answers.labels.get(name, "") for name in self._names],
            [(rows[a], rows[b], said) for a, b, said in dict.fromkeys(answers.pairs)],
            strangers,
            self._links,
        ).trimmed()

    def _with_names(self, answers: Answers) -> tuple[Answers, list[int]]:
        """Also the rows that these names, or the sorter's, take for strangers."""
        if not self._copies:
            return answers, self._strangers
        hinted = self._copies.labels(answers)
        labels = dict(enumerate(hinted, len(self._names) - len(hinted)))
        named = {self._names[row]: label for row, label in labels.items() if label}
        strangers = [row for row, label in labels.items() if label is None]
        return replace(answers, labels=answers.labels | named), self._strangers + strangers

    def _add(self, sorter: Sorter) -> Answers:
        paths = defaultdict(list)
        for item in self._items:
            paths[item.key].append(item.path)
        paths.pop("", None)
        # No path has a zero byte.
        names = [paths.get(key, [f"\0{row}"]) for row, key in enumerate(sorter.keys)]
        new = [row for row, key in enumerate(sorter.keys) if key not in paths]
        places = {row: place for place, row in enumerate(new, len(self._names))}
        self._strangers = [places[row] for row in sorter.strangers]
        self._links += [(places[a], places[b]) for a, b in sorter.links if {a, b} <= places.keys()]
        self._names += [names[row][0] for row in new]
        self._keys += [sorter.keys[row] for row in new]
        self._features = np.concatenate([self._features, sorter.rows[new]])
        labels = zip(names, sorter.labels, strict=True)
        pairs = [(names[a][0], names[b][0], said) for a, b, said in sorter.pairs]
        return Answers(
            {name: label for own, label in labels if label for name in own},
            [pair for pair in pairs if pair[0] != pair[1]],
        )
