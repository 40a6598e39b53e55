"""The last step of a fit: holding each row against the examples of its class."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import row_norms

from cssc.graph.weights import reciprocal
from cssc.scenes.details import Details
from cssc.scenes.fixedness import is_blank
from cssc.scenes.patches import are_present, kinds_in
from cssc.solvers.base import to_distributions
from cssc.solvers.distances import ExampleDistances, groups_of
from cssc.solvers.line import USUAL_FALSE_ALARMS, RankLine, examples_needed
from cssc.solvers.novelty import Novelty, find_novelty
from cssc.solvers.plain import Gaps, PlainComparisons, PlainExamples
from cssc.solvers.spots import SpotScorers, is_quiet
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices, Matrix

_NEARLY_CERTAIN = 0.99


class CloseUps(NamedTuple):
    """Of a fixed scene."""

    rows: Matrix
    """At unit length."""
    amounts: Array
    """The logarithms of the lengths that they had."""

    @classmethod
    def of(cls, block: Matrix) -> "CloseUps":
        lengths = row_norms(block)
        return cls(block * reciprocal(lengths)[:, None], np.log(lengths + 1e-6))


class RowViews(NamedTuple):
    """Some rows, in all the forms that the checks may ask for."""

    rows: Matrix
    close_ups: CloseUps | None
    patches: Array | None
    groups: Indices | None = None
    """Only fitted rows have them."""
    gaps: Gaps | None = None
    """From the plain class's examples."""


@dataclass(frozen=True)
class ExampleChecks:
    n_classes: int
    plain: int
    """The class that means that nothing is there, or -1."""
    scorers: SpotScorers | None
    spot_weights: Array
    """Where plain examples show the scene, and elsewhere."""
    novelty: Novelty | None
    plain_examples: PlainExamples | None
    plain_line: RankLine | None
    doubt: float
    """The most probability that mere doubt gives to no named class."""
    is_alone: bool
    """Whether the beliefs are dropped, as a lone class's are without any example of a stranger."""

    @classmethod
    def fit(
        cls,
        views: RowViews,
        comparisons: PlainComparisons | None,
        named_plain: int | None,
        beliefs: Array,
        supervision: Supervision,
        rate: float | None,
        tuning: Tuning,
    ) -> tuple["ExampleChecks", RowViews]:
        """Also the fitted rows, with all that was worked out for them."""
        views = views._replace(groups=(groups := groups_of(supervision)))
        n_classes, patches = supervision.n_classes, views.patches
        by_line = n_classes == 1 and supervision.open_set and bool(views.close_ups or rate)
        is_alone = by_line and not (len(supervision.others) or len(supervision.constraints))
        doubt, plain = tuning.look_alike_doubt, UNLABELLED if named_plain is None else named_plain
        checks = cls(
            n_classes, plain, None, np.array(tuning.spot_weights), None, None, None, doubt, is_alone
        )
        if comparisons and patches is not None and (taught := _taught(patches, supervision)):
            # Among several classes, a faint animal would pass for plain as well.
            if named_plain is None and n_classes == 1 and is_quiet(patches, taught[0], tuning):
                checks = replace(checks, plain=(plain := 0))
            states = np.pad(beliefs, [(0, 0), (0, not supervision.open_set)])
            scorers = SpotScorers.fit(patches, states, supervision.answered, plain, tuning)
            checks = replace(checks, scorers=scorers)
            if plain != UNLABELLED:
                examples = comparisons.distinct(taught[plain])
                compared, gaps = comparisons.with_examples(examples, groups)
                candidates = gaps.scores[beliefs[:, :n_classes].argmax(axis=1) == plain]
                line = RankLine.of(gaps.scores[_fair(examples, supervision)], candidates)
                checks = replace(checks, plain_examples=compared, plain_line=line)
                views = views._replace(gaps=gaps)
        close_ups = views.close_ups.rows if views.close_ups else None
        scored = checks._scored(beliefs, views)
        novelty = find_novelty(views.rows, close_ups, scored, supervision, by_line, tuning)
        return replace(checks, novelty=novelty), views

    @property
    def line(self) -> RankLine | None:
        """The one that a rate of false alarms moves."""
        return self.plain_line or (self.novelty.line if self.novelty else None)

    def with_gaps(self, views: RowViews) -> RowViews:
        """For new rows."""
        if self.plain_examples and views.patches is not None:
            return views._replace(gaps=self.plain_examples.gaps(views.patches))
        return views

    def applied(self, beliefs: Array, views: RowViews, rate: float | None) -> Array:
        """With several classes, a `rate` sets apart what would otherwise only be doubtful."""
        if not self.n_classes:
            return beliefs
        beliefs = self._scored(beliefs, views)
        named, other = np.hsplit(beliefs, [self.n_classes])
        classes, strange = named.argmax(axis=1), np.zeros(len(beliefs))
        if self.novelty:
            rows = views.close_ups.rows if views.close_ups and self.n_classes > 1 else views.rows
            strange = self.novelty.of(rows, classes, views.groups, rate or USUAL_FALSE_ALARMS)
        if views.patches is not None:
            is_plain = (classes == self.plain) | (self.n_classes == 1)
            strange = np.where(is_plain, self._not_plain(views, strange, rate), strange)
        if not other.size:  # A closed set can only spread its doubt.
            spread = np.minimum(2 * strange, _NEARLY_CERTAIN)[:, None]
            return named + spread * (named.mean(axis=1, keepdims=True) - named)
        return with_strangeness(named, np.fmax(strange, other[:, 0]))

    def _scored(self, beliefs: Array, views: RowViews) -> Array:
        kept = np.full(beliefs.shape, [1.0, 0.0]) if self.is_alone else beliefs
        if not self.scorers or views.patches is None:
            return kept
        beliefs = np.ones(beliefs.shape) if self.is_alone else beliefs
        is_elsewhere = views.gaps.is_elsewhere if views.gaps else np.ones(len(beliefs), bool)
        weights = self.spot_weights[is_elsewhere.astype(int), None]
        scored = self.scorers.applied(beliefs, views.patches, weights)
        return np.where(are_present(views.patches)[:, None], scored, kept)

    def _not_plain(self, views: RowViews, by_rows: Array, rate: float | None) -> Array:
        """The examples cannot speak for another camera, so there only its own backgrounds do."""
        patches, strange = np.asarray(views.patches), by_rows
        is_elsewhere = is_lost = patches["is_of_other_scene"].copy()
        if views.gaps and self.plain_line:
            by_patches = self.plain_line.beyond(views.gaps.scores, rate or USUAL_FALSE_ALARMS)
            by_patches *= 1 if rate or self.n_classes == 1 else self.doubt
            strange = np.where(are_present(patches), by_patches, by_rows)
            is_elsewhere = np.where(are_present(patches), views.gaps.is_elsewhere, is_lost)
        far = patches[is_elsewhere]
        is_lost[is_elsewhere] |= np.array(
            [*map(is_blank, map(Details, kinds_in(far), far["places"][:, None]))], bool
        )
        elsewhere = np.where(is_lost, _NEARLY_CERTAIN, np.maximum(by_rows, self.doubt))
        return np.where(is_elsewhere, elsewhere, strange)


@dataclass(frozen=True)
class Unusualness:
    """The distance from the examples of the likeliest class, where 1 is an example's usual."""

    distances: ExampleDistances
    usual: float

    @classmethod
    def fit(cls, views: RowViews, beliefs: Array, supervision: Supervision) -> "Unusualness":
        distances, rows = ExampleDistances.fit(views.rows, supervision), supervision.checkable
        rows = rows if len(rows) else np.flatnonzero(~supervision.known)
        classes = beliefs[rows, : supervision.n_classes].argmax(axis=1)
        found = distances.of(views.rows[rows], classes, groups_of(supervision)[rows])
        return cls(distances, float(np.median(found)) if len(found) else 0)

    def of(self, views: RowViews, beliefs: Array, checks: ExampleChecks) -> Array:
        classes = beliefs[:, : checks.n_classes].argmax(axis=1)
        found = self.distances.of(views.rows, classes, views.groups)
        by_rows = np.nan_to_num(np.exp((found - self.usual) / 2))
        if not (views.gaps and checks.plain_line):
            return np.asarray(by_rows)
        by_patches = checks.plain_line.unusualness(views.gaps.scores)
        return np.where(
            (classes == checks.plain) & ~np.isnan(views.gaps.scores), by_patches, by_rows
        )


def with_strangeness(named: Array, strange: Array) -> Array:
    """Beliefs in which no named class has that probability, and the classes share the rest."""
    return np.column_stack([to_distributions(named) * (1 - strange[:, None]), strange])


def _taught(patches: Array, supervision: Supervision) -> list[Indices]:
    """Each class's examples that have patches. Nothing unless every class has some."""
    labels = np.where(are_present(patches), supervision.labels, UNLABELLED)
    examples: list[Indices] = [
        np.flatnonzero(labels == number) for number in range(supervision.n_classes)
    ]
    return examples if all(map(len, examples)) else []


def _fair(examples: Indices, supervision: Supervision) -> Indices:
    """Those that the model asked about are no random sample, and count only for want of others."""
    unasked = np.setdiff1d(examples, supervision.chosen)
    return unasked if len(unasked) >= examples_needed(USUAL_FALSE_ALARMS) else examples
