"""BeliefCSSC on a data set's rows and, after them, those that its sorter and its names bring."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cssc.catalog.cameras import bursts, next_by_name
from cssc.catalog.companions import twins
from cssc.catalog.evidence import Evidence
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import is_other
from cssc.catalog.table import Catalog
from cssc.catalog.windows import neighbours
from cssc.constraints import Constraints, ContradictionWarning
from cssc.features.focus import Focus
from cssc.features.matrix import Features
from cssc.features.names import N_JUDGED, NameScores, score_names
from cssc.features.sorter import Sorter
from cssc.run.dataset import Dataset
from cssc.run.naming import NamedCopies
from cssc.run.witnesses import with_witnesses
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.clusters import find_clusters
from cssc.solvers.geometry import Geometry
from cssc.solvers.supervision import likely_chosen
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask
from cssc.support.errors import UserError
from cssc.verdicts.background import find_background
from cssc.verdicts.deciding import chances_of, classes_of
from cssc.verdicts.predictions import Predictions
from cssc.verdicts.rows import Rows


def scores_for(
    dataset: Dataset, features: Features, cores: int, n_judged: int = N_JUDGED
) -> NameScores | None:
    if not (names := dataset.options.names):
        return None
    return score_names(names, features, dataset.source, dataset.cache, cores, n_judged)


def rows_for(features: Features, found: Predictions, said: Evidence) -> Rows:
    """From a `completed` result, and the evidence on the listed rows."""
    if len(features.rows) < len(features.listed) and features.catalog.has_windows:
        said = said.renumbered(features.places)
    return Rows.of(found, features.catalog, said)


def links_in(catalog: Catalog) -> list[tuple[int, int]]:
    """From each window or frame to the next, where that may show the same."""
    return [*neighbours(catalog), *bursts(catalog), *next_by_name(catalog)]


def _chosen_rows(said: Evidence, labels: Indices, pairs: Constraints) -> Indices | None:
    """Those that the model asked about. Of the other answers that is not known, and is guessed."""
    answered = {*said.labels, *(pair.a for pair in said.pairs)}
    if not (asked := sorted(said.asked & answered)):
        return None
    (unasked := labels.copy())[asked] = UNLABELLED
    by_links = [row for row in asked if labels[row] == UNLABELLED]
    rest = pairs.pairs[~np.isin(pairs.pairs, by_links).any(axis=1)]
    return np.union1d(asked, likely_chosen(unasked, rest))


class Classifier:
    """An item whose content the sorter has takes the place of that row, and its answers."""

    def __init__(
        self,
        dataset: Dataset,
        features: Features,
        scores: NameScores | None = None,
        is_open: bool = False,
    ) -> None:
        """`is_open` overrides the option `closed`."""
        space = features.space
        self.model = BeliefCSSC(is_open or not dataset.options.closed, space.blocks, space.close_up)
        self._dataset, self._features, catalog = dataset, features, features.catalog
        self._values, self._keys = features.values, [*catalog.keys]
        self._links = links_in(catalog)
        self._twins = self._all_twins = twins(catalog)
        self._brought = self._add(dataset.sorter) if dataset.sorter else Evidence()
        self._copies = None
        if scores and scores.keys:
            self._copies = NamedCopies(scores, features, len(self._keys))
            self._keys += [""] * len(self._copies.rows)
            self._values = np.concatenate([self._values, features.values[self._copies.rows]])

    def solve(self, evidence: Evidence, thresholds: Mapping[str, float]) -> Predictions:
        """From the evidence on the listed rows. Later calls reuse what depends only on features."""
        said, model = self._all_evidence(evidence), self.model
        if not model.open_set and not said.names:
            raise UserError("no item fits any of the names")
        classes, labels, pairs = said.encoded(len(self._keys), model.open_set)
        taught = labels, pairs.must_link, pairs.cannot_link, pairs.others
        chosen = _chosen_rows(said, labels, pairs)
        self._denials = said.denials(classes[: labels.max() + 1])
        # The result lists them.
        with warnings.catch_warnings(action="ignore", category=ContradictionWarning):
            if hasattr(model, "transduction_"):
                model.refit(*taught, chosen=chosen)
            else:
                model.fit(self._values, *taught, self._links, chosen)
        paths = [*self._features.catalog.ids]
        found = classes_of(model, paths, classes, labels, pairs, said, self._moved(thresholds))
        return self._for_items(found, said)

    def suggest_pairs(self, count: int, askable: Mask) -> list[list[int]]:
        return self.model.suggest_pairs(count, np.flatnonzero(askable)).tolist()

    def suggest_group(self, size: int, askable: Mask) -> tuple[int, Indices]:
        return self.model.suggest_group(size, np.flatnonzero(askable))

    def followers(self, found: Predictions) -> list[int]:
        """The rows that only share another's result."""
        return (
            [row for row, own in enumerate(found.leaders(self._twins)) if own != row]
            if self._twins
            else []
        )

    def with_groups(
        self, found: Predictions, geometry: Geometry, with_given: bool = False
    ) -> Predictions:
        """Of the items that have no named class, or no tag."""
        is_unnamed = np.array([*map(is_other, found.classes), True])[found.predicted]
        is_unnamed &= self.model.open_set & (with_given | ~np.array(found.given))
        is_unnamed[self.followers(found)] = False
        group, typicality = np.full(len(is_unnamed), UNLABELLED), np.zeros(len(is_unnamed))
        rows, leaders = np.flatnonzero(is_unnamed), found.leaders(self._twins)
        group[rows], typicality[rows] = find_clusters(geometry, rows, self.model.tuning)
        return replace(
            found, group=group[leaders].tolist(), typicality=typicality.round(3).tolist()
        )

    def sides(self, evidence: Evidence, name: str) -> tuple[Indices, Indices]:
        """`Evidence.sides` in the model's rows, with what the sorter and the names say."""
        members, others = self._all_evidence(evidence).sides(name)
        return np.array(members, int), np.array(others, int)

    def completed(self, found: Predictions) -> Predictions:
        """With what only the rows that people see need, after `solve`."""
        features = self._features
        unusualness = self.model.unusualness_[: len(features.rows)]
        background = found.background
        if not (background or self._dataset.options.background):
            amounts = features.space.amounts_in(features.values)
            background = find_background(found, features.catalog, amounts)
        names, table = self.probabilities(found)
        # Without a background, an item of no named class is as likely empty as not.
        absence = table[:, names.index(background)] if background else self._strangeness(table) / 2
        return replace(
            found,
            unusualness=unusualness.round(3).tolist(),
            background=background,
            presence=(1 - absence).round(3).tolist(),
        )

    def probabilities(self, found: Predictions) -> tuple[list[str], Array]:
        """The classes, then in an open set `other`; and a row for each of the items."""
        table = chances_of(self.model, self._denials)[1][found.leaders(self._twins)]
        if not self.model.open_set:
            return found.classes, table[:, :-1]
        names = found.classes if any(map(is_other, found.classes)) else [*found.classes, "other"]
        return names, table

    def sorter(self, evidence: Evidence, thresholds: dict[str, float]) -> Sorter:
        """All that it was taught, for the next folder."""
        space, store = self._features.space, self._dataset.cache
        words = {name: store.vocabulary(own) for name, own in space.vocabularies.items()}
        space = replace(space, encoder=space.encoder and space.encoder.for_other_machines())
        rows = self._values, self._keys, self._all_evidence(evidence), self._links
        focus = Focus.load(self._dataset.work.focus) if space.has_details else None
        scene = focus.scene if focus else None
        return Sorter(
            space, words, *rows, self._dataset.window, scene, thresholds, self._dataset.has_tags
        ).trimmed()

    def _moved(self, thresholds: Mapping[str, float]) -> dict[str, float]:
        """Those that were moved here win over the sorter's."""
        return {**(self._dataset.sorter.thresholds if self._dataset.sorter else {}), **thresholds}

    def _for_items(self, found: Predictions, evidence: Evidence) -> Predictions:
        # A clip of which something was said does not take its still's result instead.
        self._twins = [
            (still, clip)
            for still, clip in self._all_twins
            if not any(
                row in evidence.labels and not evidence.labels[row].is_complete
                for row in ((still, clip) if found.given[clip] else (clip,))
            )
        ]
        found = replace(found, background=self._dataset.background(found.classes))
        found = found.with_twins(self._twins) if self._twins else found
        return replace(
            found, remarks=evidence.remarks, doubt_below=self._dataset.options.doubt_below
        )

    def _strangeness(self, probabilities: Array) -> Array:
        return probabilities[:, -1] * self.model.open_set

    def _all_evidence(self, own: Evidence) -> Evidence:
        """The data set's own labels win, but a class keeps the sorter's spelling."""
        if len(self._features.rows) < len(self._features.listed):
            own = own.renumbered(self._features.places)
        if (brought := self._brought).labels:
            spellings = {as_it_looks(name): name for name in brought.class_counts}

            def spelling(name: str) -> str:
                return spellings.get(as_it_looks(name), name)

            labels = {row: said.spelt(spelling) for row, said in own.labels.items()}
            corrected = {
                row
                for row in labels.keys() & brought.labels.keys()
                if labels[row].before(brought.labels[row]).name != brought.labels[row].name
            }
            pairs = [pair for pair in brought.pairs if corrected.isdisjoint(pair[:2])]
            own = replace(own, labels=labels).before(replace(brought, pairs=pairs))
        if self._features.catalog.is_by_file:
            background = self._dataset.background(own.class_counts)
            own = with_witnesses(own, self._values, self._features, background)
        return (
            own.before(self._copies.evidence(own, self._dataset.has_tags)) if self._copies else own
        )

    def _add(self, sorter: Sorter) -> Evidence:
        """Append its new rows, and return what it says of them and of ours."""
        ours = defaultdict(list)
        for row, key in enumerate(self._keys):
            ours[key].append(row)
        ours.pop("", None)
        new = [row for row, key in enumerate(sorter.keys) if key not in ours]
        places = {row: place for place, row in enumerate(new, len(self._keys))}
        self._links += [(places[a], places[b]) for a, b in sorter.links if {a, b} <= places.keys()]
        self._keys += [sorter.keys[row] for row in new]
        # The review page starts without the close-ups, whose columns are the last.
        self._values = np.concatenate([self._values, sorter.rows[new, : self._values.shape[1]]])
        twins = [ours.get(key) or [places[row]] for row, key in enumerate(sorter.keys)]
        said = sorter.evidence.renumbered({row: own[0] for row, own in enumerate(twins)})
        labels = {r: label for row, label in sorter.evidence.labels.items() for r in twins[row]}
        return replace(said, labels=labels, pairs=[own for own in said.pairs if own.a != own.b])
