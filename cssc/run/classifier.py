"""BeliefCSSC on a data set's rows and, after them, those that its sorter and its names bring."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from cssc.catalog.cameras import bursts, next_by_name
from cssc.catalog.companions import twins
from cssc.catalog.evidence import Evidence
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import is_other
from cssc.catalog.table import Catalog
from cssc.catalog.windows import neighbours
from cssc.features.matrix import Features
from cssc.features.names import N_JUDGED, NameScores, score_names
from cssc.features.sorter import StoredSorter
from cssc.run.dataset import Dataset
from cssc.run.fitting import fit_classes
from cssc.run.judge import Frozen, Judge, Judgement, with_fit
from cssc.run.naming import NamedCopies
from cssc.run.witnesses import with_witnesses
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.clusters import find_clusters
from cssc.solvers.examples import ExampleChecks
from cssc.solvers.geometry import Geometry
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask
from cssc.support.errors import UserError
from cssc.verdicts.background import find_background
from cssc.verdicts.deciding import chances_of, classes_of, deny, with_suspects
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


class Classifier:
    """An item whose content the sorter has takes the place of that row, and its answers.

    Until the data set has answers of its own, the verdicts are the sorter's alone.
    """

    def __init__(
        self,
        dataset: Dataset,
        features: Features,
        scores: NameScores | None = None,
        is_open: bool = False,
    ) -> None:
        """`is_open` overrides the option `closed`."""
        space, is_open = features.space, is_open or not dataset.options.closed
        self.model = BeliefCSSC(is_open, space.blocks, space.close_up, dataset.false_alarms)
        self._patches = None if dataset.has_tags else features.patches(dataset.cache)
        self.model.patches = self._patches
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
            if self.model.patches is not None:
                self.model.patches = self.model.patches[
                    [*range(len(self.model.patches)), *self._copies.rows]
                ]

    def solve(self, evidence: Evidence, thresholds: Mapping[str, float]) -> Predictions:
        """From the evidence on the listed rows. Later calls reuse what depends only on features."""
        said, thresholds = self._all_evidence(evidence), self._moved(thresholds)
        self.is_frozen = self._may_be_frozen and not (evidence.labels or evidence.pairs)
        self._unfitted = (said, thresholds) if self.is_frozen else None
        if self.is_frozen:
            items, values = self._features.catalog, self._features.values
            shown = [*items.ids], items.keys, values, self._patches, neighbours(items)
            found, self._chances = self._judge.judge(*shown, thresholds)
        else:
            found, self._chances = self._fit(said, thresholds)
        return self._for_items(found, said)

    def fitted(self) -> BeliefCSSC:
        """After `solve`. A sorter's own verdicts need no fit, but groups and questions do."""
        if self._unfitted:
            self._fit(*self._unfitted)
            self._unfitted = None
        return self.model

    def suggest_pairs(self, count: int, askable: Mask) -> list[list[int]]:
        return self.model.suggest_pairs(count, np.flatnonzero(askable)).tolist()

    def suggest_group(self, size: int, askable: Mask) -> tuple[int, Indices]:
        return self.model.suggest_group(size, np.flatnonzero(askable))

    def followers(self, found: Predictions) -> list[int]:
        """The rows that only share another's result."""
        return (
            [row for row, leader in enumerate(found.leaders(self._twins)) if leader != row]
            if self._twins
            else []
        )

    def with_groups(
        self, found: Predictions, geometry: Geometry | None = None, with_given: bool = False
    ) -> Predictions:
        """Of the items that have no named class, or no tag."""
        is_unnamed = np.array([*map(is_other, found.classes), True])[found.predicted]
        is_unnamed &= self.model.open_set & (with_given | ~np.array(found.given))
        is_unnamed[self.followers(found)] = False
        group, typicality = np.full(len(is_unnamed), UNLABELLED), np.zeros(len(is_unnamed))
        rows, leaders = np.flatnonzero(is_unnamed), found.leaders(self._twins)
        group[rows], typicality[rows] = 0, 1
        if len(rows) > 1:
            geometry = geometry or self.fitted().geometry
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
        unusualness = found.unusualness or self.model.unusualness_[: len(features.rows)].round(3)
        background = found.background
        if not (background or self._dataset.named_background or self.is_frozen):
            amounts = features.space.amounts_in(features.values)
            background = find_background(found, features.catalog, amounts)
        names, table = self.probabilities(found)
        # Without a background, an item of no named class is as likely empty as not.
        absence = table[:, names.index(background)] if background else self._strangeness(table) / 2
        return replace(
            found,
            unusualness=list(map(float, unusualness)),
            background=background,
            presence=(1 - absence).round(3).tolist(),
        )

    def probabilities(self, found: Predictions) -> tuple[list[str], Array]:
        """The classes, then in an open set `other`; and a row for each of the items."""
        table = self._chances[found.leaders(self._twins)]
        if not self.model.open_set:
            return found.classes, table[:, :-1]
        names = found.classes if any(map(is_other, found.classes)) else [*found.classes, "other"]
        return names, table

    def sorter(self, evidence: Evidence, found: Predictions) -> StoredSorter:
        """All that it was taught, for the next folder, after `completed`."""
        dataset, space, focus = self._dataset, self._features.space, self._features.focus
        settings: dict[str, Any] = {
            "scene": focus.scene if focus else None,
            "window": dataset.window,
            "thresholds": found.thresholds,
            "background": found.background or dataset.named_background,
            "false_alarms": dataset.false_alarms,
        }
        if self.is_frozen:
            return replace(self._judge.sorter, **settings)
        words = {
            name: dataset.cache.vocabulary(stored) for name, stored in space.vocabularies.items()
        }
        space = replace(space, encoder=space.encoder and space.encoder.for_other_machines())
        rows = self._values, self._keys, self._all_evidence(evidence), self._links
        patches = {} if self.model.patches is None else dict(enumerate(self.model.patches))
        whole = StoredSorter(
            space, words, *rows, has_tags=dataset.has_tags, patches=patches, **settings
        )
        sorter = whole.with_only(kept := whole.rows_to_keep())
        # The next folder may have strangers, even if this one is closed.
        is_open = self.model.open_set
        return with_fit(
            sorter, self._frozen(np.array(kept)) if is_open else Frozen.fitted_to(sorter)
        )

    @property
    def checks(self) -> ExampleChecks:
        """Those that the last verdicts came from."""
        return self._judge.frozen.fit.checks if self.is_frozen else self.model.checks

    def _fit(self, said: Evidence, thresholds: Mapping[str, float]) -> Judgement:
        model, paths = self.model, [*self._features.catalog.ids]
        if not model.open_set and not said.names:
            raise UserError("no item fits any of the names")
        taught = self._values, self._links, said, self._dataset.named_background
        classes, labels, pairs = fit_classes(model, *taught)
        deny(
            chances := chances_of(model), said.denials(classes[: labels.max() + 1]), model.open_set
        )
        given = labels != UNLABELLED
        given[pairs.others] = True
        found = classes_of(chances[: len(paths)], given[: len(paths)], paths, classes, thresholds)
        return Judgement(with_suspects(found, model, labels, pairs, said), chances)

    def _frozen(self, kept: Indices) -> Frozen:
        return Frozen.of(self.model, None, kept)

    @property
    def _may_be_frozen(self) -> bool:
        """Not with names or a new camera, nor while the review page still lacks the close-ups."""
        if not (sorter := self._dataset.sorter) or self._dataset.options.names:
            return False
        has_all_blocks = sorter.rows.shape[1] == self._values.shape[1]
        return has_all_blocks and not sorter.lacks_a_camera_of(self._features.focus)

    @cached_property
    def _judge(self) -> Judge:
        options = self._dataset.options.model_copy(update={"closed": not self.model.open_set})
        return Judge(cast(StoredSorter, self._dataset.sorter), options)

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

    def _all_evidence(self, evidence: Evidence) -> Evidence:
        """The data set's own labels win, but a class keeps the sorter's spelling."""
        if len(self._features.rows) < len(self._features.listed):
            evidence = evidence.renumbered(self._features.places)
        if (brought := self._brought).labels:
            spellings = {as_it_looks(name): name for name in brought.class_counts}

            def spelling(name: str) -> str:
                return spellings.get(as_it_looks(name), name)

            labels = {row: said.spelt(spelling) for row, said in evidence.labels.items()}
            corrected = {
                row
                for row in labels.keys() & brought.labels.keys()
                if labels[row].before(brought.labels[row]).name != brought.labels[row].name
            }
            pairs = [pair for pair in brought.pairs if corrected.isdisjoint(pair[:2])]
            evidence = replace(evidence, labels=labels).before(replace(brought, pairs=pairs))
        if self._features.catalog.is_by_file:
            background = self._dataset.background(evidence.class_counts)
            evidence = with_witnesses(evidence, self._values, self._features, background)
        return (
            evidence.before(self._copies.evidence(evidence, self._dataset.has_tags))
            if self._copies
            else evidence
        )

    def _add(self, sorter: StoredSorter) -> Evidence:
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
        if self.model.patches is not None:
            self.model.patches = np.concatenate([self.model.patches, sorter.patches_of(new)])
        twins = [ours.get(key) or [places[row]] for row, key in enumerate(sorter.keys)]
        said = sorter.evidence.renumbered(
            {row: same_rows[0] for row, same_rows in enumerate(twins)}
        )
        labels = {r: label for row, label in sorter.evidence.labels.items() for r in twins[row]}
        return replace(said, labels=labels, pairs=[pair for pair in said.pairs if pair.a != pair.b])
