"""BeliefCSSC, the default solver."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from cssc.constraints import checked_pairs, checked_rows
from cssc.graph.embedding import Embedding
from cssc.graph.threads import threads_for
from cssc.solvers.base import Transducer
from cssc.solvers.blocks import Blocks
from cssc.solvers.examples import CloseUps, ExampleChecks, RowViews, Unusualness
from cssc.solvers.frozen import FrozenFit, within_reach
from cssc.solvers.geometries import Geometries
from cssc.solvers.geometry import Geometry
from cssc.solvers.groups import GroupChooser, Stakes
from cssc.solvers.inference import infer
from cssc.solvers.links import Chain
from cssc.solvers.plain import PlainComparisons
from cssc.solvers.questions import Doubts, choose_questions
from cssc.solvers.reach import Reach
from cssc.solvers.search import Search
from cssc.solvers.supervision import Supervision, supervise
from cssc.solvers.suspects import doubt_labels
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask, Matrix


class BeliefCSSC(Transducer):
    """Classify from a few labels and pairs, with nothing to tune.

    Each pair is evidence about two discrete classes. Message passing combines it with what a
    neighbour graph and kernel regressions say, each trusted as far as it predicts the answers.
    Time and memory are linear in items, pairs and classes. docs/belief.md derives the method.

    Parameters
    ----------
    open_set : bool, default=False
        Whether rows may be of no named class. One class is then enough, or even none.
    blocks : sequence of int, optional
        The widths of the descriptors that stand side by side in X, each at about the same scale.
        The answers then decide how much each of them counts. A row may lack a centred block, and
        then has zeros there.
    close_up : int, optional
        For pictures of a fixed scene, the number of the block that describes the place that
        changed, with rows as long as much has changed. To be sure, a row must then resemble its
        class's examples there. A lone class sets apart what is farther from its examples than
        they are from each other.
    false_alarms : float, optional
        The share of a lone class's members that this sets apart. By default it is 0.1 in a fixed
        scene. Elsewhere a lone class ends where the other rows show it to.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    transduction_ : array of shape (n_items,)
        A class for each row of X; -1 where no label reaches the row, or where it is more likely
        than not of no named class. Given labels stand.
    label_distributions_ : array of shape (n_items, n_classes)
        Class probabilities, if the row is of a named class; uniform where no label reaches it.
    other_probability_ : array of shape (n_items,)
        The probability that a row is of no named class; 0 unless `open_set`.
    expected_error_ : float
        The share of the unlabelled rows that the model expects to have wrong.
    unusualness_ : array of shape (n_items,)
        A row's distance from the examples of its likeliest class, where 1 is an example's usual.
    block_weights_ : array of shape (n_blocks,)
        How much each block counts in the squared distances. They sum to 1.
    soft_link_strength_ : float
        How often a soft link holds beyond chance, from 0 to 1.
    pair_error_rate_ : float
        The estimated share of wrong pairs.
    suspect_pairs_ : array of shape (n_suspects, 2)
        The pairs that are more likely wrong than right, the worst first, smaller row first.
    suspect_pair_scores_ : array of shape (n_suspects,)
        For each of those pairs, the probability that it is wrong.
    label_doubts_ : array of shape (n_items,)
        The probability that a row's label is wrong; 0 for a row without one.
    suspect_labels_ : array of shape (n_suspects,)
        The labelled rows that the other labels and the pairs put in another class, worst first.
    suspect_classes_ : array of shape (n_suspects,)
        For each of those rows that other class.

    Examples
    --------
    >>> from cssc import BeliefCSSC
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = BeliefCSSC().fit(X, [0, -1, -1, 1, -1, -1], cannot_link=[(1, 4)])
    >>> model.transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    tuning = Tuning()
    """Internal: a benchmark sets other values on an instance."""
    patches: Array | None = None
    """Internal: in a fixed scene, a `PATCHES_RECORD` for each row of the next fit."""
    plain_class: Any = None
    """Internal: the class that means that nothing is there; -1 for none, and None if unknown."""
    _left_open: Doubts | None
    _chooser: GroupChooser | None
    _close_ups: CloseUps | None
    _checks: ExampleChecks

    def __init__(
        self,
        open_set: bool = False,
        blocks: Sequence[int] | None = None,
        close_up: int | None = None,
        false_alarms: float | None = None,
    ) -> None:
        self.open_set, self.blocks, self.close_up = open_set, blocks, close_up
        self.false_alarms = false_alarms

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        others: ArrayLike | None = None,
        soft_link: ArrayLike | None = None,
        chosen: ArrayLike | None = None,
    ) -> Self:
        """Classify every row of X.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_items, n_features)
        y : array of shape (n_items,)
            Classes, and the integer -1 for an unlabelled row. Strings need an object array.
        must_link, cannot_link : arrays of shape (n_pairs, 2), optional
            Row numbers of items that are in the same class, or in different ones. "This row is
            not of class c" is a cannot-link to a labelled row of c.
        others : array of shape (n_others,), optional
            Rows known to be of no named class, which need not resemble each other.
        soft_link : array of shape (n_links, 2), optional
            Rows that tend to share a class, such as neighbours in time, the earlier first. They
            are trusted as far as the answers bear them out, and `refit` keeps them.
        chosen : array of shape (n_chosen,), optional
            The rows that `suggest_pairs` (its first column) or `suggest_group` asked about. Their
            answers are no random sample. `[]` says that there are none. By default they are
            guessed from the answers, by `cssc.solvers.supervision.likely_chosen`.
        """
        X = self._checked_rows(X, reset=True)
        self._soft_links = checked_pairs(soft_link, X.shape[0], "soft_link")
        answers = supervise(X.shape[0], y, must_link, cannot_link, others, self.open_set, chosen)
        with threads_for(X.shape[0]):
            self._prepare(X)
            return self._conclude(*answers)

    def refit(
        self,
        y: ArrayLike,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        others: ArrayLike | None = None,
        chosen: ArrayLike | None = None,
    ) -> Self:
        """`fit` with other answers for the same X, reusing all that depends only on X."""
        check_is_fitted(self)
        n_rows = len(self.transduction_)
        answers = supervise(n_rows, y, must_link, cannot_link, others, self.open_set, chosen)
        with threads_for(n_rows):
            return self._conclude(*answers)

    def predict(self, X: Matrix) -> Array:
        """Classes of new rows; -1 as in `transduction_`."""
        check_is_fitted(self)
        return self._decide(self._new_beliefs(self._checked_rows(X, reset=False)))

    def suggest_pairs(self, n_pairs: int = 10, among: ArrayLike | None = None) -> Indices:
        """The most useful pairs to ask about, shape (n_pairs, 2), the best first.

        Each joins a doubtful row to a labelled one. No answer is known or implied, and no two
        are about the same doubtful row, so there are fewer when few rows are still open.
        `among` lists the rows that may be the doubtful ones; by default all.
        """
        check_is_fitted(self)
        if n_pairs < 0:
            raise ValueError(f"n_pairs must not be negative, got {n_pairs}")
        askable = self._askable(among)
        return choose_questions(self._geometry, self._doubts(), n_pairs, askable, self.tuning)

    def suggest_group(
        self,
        size: int = 24,
        among: ArrayLike | None = None,
        *,
        find: Any = None,
        like: int | None = None,
        new: bool = False,
    ) -> tuple[Any, Indices]:
        """A class, and up to `size` rows whose checking against it is worth most for its time.

        With the class -1 the rows look alike and match no class: name them, or list them in
        `others`. The likeliest members come first. There are no rows when all is answered.
        `among` lists the rows that may be in the group; by default all. Give one of the other
        options to search instead.

        Parameters
        ----------
        find : a class
            Its likeliest members that no answer has settled.
        like : int
            The rows without a label that are most like this one. The class is its label, or -1.
        new : bool
            The rows that are least like all that was seen, one of each kind. Seen are the rows
            that have a label, are in `others` or are not `among` these. The class is -1.
        """
        check_is_fitted(self)
        if size < 1:
            raise ValueError(f"size must be at least 1, got {size}")
        if (find is not None) + (like is not None) + new > 1:
            raise ValueError("give only one of find, like and new")
        askable = self._askable(among)
        if find is not None:
            return find, self._search_for(find, size, askable)
        if like is not None:
            return self._search_like(like, size, askable)
        if new:
            seen = self._supervision.known | ~askable
            return UNLABELLED, self.search().new(seen, askable, size)
        with threads_for(len(self._beliefs)):
            if self._chooser is None:
                embedded = self._geometry.embedding.rows
                self._chooser = GroupChooser(embedded, Stakes.of(self._doubts()), self.tuning)
            state, rows = self._chooser.choose(size, askable)
        return [*self.classes_.tolist(), UNLABELLED][state], rows

    def search(self) -> Search:
        """Internal: what `suggest_group` searches with, for answers that no fit has seen yet."""
        return Search(self._geometry, self._close_ups, self.patches, self.tuning)

    def _search_for(self, name: Any, size: int, askable: Mask) -> Indices:
        if name not in (names := self.classes_.tolist()):
            raise ValueError(f"find must be one of the classes {names}, got {name!r}")
        doubts = self._doubts()
        possible, undecided = doubts.possible[:, names.index(name)], doubts.undecided
        members, others = np.flatnonzero(possible & ~undecided), np.flatnonzero(~possible)
        return self.search().likeliest(members, others, askable & possible & undecided, size)

    def _search_like(self, row: int, size: int, askable: Mask) -> tuple[Any, Indices]:
        rows, supervision = checked_rows([row], len(askable), "like"), self._supervision
        askable[rows] = askable[supervision.known] = False
        name = [*self.classes_.tolist(), UNLABELLED][supervision.labels[row]]
        return name, self.search().likeliest(rows, rows[:0], askable, size)

    @property
    def geometry(self) -> Geometry:
        """Internal: that of the last fit. Nothing in it ever changes."""
        return self._geometry

    @property
    def checks(self) -> ExampleChecks:
        """Internal: likewise."""
        return self._checks

    @property
    def unusualness_(self) -> Array:
        """Worked out on request, since a refit seldom needs it."""
        check_is_fitted(self)
        if not (distances := self._unusualness()):  # Then it is that from a row's neighbours.
            reaches = self._geometry.reaches
            return np.sqrt(reaches / (np.median(reaches) or 1), dtype=float)
        return distances.of(self._views, self._beliefs, self._checks)

    def frozen(self, kept: Indices | None = None) -> FrozenFit:
        """Internal: the fit for new rows, with only the `kept` ones as their neighbours."""
        geometry, embedding = self._geometry, self._geometry.embedding
        kept = np.arange(len(self._beliefs)) if kept is None else kept
        kept = kept[np.unique(geometry.takes.numbers[kept], return_index=True)[1]]
        rows = slice(None) if len(kept) == len(self._beliefs) else kept
        parts = embedding.rows[rows], embedding.pulls[rows], embedding.reaches[rows]
        has_rule, close_up = self._supervision.n_states > 1, slice(0)
        if self._blocks and self.close_up is not None:
            close_up = self._blocks.columns[self.close_up]
        return FrozenFit(
            geometry.scaling,
            geometry.rows[rows],
            geometry.effort.n_neighbors,
            self.tuning.edge_sharpness,
            geometry.kernel_map,
            Embedding(embedding.walk, embedding.projection, *parts),
            self._posterior.densities[rows] if has_rule else np.empty(0),
            self._linked[rows],
            self._posterior.rule if has_rule else None,
            self._other_if_unreached,
            self._reach(kept),
            np.arange(self.n_features_in_)[close_up],
            self._checks,
            self._unusualness(),
            self._chain,
        )

    def _reach(self, kept: Indices) -> Reach | None:
        """A fixed scene and a line have checks of their own, and linked rows are too alike."""
        if not self._supervision.open_set or self._close_ups or self._checks.line:
            return None
        are_members = (self._beliefs[kept, -1] < 0.5) & ~np.isin(kept, self._soft_links)
        return Reach.fit(self._geometry.rows[kept], np.flatnonzero(are_members))

    def _unusualness(self) -> Unusualness | None:
        fitted = self._views, self._beliefs, self._supervision
        return Unusualness.fit(*fitted) if self._supervision.n_classes else None

    @property
    def _other_if_unreached(self) -> float | None:
        return self.tuning.other_if_unreached if self._supervision.open_set else None

    def _doubts(self) -> Doubts:
        if self._left_open is None:
            self._left_open = Doubts(self._supervision, self._beliefs)
        return self._left_open

    def _askable(self, among: ArrayLike | None) -> Mask:
        askable = np.full(len(self._beliefs), among is None)
        askable[checked_rows(among, len(askable), "among")] = True
        return askable

    def _prepare(self, X: Matrix) -> None:
        self._blocks = None if self.blocks is None else Blocks(X, self.blocks)
        self._close_ups = self._close_ups_of(X)
        self._comparisons = None if self.patches is None else PlainComparisons(self.patches)
        self._geometries = Geometries(X, self.blocks, self._soft_links, self.tuning)

    def _close_ups_of(self, X: Matrix) -> CloseUps | None:
        if self.close_up is None:
            return None
        if not self._blocks or not 0 <= self.close_up < len(self._blocks.widths):
            raise ValueError(f"close_up must be the number of one of blocks, got {self.close_up}")
        return CloseUps.of(X[:, self._blocks.columns[self.close_up]])

    def _choose_geometry(self, supervision: Supervision) -> None:
        tuning = self.tuning if self.close_up is None else self.tuning.in_a_scene()
        weights = self._blocks.weights(supervision, tuning) if self._blocks else (1.0,)
        self._geometry = self._geometries.suited_to(weights, supervision)
        self.block_weights_ = np.array(weights) / sum(weights)

    def _conclude(self, classes: Array, supervision: Supervision) -> Self:
        if self.false_alarms is not None and not 0 < self.false_alarms < 1:
            raise ValueError(f"false_alarms must be between 0 and 1, got {self.false_alarms}")
        supervision = supervision.with_soft_links(self._soft_links)
        self._choose_geometry(supervision)
        super()._conclude(classes, supervision)
        self.transduction_ = self._decide(self._beliefs)
        named, other = np.hsplit(self._beliefs, [len(classes)])
        self.other_probability_ = other.sum(axis=1, dtype=float)
        best = named.max(axis=1, initial=0)
        right = np.where(self.other_probability_ > 0.5, self.other_probability_, best)
        hidden = ~supervision.known
        self.expected_error_ = float((1 - right[hidden]).sum() / max(hidden.sum(), 1))
        return self

    def _solve(self, supervision: Supervision) -> Array:
        self._supervision = supervision
        self._left_open = self._chooser = None
        self._linked = self._geometry.reached(supervision, self.tuning.island_gap)
        if supervision.n_states == 1:
            self._solve_one_state()
        else:
            self._infer()
        known = supervision.known
        self._beliefs[known] = 0
        self._beliefs[known, supervision.states[known]] = 1
        self._check_against_examples()
        components, answered = self._geometry.components[:, :-1], supervision.answered
        links = self._geometry.takes.telling_links(supervision.soft_links, answered)
        self._chain = Chain.fit(self._beliefs, supervision.with_soft_links(links), self.tuning)
        self.soft_link_strength_ = self._chain.strength if self._chain else 0.0
        if self._chain:
            self._chain.follow(self._beliefs, components, links, answered)
        return self._beliefs[:, : supervision.n_classes].copy()

    def _check_against_examples(self) -> None:
        """Only the rows that have no answer, since an answer outweighs a distance."""
        beliefs, supervision, rate = self._beliefs, self._supervision, self.false_alarms
        names, views = (
            self.classes_.tolist(),
            RowViews(self._geometry.rows, self._close_ups, self.patches),
        )
        plain = names.index(self.plain_class) if self.plain_class in names else self.plain_class
        self._checks, self._views = ExampleChecks.fit(
            views, self._comparisons, plain, beliefs, supervision, rate, self.tuning
        )
        if self._checks.novelty or self.patches is not None:
            unasked = ~supervision.answered
            beliefs[unasked] = self._checks.applied(beliefs, self._views, rate)[unasked]

    def _solve_one_state(self) -> None:
        supervision = self._supervision
        self._beliefs: Array = self._linked[:, None].astype(float)
        self.pair_error_rate_ = 0.0
        self._suspect(np.zeros(len(supervision.given)), supervision.given)
        differing = supervision.constraints.cannot_link
        self.suspect_pairs_ = differing[:0] if supervision.open_set else differing
        self.suspect_pair_scores_ = np.ones(len(self.suspect_pairs_))

    def _infer(self) -> None:
        supervision = self._supervision
        self._posterior = posterior = infer(self._geometry, supervision, self.tuning)
        self._beliefs = within_reach(posterior.beliefs, self._linked, self._other_if_unreached)
        self.pair_error_rate_ = posterior.error_rate
        wrong = _above(posterior.wrong_pairs, 0.5)
        self.suspect_pairs_ = supervision.constraints.pairs[wrong]
        self.suspect_pair_scores_ = posterior.wrong_pairs[wrong]
        heard, components = posterior.without_own_label, self._geometry.components
        self._suspect(*doubt_labels(heard, components, supervision, self.tuning))

    def _suspect(self, doubts: Array, rivals: Indices) -> None:
        labelled, suspects = self._supervision.labelled, _above(doubts, 0.5)
        self.label_doubts_ = np.zeros(len(self._beliefs))
        self.label_doubts_[labelled] = doubts
        self.suspect_labels_ = labelled[suspects]
        self.suspect_classes_ = self.classes_[rivals[suspects]]

    def _extend(self, X: Matrix) -> Array:
        return self._new_beliefs(X)[:, : len(self.classes_)]

    def _new_beliefs(self, X: Matrix) -> Array:
        return self.frozen().judge(X, false_alarms=self.false_alarms).beliefs

    def _decide(self, beliefs: Array) -> Array:
        named, other = np.hsplit(beliefs, [len(self.classes_)])
        return self._name(named * (other.sum(axis=1, keepdims=True) <= 0.5))


def _above(values: Array, threshold: float) -> Indices:
    """The positions of the values above the threshold, the largest first."""
    return np.argsort(-values, kind="stable")[: np.count_nonzero(values > threshold)]
