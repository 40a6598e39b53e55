"""Must-links, cannot-links and rows of no named class, checked."""

import warnings
from dataclasses import dataclass

import numpy as np
import scipy  # It loads its parts on first use, and a run with nothing to do uses none.
from numpy.typing import ArrayLike

from cssc.support.arrays import UNLABELLED, Indices, Mask, Sparse

_MAX_NAMED = 3
_MAX_CHAIN = 8


class ContradictionWarning(UserWarning):
    """The pairs cannot all be true, given each other and the labels."""


class AnsweredPairs:
    pairs: Indices
    same: Mask

    @property
    def must_link(self) -> Indices:
        return self.pairs[self.same]

    @property
    def cannot_link(self) -> Indices:
        return self.pairs[~self.same]


@dataclass(frozen=True)
class Constraints(AnsweredPairs):
    """Unordered pairs of rows, each once. A pair that was given both ways is there twice."""

    n_items: int
    pairs: Indices
    """Shape (n_pairs, 2), the smaller row first."""
    same: Mask
    others: Indices
    """Rows of no named class. They may differ from each other."""

    @classmethod
    def checked(
        cls,
        n_items: int,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        others: ArrayLike | None = None,
    ) -> "Constraints":
        must = checked_pairs(must_link, n_items, "must_link")
        cannot = checked_pairs(cannot_link, n_items, "cannot_link")
        if (with_itself := cannot[:, 0] == cannot[:, 1]).any():
            row = with_itself.argmax()
            raise ValueError(
                f"cannot_link row {row}: item {cannot[row, 0]} cannot differ from itself"
            )
        must, cannot = _distinct(must, n_items), _distinct(cannot, n_items)
        same = np.arange(len(must) + len(cannot)) < len(must)
        return cls(
            n_items, np.concatenate([must, cannot]), same, checked_rows(others, n_items, "others")
        )

    def __len__(self) -> int:
        return len(self.pairs)

    def groups(self, labels: Indices) -> Indices:
        """A group number for each row: rows joined by must-links or by a label share one."""
        return np.asarray(
            scipy.sparse.csgraph.connected_components(self._sameness(labels), directed=False)[1][
                : self.n_items
            ]
        )

    def clashes(self, labels: Indices) -> Indices:
        """Pairs of rows that are said to differ and yet are in one group."""
        groups = self.groups(labels)
        classes, examples = np.unique(labels, return_index=True)
        examples = examples[classes != UNLABELLED]
        examples = examples[np.argsort(groups[examples], kind="stable")]
        example_of_group = np.full(groups.max() + 1, UNLABELLED)
        example_of_group[groups[labels != UNLABELLED]] = np.flatnonzero(labels != UNLABELLED)
        with_others = np.column_stack([self.others, example_of_group[groups[self.others]]])
        differing = np.concatenate(
            [
                self.cannot_link,
                np.column_stack([examples[:-1], examples[1:]]),
                with_others[with_others[:, 1] != UNLABELLED],
            ]
        )
        return np.asarray(differing[groups[differing[:, 0]] == groups[differing[:, 1]]])

    def contradictions(self, labels: Indices, limit: int) -> list[list[int]]:
        """For up to `limit` clashes, the shortest chain of rows that joins the two ends."""
        graph = self._sameness(labels)
        chains = []
        for start, end in self.clashes(labels)[:limit]:
            previous = scipy.sparse.csgraph.breadth_first_order(graph, start, directed=False)[1]
            chain = [int(end)]
            while chain[-1] != start:
                chain.append(int(previous[chain[-1]]))
            chains.append([row for row in reversed(chain) if row < self.n_items])
        return chains

    def warn_of_contradictions(self, labels: Indices) -> None:
        if len(self) and (chains := self.contradictions(labels, _MAX_NAMED)):
            named = "; ".join(describe_chain([str(row) for row in chain]) for chain in chains)
            message = (
                f"The pairs and labels contradict each other: rows {named}. Given labels stand."
            )
            warnings.warn(message, ContradictionWarning, stacklevel=4)

    def _sameness(self, labels: Indices) -> Sparse:
        """The must-links, and an edge from each labelled row to an extra node for its class."""
        labelled = np.flatnonzero(labels != UNLABELLED)
        to_classes = np.column_stack([labelled, self.n_items + labels[labelled]])
        return pair_matrix(
            np.concatenate([self.must_link, to_classes]), self.n_items + labels.max() + 1
        )


def describe_chain(names: list[str]) -> str:
    shown = names if len(names) <= _MAX_CHAIN else [*names[:4], "...", *names[-3:]]
    return f"{' = '.join(shown)}, but {names[0]} differs from {names[-1]}"


def pair_matrix(pairs: Indices, size: int) -> Sparse:
    """The symmetric matrix that counts each pair."""
    upper = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(size, size))
    return (upper + upper.T).tocsr()


def checked_pairs(pairs: ArrayLike | None, n_items: int, name: str) -> Indices:
    expected = f"{name} must hold pairs of row numbers, such as [(0, 5), (2, 3)]"
    try:
        given = pairs if hasattr(pairs, "shape") else list(() if pairs is None else pairs)  # type: ignore[arg-type]
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(expected) from error
    if array.size == 0:
        return np.empty((0, 2), np.intp)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{expected}; got shape {array.shape}")
    valid = (array >= 0) & (array < n_items) & (array == np.floor(array))
    if not valid.all():
        row = valid.all(axis=1).argmin()
        a, b = array[row]
        raise ValueError(
            f"{name} row {row}: ({a:.15g}, {b:.15g}) is out of range; X has rows 0 to {n_items - 1}"
        )
    return array.astype(np.intp)


def checked_rows(rows: ArrayLike | None, n_items: int, name: str) -> Indices:
    """Sorted, and each once."""
    array = np.asarray(rows if hasattr(rows, "shape") else list(() if rows is None else rows))  # type: ignore[arg-type]
    if array.size and (array.ndim != 1 or array.dtype.kind not in "iu"):
        raise ValueError(f"{name} must hold row numbers, such as [3, 17]")
    if len(outside := array[(array < 0) | (array >= n_items)]):
        raise ValueError(f"{name}: {outside[0]} is out of range; X has rows 0 to {n_items - 1}")
    return np.flatnonzero(np.bincount(array.ravel().astype(np.intp)))


def _distinct(pairs: Indices, n_items: int) -> Indices:
    pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1)
    return np.column_stack(np.divmod(np.unique(pairs[:, 0] * n_items + pairs[:, 1]), n_items))
